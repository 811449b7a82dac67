"""A scanned page's words and rules, from its pixels."""

from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium

from mavex.core.records import Array
from mavex.data.documents.pdf.shapes import Page, Rule, Text
from mavex.models.ocr import read_pixels

LONGER_SIDE = 2000
# The scanned page is measured as if it were this many points long, whatever size the file gives it.
PAGE_POINTS = 800
# The reader's boxes leave this much room around a line's letters.
BOX_TO_SIZE = 0.8


def read_scan(page: pdfium.PdfPage) -> Page:
    pixels = page.render(scale=LONGER_SIDE / max(page.get_size())).to_numpy()
    result = read_pixels(pixels)
    if result and (turns := _quarter_turns(result)):
        # A page that lies on its side may lie on either.
        tried = [np.ascontiguousarray(np.rot90(pixels, turn)) for turn in turns]
        pixels, result = max(((one, read_pixels(one)) for one in tried), key=lambda pair: _certainty(pair[1]))
    scale = PAGE_POINTS / LONGER_SIDE
    found = Page(pixels.shape[0] * scale, [])
    for corners, text in zip(result.boxes * scale, result.txts, strict=True) if result else ():
        (left, _), (right, _), middle = corners.min(0), corners.max(0), corners[:, 1].mean()
        size = BOX_TO_SIZE * float(np.linalg.norm(corners[3] - corners[0]))
        if size > 1.5 * (right - left) and len(text) > 1:
            found.turned.append(text)
        else:
            inset = min(0.2 * size, (right - left) / 4)
            found.words.append(
                Text(left + inset, middle - size / 2, right - inset, middle + size / 2, text, size, spaced=True)
            )
    ink = (cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) < 180).astype(np.uint8)
    found.horizontal, found.vertical = _rules(ink, scale), _rules(np.ascontiguousarray(ink.T), scale)
    return found


def _quarter_turns(result: Any) -> tuple[int, ...]:
    widths, heights = np.ptp(result.boxes, axis=1).T
    if heights.sum() > widths.sum():
        return 1, 3
    return (0, 2) if np.mean(result.scores) < 0.85 else ()


def _certainty(result: Any) -> float:
    return sum(len(text) * score**4 for text, score in zip(result.txts, result.scores, strict=True)) if result else 0


def _rules(ink: Array, scale: float) -> list[Rule]:
    """The level runs of ink that are longer than any letter."""
    runs = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, LONGER_SIDE // 40), np.uint8))
    boxes = cv2.connectedComponentsWithStats(runs)[2][1:, :4] * scale
    return [
        Rule(top + height / 2, left, left + width) for left, top, width, height in boxes.tolist() if width > 6 * height
    ]
