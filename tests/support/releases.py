"""Made-up releases and verdicts, for tests of what happens to a release rather than of its answers."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace
from synthetic import make_case

from mavex.core.digests import digest_bytes
from mavex.evaluation.gates.verdict import FORMAT, Check, Verdict, write_verdict
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.method.validator.decision import Calibration
from mavex.method.validator.dimensions import Dimensions
from mavex.release.manifest import MANIFEST, WEIGHTS, Lineage, read_release, write_release
from mavex.storage.atomic import write_file


def write_synthetic(folder, weights, starter=False, recipe=None):
    dimensions = Dimensions.of(make_case(np.random.default_rng(0)))
    parts = recipe or Recipe(Config(), "p", {}), dimensions, Calibration("fusion", {}, {}, {}, 1.0)
    write_release(folder, weights, *parts, Lineage({}, {}, starter, "0"))
    return folder


def register(home, weights, starter=False, recipe=None):
    with tempfile.TemporaryDirectory() as folder:
        return Registry(home).register(write_synthetic(Path(folder), weights, starter, recipe), [], None)


def register_variant(home, original, weights=None, **changes):
    """A real release with other weights, or other fields in its manifest."""
    weights = weights or (original / WEIGHTS).read_bytes()
    release = replace(read_release(original), weights=digest_bytes(weights), **changes)
    with tempfile.TemporaryDirectory() as folder:
        write_file(Path(folder, WEIGHTS), weights)
        write_file(Path(folder, MANIFEST), msgspec.json.encode(release))
        return Registry(home).register(Path(folder), [], None)


def give_verdicts(home, version, quality="pass", serving="pass", ran=True):
    """Against whatever is live now."""
    registry = Registry(home)
    release, baseline = registry.identify(version), Reconciler(home, registry).baseline
    for gate, result, against in (("quality", quality, baseline), ("serving", serving, None)):
        reasons = [Check("made up", result, "for a test")]
        write_verdict(home, Verdict(FORMAT, gate, result, release, against, "", {}, reasons, ran, datetime.now(UTC)))
    return version
