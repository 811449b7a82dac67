"""A release: the validator's weights, and a manifest of everything else that decides its answers."""

from pathlib import Path

import msgspec

from mavex.atomic import write_file
from mavex.digests import digest_bytes, digest_file
from mavex.errors import MavexError
from mavex.recipe import Recipe
from mavex.validator.decision import Calibration
from mavex.validator.dimensions import Dimensions

FORMAT = 2
MANIFEST, WEIGHTS = "release.json", "validator.safetensors"


class Lineage(msgspec.Struct, frozen=True):
    """`splits` holds a digest of each split's questions, labels and photos, and `counts` their numbers."""

    splits: dict[str, str]
    counts: dict[str, int]
    starter: bool
    mavex_version: str


class Release(msgspec.Struct, frozen=True):
    format: int
    recipe: Recipe
    dimensions: Dimensions
    calibration: Calibration
    lineage: Lineage
    weights: str


class _Header(msgspec.Struct):
    format: int


def write_release(
    folder: Path, weights: bytes, recipe: Recipe, dimensions: Dimensions, calibration: Calibration, lineage: Lineage
) -> None:
    release = Release(FORMAT, recipe, dimensions, calibration, lineage, digest_bytes(weights))
    write_file(folder / WEIGHTS, weights)
    write_file(folder / MANIFEST, msgspec.json.format(msgspec.json.encode(release)))


def read_release(folder: Path) -> Release:
    try:
        manifest = (folder / MANIFEST).read_bytes()
        if (found := msgspec.json.decode(manifest, type=_Header).format) != FORMAT:
            remedy = "upgrade mavex" if found > FORMAT else "train a new one with `mavex run`"
            raise MavexError(f"the release in {folder} has format {found}, and this mavex reads {FORMAT}; {remedy}")
        release = msgspec.json.decode(manifest, type=Release)
        if digest_file(folder / WEIGHTS) != release.weights:
            raise MavexError(f"the release in {folder} is damaged: its weights do not match their digest")
    except (FileNotFoundError, msgspec.MsgspecError) as error:
        raise MavexError(f"the release in {folder} is damaged: {error}") from None
    return release
