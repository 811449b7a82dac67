"""Where a passage says an answer, in the passage's own spelling."""

import re
from functools import lru_cache
from typing import NamedTuple

from mavex.core.units import unit_symbol

_PIECE = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|\S")
# What belongs to a value: the rest of its word or number, its sign, and a mark such as the one of "80°".
_BEFORE = re.compile(r"(?:(?<![\w)°%\"])[-+\u2212±~<>≤≥$€£])?(?:\w|(?<=\d)[.,](?=\d))*$")
_AFTER = re.compile(r"(?:\w|(?<=\d)[.,](?=\d))*(?:(?<=\d)(?:%|°[CF]?|\"))?")
_NEXT_WORD = re.compile(r" (°?[^\W\d_]+|%)(?![\w-])")
_EDGES = " .,;:|!?*`'\u201c\u201d"


class Mention(NamedTuple):
    """`passage` is a place among those that were read, and `start` and `end` are in its text."""

    passage: int
    start: int
    end: int


def whole_value(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without loose punctuation, and grown so that no word, sign or unit is cut off."""
    cut = text[start:end]
    start, end = start + len(cut) - len(cut.lstrip(_EDGES)), start + len(cut.rstrip(_EDGES))
    if start >= end:
        return start, start
    if text[start].isalnum() and (before := _BEFORE.search(text, max(start - 40, 0), start + 1)):
        start = before.start()
    if text[end - 1].isalnum() and (after := _AFTER.match(text, end)):
        end = after.end()
    following = _NEXT_WORD.match(text, end)
    if text[end - 1].isdigit() and following and following[1] not in ("in", "a", "as") and unit_symbol(following[1]):
        end = following.end()
    if (cut := text[start:end]).count("(") > cut.count(")"):
        closing = text.find(")", end, end + 12)
        start, end = (start + 1, end) if cut[0] == "(" else (start, max(end, closing + 1))
    elif cut.count("(") < cut.count(")") and cut[-1] == ")":
        end -= 1
    return start, end


@lru_cache(maxsize=256)
def spelling_of(answer: str) -> re.Pattern[str]:
    """Finds the answer in any case and spacing, but not as part of another word or number, nor with a sign added."""
    pieces = r"\s*".join(map(re.escape, _PIECE.findall(answer)))
    return re.compile(rf"(?<!\w)(?<!\d[.,])(?!(?<=[\s(][-\u2212])\d){pieces}(?!\w|[.,]\d)", re.IGNORECASE)


def find_mentions(answer: str, passages: list[str]) -> list[Mention]:
    found = ((place, match) for place, text in enumerate(passages) for match in spelling_of(answer).finditer(text))
    return [Mention(place, *match.span()) for place, match in found if match[0]]


def shorter_forms(answer: str) -> list[str]:
    """The value alone, without the label of "Pin: 16", or the remark of "2 A @ 5 V" and "0x35 (hex)"."""
    value = re.split(r" ?@| \(", answer.rpartition(": ")[2])[0].strip(_EDGES)
    return [value] if value and value != answer else []
