"""A release: the validator's weights, and a manifest of everything else that decides its answers."""

from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.core.digests import digest_bytes, digest_file
from mavex.method.defaults import ReadingWeights
from mavex.method.recipe import Recipe
from mavex.method.validator.decision import Calibration
from mavex.method.validator.dimensions import Dimensions
from mavex.release.migrations import MIGRATIONS, Manifest
from mavex.storage.atomic import write_file

FORMAT = 4
MANIFEST, WEIGHTS = "release.json", "validator.safetensors"


class Lineage(msgspec.Struct, frozen=True):
    """`splits` holds a digest of each split's questions, labels and photos, and `counts` their numbers."""

    splits: dict[str, str]
    counts: dict[str, int]
    starter: bool
    mavex_version: str


class Release(msgspec.Struct, frozen=True):
    """Without a validator it has no `dimensions`, and its weights' file and `calibration` are empty."""

    format: int
    recipe: Recipe
    dimensions: Dimensions | None
    calibration: Calibration
    lineage: Lineage
    weights: str
    reading: ReadingWeights | None


def write_release(
    folder: Path,
    weights: bytes,
    recipe: Recipe,
    dimensions: Dimensions | None,
    calibration: Calibration,
    lineage: Lineage,
    reading: ReadingWeights | None = None,
) -> None:
    release = Release(FORMAT, recipe, dimensions, calibration, lineage, digest_bytes(weights), reading)
    write_file(folder / WEIGHTS, weights)
    write_file(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(release)))


def read_release(folder: Path) -> Release:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
        while manifest["format"] in MIGRATIONS:
            manifest = MIGRATIONS[manifest["format"]](manifest)
        if (found := manifest["format"]) != FORMAT:
            remedy = "upgrade mavex" if found > FORMAT else "train a new one with `mavex run`"
            raise MavexError(f"the release in {folder} has format {found}, and this mavex reads {FORMAT}; {remedy}")
        release = msgspec.convert(manifest, Release)
        if digest_file(folder / WEIGHTS) != release.weights:
            raise MavexError(f"the release in {folder} is damaged: its weights do not match their digest")
    except (FileNotFoundError, LookupError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise MavexError(f"the release in {folder} is damaged: {error}") from None
    return release
