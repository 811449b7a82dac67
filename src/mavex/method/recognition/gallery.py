"""The index of the items' names and reference photos, and what it says for each item."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mavex.core.records import Array
from mavex.method.catalogue.listing import IndexedItem
from mavex.method.recognition.local_features import CornerIndex, Corners, build_corner_index
from mavex.method.recognition.looks import Looks, Reference

NAMES, NAMER, MATCHER = "names.npy", "namer.npy", "matcher.npy"
# Not a signal: it is [item, 4], the box around each item's matching corners.
BOXES = "boxes"
# Unrelated photos reach these counts of matches by chance.
CHANCE_AGREEING, CHANCE_DISTINCT = 12, 5
# An item's photos count against it only up to this gap in cosine: they may show another side, age or sex.
WIDEST_GAP = 0.6


def write_gallery(folder: Path, names: Array, photos: Sequence[Reference]) -> None:
    np.save(folder / NAMES, names)
    np.save(folder / NAMER, np.array([one.looks.namer for one in photos]))
    np.save(folder / MATCHER, np.array([one.looks.matcher for one in photos]))
    build_corner_index(folder, [one.corners for one in photos])


class Gallery:
    """`left_out` is true for the reference photos that take no part."""

    def __init__(self, folder: Path, items: Sequence[IndexedItem]) -> None:
        self.owners = np.repeat(np.arange(len(items)), [len(item.photos) for item in items])
        self._names, self._namer, self._matcher = (np.load(folder / name, "r") for name in (NAMES, NAMER, MATCHER))
        self._corners = CornerIndex(folder, self.owners)
        named = self._names[self.owners]
        self._name_fits = (self._namer.reshape(named.shape) * named).sum(1)

    def compare_reference(self, photo: int, left_out: Array) -> dict[str, Array]:
        signals = self.compare(Looks(self._namer[photo], self._matcher[photo]), left_out)
        return signals | self.compare_corners(self._corners.corners(photo), left_out)

    def compare(self, looks: Looks, left_out: Array | None = None) -> dict[str, Array]:
        kept = np.ones(len(self.owners), bool) if left_out is None else ~left_out
        pictured = np.bincount(self.owners[kept], minlength=len(self._names)) > 0
        likeness = self._best((self._matcher.reshape(-1, len(looks.matcher)) @ looks.matcher) * kept)
        # Some names are near any photo of their item, and others far from all. Its own photos show which.
        usual = self._best(self._name_fits * kept)
        usual = (usual - (np.median(usual[pictured]) if pictured.any() else 0)) * pictured
        return {
            "name": 30 * (self._names @ looks.namer),
            "name_usually": 30 * usual,
            "likeness": 5 * likeness,
            "likeness_gap": 5 * np.maximum(likeness - likeness.max(), -WIDEST_GAP) * pictured,
            "unpictured": 1.0 * ~pictured,
        }

    def compare_corners(self, corners: Corners, left_out: Array | None = None) -> dict[str, Array]:
        matches = self._corners.match(corners, np.zeros(len(self.owners), bool) if left_out is None else left_out)
        boxes, found = np.zeros((len(self._names), 4)), np.flatnonzero(matches.distinct > 2 * CHANCE_DISTINCT)
        for photo in found[np.argsort(matches.distinct[found])]:
            boxes[self.owners[photo]] = matches.boxes[photo]
        return {
            "corners": np.log(np.maximum(self._best(matches.agreeing) / CHANCE_AGREEING, 1)),
            "distinct_corners": np.log(np.maximum(self._best(matches.distinct) / CHANCE_DISTINCT, 1)),
            BOXES: boxes,
        }

    def _best(self, of_photos: Array) -> Array:
        """Each item's highest value, or 0."""
        np.maximum.at(highest := np.zeros(len(self._names)), self.owners, of_photos)
        return highest
