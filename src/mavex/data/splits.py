"""Stable splits by photo, for questions that were given none."""

from collections.abc import Sequence

from mavex.core.digests import LENGTH, digest
from mavex.core.records import Split

HELD_OUT = 0.15


def assign_splits(questions: Sequence[tuple[int, Split | None]], calibrated: bool = False) -> list[Split]:
    """A split for each question, from its photo's id and the split that it was given, if any.

    A photo is placed by a hash of its id, so other rows and their order do not move it. If that leaves nothing to
    calibrate on, and other data has not `calibrated` already, a share of the training photos is drawn in the same way.
    """
    placed = {photo: split for photo, split in questions if split}
    free = sorted({photo for photo, _ in questions} - placed.keys(), key=_draw)
    placed |= {photo: _drawn(photo) for photo in free}
    # Among very few photos the draw may leave a split empty, which then borrows the photo that came nearest to it.
    nearest: dict[Split, list[int]] = {"test": free[-1:], "calibration": free[:1], "train": free[1:2]}
    for split, photos in nearest.items():
        if len(free) >= len(nearest) and split not in placed.values():
            placed |= dict.fromkeys(photos, split)
    assigned = [(photo, split or placed[photo]) for photo, split in questions]
    drawn: set[int] = set()
    if not (calibrated or any(split == "calibration" for _, split in assigned)):
        training = sorted((photo for photo, split in assigned if split == "train"), key=_draw)
        drawn = {*training[:1], *(photo for photo in training if _drawn(photo) == "calibration")}
    return ["calibration" if split == "train" and photo in drawn else split for photo, split in assigned]


def _draw(photo: int) -> float:
    return int(digest(photo), 16) / (1 << 4 * LENGTH)


def _drawn(photo: int) -> Split:
    return "calibration" if _draw(photo) < HELD_OUT else "test" if _draw(photo) > 1 - HELD_OUT else "train"
