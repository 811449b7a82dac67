"""A page's words and rules, as PDFium reports them."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from mammoth.docx.dingbats import dingbats

from mavex.data.documents.pdf.shapes import Page, Rule, Text

UNKNOWN = "\ufffd"
# A shape this thin is a rule, and a path with more points than this is a drawing or a curve.
THIN, MAX_POINTS = 2.5, 2000
SLANTED = -1
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b", re.IGNORECASE)
_LIGATURES = {0xFB00 + at: letters for at, letters in enumerate(("ff", "fi", "fl", "ffi", "ffl"))}
_SYMBOL = {code: chr(meant) for (font, code), meant in dingbats.items() if font == "Symbol"} | {0xBE: "—"}
_LINE_END_HYPHENS = (0x02, 0xFFFE)


@dataclass
class Drawn:
    """`pictured` is the share of the page that its pictures cover."""

    page: Page
    pictures: int
    pictured: float
    blank: bool


def read_text_layer(page: pdfium.PdfPage) -> Drawn:
    # Some programs draw text twice, to embolden or to outline it.
    drawn_once = {
        (word.text, word.left // 1, word.top // 1): (turn, word) for turn, word in _pieces(page.get_textpage())
    }
    pieces = list(drawn_once.values())
    lengths: Counter[int] = Counter()
    for turn, word in pieces:
        lengths[turn] += len(word.text)
    # The page is read the way that most of its text runs, however it is stored or shown.
    usual = max(range(4), key=lengths.__getitem__)
    left, bottom, right, top = page.get_bbox()
    matrix = pdfium.PdfMatrix().rotate(90 * usual, ccw=True).scale(1, -1)
    left, top, right, bottom = _on_box(matrix, left, bottom, right, top)
    matrix = matrix.translate(-left, -top)
    found = Page(bottom - top, [])
    for (before, _), (turn, word) in pairwise([(usual, pieces[0][1]), *pieces] if pieces else []):
        if turn == usual:
            word.left, word.top, word.right, word.bottom = _on_box(matrix, word.left, word.top, word.right, word.bottom)
            found.words.append(word)
        elif turn == before:
            found.turned[-1] += f" {word.text}"
        else:
            found.turned.append(word.text)
    pictures, covered = 0, 0.0
    for drawn, kind, placed in _objects(page.raw, matrix):
        if kind == raw.FPDF_PAGEOBJ_PATH:
            _add_rules(found, drawn, placed)
        else:
            x0, y0, x1, y1 = _bounds(drawn, placed)
            pictures, covered = pictures + 1, covered + (x1 - x0) * (y1 - y0)
    area = max((right - left) * (bottom - top), 1)
    return Drawn(found, pictures, covered / area, blank=not raw.FPDFPage_CountObjects(page.raw))


def _on_box(matrix: Any, x0: float, y0: float, x1: float, y1: float) -> tuple[float, float, float, float]:
    (x0, y0), (x1, y1) = matrix.on_point(x0, y0), matrix.on_point(x1, y1)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _pieces(text_page: pdfium.PdfTextPage) -> Iterator[tuple[int, Text]]:
    """Runs of letters of one size that touch, in the file's coordinates, each with its quarter turns from level."""
    handle, box = text_page.raw, raw.FS_RECTF()
    word, turn, spaced, symbols = None, 0, False, False
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        if (letter := chr(code) if code < 0x110000 else UNKNOWN).isspace():
            spaced = spaced or not raw.FPDFText_IsGenerated(handle, index)
            if word:
                yield turn, word
            word = None
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        left, low, right, high = box.left, box.bottom, box.right, box.top
        if word and not _touches(word, turn, left, low, right, high):
            yield turn, word
            word = None
        if word:
            word.left, word.right = min(word.left, left), max(word.right, right)
            word.top, word.bottom = min(word.top, low), max(word.bottom, high)
        else:
            turn, size, font = _setting(handle, index)
            symbols = b"symbol" in font.lower()
            word, spaced = Text(left, low, right, high, "", size, bool(_BOLD.search(font)), spaced), False
        word.text += letter if 0x20 < code < 0x7F else _spelled(code, symbols)
    if word:
        yield turn, word


def _touches(word: Text, turn: int, left: float, low: float, right: float, high: float) -> bool:
    slack = 0.12 * word.size
    if turn == SLANTED:
        return left < word.right and word.left < right and low < word.bottom and word.top < high
    if turn % 2:
        return abs(left - word.left) < slack and low - word.bottom < slack and word.top - high < slack
    level = abs(low - word.top) < slack and abs(high - word.bottom) < slack
    return (
        level and left - word.right < slack and (left > word.left + slack or (len(word.text) < 2 and right > word.left))
    )


def _setting(handle: Any, index: int) -> tuple[int, float, bytes]:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    quarters = -math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    # A watermark runs at a slant, and belongs to no line.
    return round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else SLANTED, max(size, 1.0), name.value


def _spelled(code: int, symbols: bool) -> str:
    if code in _LINE_END_HYPHENS:
        return "-"
    if 0xF020 <= code <= 0xF0FF:  # Word's way to name the glyphs of Symbol, and the bullets of Wingdings
        return _SYMBOL.get(code - 0xF000, UNKNOWN) if symbols else "•"
    if code < 0x20 or 0x7F <= code < 0xA0 or 0xD800 <= code < 0xF900 or code >= 0x110000:
        return UNKNOWN
    return _LIGATURES.get(code) or chr(code)


def _objects(parent: Any, matrix: Any, nested: bool = False) -> Iterator[tuple[Any, int, Any]]:
    """Each path and picture, with the matrix from its bounds to the page. Forms are looked into."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if nested
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(parent)):
        kind = raw.FPDFPageObj_GetType(drawn := get(parent, index))
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _objects(drawn, _matrix(drawn).multiply(matrix), nested=True)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield drawn, kind, matrix


def _matrix(drawn: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(drawn, matrix := raw.FS_MATRIX())
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(drawn: Any, matrix: Any) -> tuple[float, float, float, float]:
    raw.FPDFPageObj_GetBounds(drawn, *(edges := [ctypes.c_float() for _ in range(4)]))
    return _on_box(matrix, *(edge.value for edge in edges))


def _add_rules(page: Page, path: Any, matrix: Any) -> None:
    left, top, right, bottom = _bounds(path, matrix)
    if max(right - left, bottom - top) < 2 * THIN:
        return
    if min(right - left, bottom - top) <= THIN:
        _add_rule(page, left, top, right, bottom, THIN)
    elif (count := raw.FPDFPath_CountSegments(path)) <= MAX_POINTS:
        matrix, x, y, last = _matrix(path).multiply(matrix), ctypes.c_float(), ctypes.c_float(), (0.0, 0.0)
        for index in range(count):
            raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
            point = matrix.on_point(x.value, y.value)
            if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                (x0, x1), (y0, y1) = sorted((last[0], point[0])), sorted((last[1], point[1]))
                _add_rule(page, x0, y0, x1, y1, 0.5)
            last = point


def _add_rule(page: Page, left: float, top: float, right: float, bottom: float, thin: float) -> None:
    if bottom - top <= thin and right - left >= 2 * THIN:
        page.horizontal.append(Rule((top + bottom) / 2, left, right))
    elif right - left <= thin and bottom - top >= 2 * THIN:
        page.vertical.append(Rule((left + right) / 2, top, bottom))
