"""How a run begins and ends. It remembers its outcome, so that the next one with the same inputs can end early."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import structs

import mavex
from mavex.core.digests import digest, digest_files
from mavex.core.records import Question
from mavex.evaluation.drift import Drift
from mavex.evaluation.gates.verdict import Verdict
from mavex.lifecycle.download import RefusedError
from mavex.lifecycle.reconciler import OvertakenError, Reconciler
from mavex.lifecycle.registry import Registry
from mavex.method.recipe import Recipe
from mavex.storage.home import Home
from mavex.training.deploy import nominate
from mavex.training.evaluate import Reports
from mavex.training.outcome import Outcome


def run_key(recipe: Recipe, questions: Sequence[Question], starter: bool) -> str:
    """Covers mavex's own source, so that an upgrade is something new, and outcomes need no format version."""
    package = Path(mavex.__file__).parent
    anywhere = [structs.replace(question, photo="") for question in questions]
    return digest(
        recipe, anywhere, starter, digest_files(package, [*package.rglob("*.py"), package / "method" / "defaults.json"])
    )


def is_new(home: Home, registry: Registry, key: str) -> bool:
    """Also settles a pending request, so that the gates compare with the right champion."""
    reconciler = Reconciler(home, registry)
    with suppress(RefusedError, OvertakenError):
        reconciler.reconcile()
    known = {str(found.version) for found in registry.versions()}
    return not (reconciler.record and (earlier := _recall(home, key)) and earlier.release in known)


def end_early(home: Home, registry: Registry, key: str, drift: list[Drift]) -> Outcome:
    earlier = _recall(home, key)
    assert earlier
    alias = registry.alias_of(earlier.release)
    decision = f"Nothing is new since release {earlier.release}, which {f'is the {alias}' if alias else 'is not live'}."
    return structs.replace(
        earlier, alias=alias, proposed=0, retrieved=0, read=0, new=False, decision=decision, drift=drift
    )


def conclude(
    home: Home,
    registry: Registry,
    key: str,
    version: str,
    counts: tuple[int, int, int],
    reports: Reports,
    verdicts: list[Verdict],
    drift: list[Drift],
) -> Outcome:
    registry.add_drift(version, drift)
    decision = nominate(home, registry, version)
    alias, (read, proposed, retrieved) = registry.alias_of(version), counts
    outcome = Outcome(
        version, alias, proposed, retrieved, reports.report, True, decision, verdicts, drift, reports.reading, read
    )
    home.store.write(_path(home, key), msgspec.json.encode(outcome))
    return outcome


def _recall(home: Home, key: str) -> Outcome | None:
    try:
        return msgspec.json.decode(home.store.read(_path(home, key)) or b"", type=Outcome)
    except msgspec.MsgspecError, UnicodeDecodeError:  # there is none, or it is damaged, and the run goes ahead
        return None


def _path(home: Home, key: str) -> Path:
    return home.records / "runs" / f"{key}.json"
