"""Finds a manufactured thing in a photo, however small or turned, by the corners that it shares with a reference.

RootSIFT (Arandjelović and Zisserman, 2012) describes the corners. An index votes for the reference photos that are
worth a look, and a homography, fitted to each of those, says which matches agree.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import faiss
import numpy as np
from msgspec import Struct
from PIL import Image

from mavex.core.photos import shrunk
from mavex.core.records import Array

LONGER_SIDE, CORNERS, WIDTH = 800, 2000, 128
NEIGHBOURS, VERIFIED = 16, 12
# A corner is compared with about this many others, from at most this many cells, however large the catalogue is.
COMPARED, PROBES = 1024, 64
# Once an item has this many distinct matches, photos with less than this share of the most votes are not verified.
FOUND, CONTENDING = 20, 0.5
# In pixels: how far a match may lie from where the homography puts it.
TOLERANCE = 5.0
MIN_MATCHES = 8
INDEX, POINTS, DESCRIPTORS, STARTS = "corners.faiss", "points.npy", "descriptors.npy", "starts.npy"


class Corners(Struct, frozen=True):
    """`points` are [corner, 2] in pixels, and `descriptors` are uint8 [corner, 128]. `size` is the photo's."""

    points: Array
    descriptors: Array
    size: tuple[int, int] = (1, 1)


class Matches(NamedTuple):
    """For each reference photo: the matches that agree, and those of them that no other item matches better.

    `boxes` [photo, 4] are around the former, as shares of the asked photo.
    """

    agreeing: Array
    distinct: Array
    boxes: Array


def find_corners(image: Image.Image, longer_side: int = LONGER_SIDE) -> Corners:
    grey = shrunk(image.convert("L"), longer_side)
    keypoints, found = cv2.SIFT.create(CORNERS, contrastThreshold=0.02).detectAndCompute(np.asarray(grey), None)
    counts = np.asarray(found if keypoints else (), np.float32).reshape(-1, WIDTH)
    rooted = 512 * np.sqrt(counts / counts.sum(1, keepdims=True).clip(1e-6))
    points = np.array([one.pt for one in keypoints], np.float32).reshape(-1, 2)
    return Corners(points, rooted.round().clip(0, 255).astype(np.uint8), grey.size)


def build_corner_index(folder: Path, photos: Sequence[Corners]) -> None:
    if sum(len(one.points) for one in photos) < NEIGHBOURS:
        photos = [Corners(one.points[:0], one.descriptors[:0]) for one in photos]
    np.save(folder / POINTS, np.concatenate([np.zeros((0, 2), np.float32), *(one.points for one in photos)]))
    np.save(folder / STARTS, starts := np.cumsum([0, *(len(one.points) for one in photos)]))
    with (folder / DESCRIPTORS).open("wb") as file:  # photo by photo, as a thousand photos' take 0.2 GB
        header = {"descr": "|u1", "fortran_order": False, "shape": (int(starts[-1]), WIDTH)}
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(one.descriptors.tobytes() for one in photos)
    descriptors = np.load(folder / DESCRIPTORS, "r")
    # An inverted multi-index (Babenko and Lempitsky, 2012) has a cell for each pair of two halves' centroids. So cells
    # stay small while few centroids are learnt, and indexing grows with the number of photos and no faster.
    bits = int(np.clip(np.log2(len(descriptors) / 8 + 1) / 2, 1, 10))
    index: Any = faiss.index_factory(WIDTH, f"IMI2x{bits},SQ8_direct")
    index.by_residual = False
    halves: Any = faiss.downcast_index(index.quantizer)
    halves.pq.cp.niter, halves.pq.cp.min_points_per_centroid = 8, 1
    if len(descriptors):
        index.train(descriptors[:: max(1, len(descriptors) >> bits + 7)].astype(np.float32))
    for start in range(0, len(descriptors), 2**16):
        index.add(descriptors[start : start + 2**16].astype(np.float32))
    with (folder / INDEX).open("wb") as file:
        faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))  # type: ignore[attr-defined]


class CornerIndex:
    def __init__(self, folder: Path, items: Array) -> None:
        """`items` has each reference photo's item."""
        self._index = faiss.read_index(str(folder / INDEX), faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY)
        cells = faiss.extract_index_ivf(self._index)
        cells.nprobe, cells.max_codes = min(PROBES, cells.nlist), COMPARED
        self._points, self._descriptors = (np.load(folder / name, "r") for name in (POINTS, DESCRIPTORS))
        self._starts, self._items = np.load(folder / STARTS), items

    def corners(self, photo: int) -> Corners:
        rows = slice(*self._starts[photo : photo + 2])
        return Corners(self._points[rows], self._descriptors[rows])

    def match(self, asked: Corners, left_out: Array) -> Matches:
        """`left_out` is true for the reference photos that take no part."""
        matches = Matches(np.zeros(count := len(self._items)), np.zeros(count), np.zeros((count, 4)))
        if min(len(asked.points), self._index.ntotal) < NEIGHBOURS:
            return matches
        squares, rows = self._index.search(asked.descriptors.astype(np.float32), NEIGHBOURS)
        photos = np.searchsorted(self._starts, rows, "right") - 1
        usable = (rows >= 0) & ~left_out[photos]
        distances = np.sqrt(np.where(usable, squares.clip(0), 0))
        # A corner votes once for a photo, by how much nearer it is than the furthest neighbour.
        repeated = np.triu(photos[:, :, None] == photos[:, None, :], 1).any(1)
        leads = (distances.max(1, keepdims=True) - distances) ** 2
        votes = np.bincount(photos[usable & ~repeated], leads[usable & ~repeated], len(self._items))
        nearest = np.where(usable.any(1), self._items[photos[np.arange(len(photos)), usable.argmax(1)]], -1)
        for photo in np.argsort(-votes, kind="stable")[: min(VERIFIED, np.count_nonzero(votes))]:
            if matches.distinct.max() >= FOUND and votes[photo] < CONTENDING * votes.max():
                break
            if not len(agreeing := _agreeing(asked, self.corners(int(photo)))):
                continue
            matches.boxes[photo] = np.ravel(np.quantile(asked.points[agreeing], [0.02, 0.98], axis=0) / asked.size)
            matches.agreeing[photo] = len(agreeing)
            matches.distinct[photo] = np.count_nonzero(nearest[agreeing] == self._items[photo])
        return matches


def _agreeing(asked: Corners, reference: Corners) -> Array:
    """The asked corners that have a mutual nearest neighbour where one homography puts it."""
    similarity = asked.descriptors.astype(np.float32) @ reference.descriptors.astype(np.float32).T
    partners, best = similarity.argmax(1), similarity.max(1)
    mutual = np.flatnonzero(best == similarity.max(0)[partners])
    mutual = mutual[np.argsort(-best[mutual], kind="stable")]  # PROSAC tries the best matches first
    if len(mutual) < MIN_MATCHES:
        return mutual[:0]
    pairs = np.asarray(reference.points[partners[mutual]]), np.asarray(asked.points[mutual])
    homography, inliers = cv2.findHomography(*pairs, cv2.USAC_PROSAC, TOLERANCE, maxIters=2000)
    agreeing: Array = mutual[:0] if homography is None else mutual[inliers.ravel() > 0]
    return agreeing
