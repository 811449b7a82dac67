"""The text that is printed in a photo, and the items whose names it spells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageOps

from mavex.core.photos import shrunk
from mavex.core.records import Array, Printed
from mavex.models.ocr import read_pixels

LONGER_SIDE = 1280
# The reader enlarges the shorter side, so a strip would become huge.
MAX_ASPECT = 3
MAX_LINES = 60
GRAM = 4
_LOOK_ALIKES = str.maketrans("oli", "011")


def read_printed(image: Image.Image) -> tuple[Printed, ...]:
    """From top to bottom."""
    image = shrunk(image, LONGER_SIDE)
    size, least = np.array(image.size), max(image.size) // MAX_ASPECT + 1
    padded = ImageOps.expand(image, (0, 0, max(least - image.width, 0), max(least - image.height, 0)))
    if not (result := read_pixels(np.asarray(padded)[:, :, ::-1].copy(), any_way_up=True)):
        return ()
    boxes = np.hstack([result.boxes.min(1) / size, result.boxes.max(1) / size]).clip(0, 1)
    return tuple(Printed(text, tuple(box)) for text, box in zip(result.txts, boxes.tolist(), strict=True))[:MAX_LINES]


class NameSpeller:
    """Compares runs of a few letters, as a part number is often misread or half hidden."""

    def __init__(self, names: Sequence[str]) -> None:
        self._count, self._owners = len(names), defaultdict(list)
        for item, name in enumerate(names):
            for gram in _grams([name]):
                self._owners[gram].append(item)

    def score(self, lines: Iterable[str]) -> Array:
        """For each item, how many runs of its name the lines have. A run that names share is shared out."""
        scores = np.zeros(self._count)
        for gram in sorted(_grams(lines) & self._owners.keys()):
            scores[self._owners[gram]] += 1 / len(self._owners[gram])
        return scores


def _grams(lines: Iterable[str]) -> set[str]:
    squeezed = (re.sub(r"[\W_]+", "", line.casefold()).translate(_LOOK_ALIKES) for line in lines)
    return {text[start : start + GRAM] for text in squeezed for start in range(len(text) - GRAM + 1)}
