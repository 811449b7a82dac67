"""What lies on a page. Lengths are in points, from the top left corner of the page as it is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from mavex.data.documents.scripts import raised
from mavex.data.documents.tables import Cell

# Gaps, as shares of the letters' size: the least between two words, and the least between two columns.
WORD_GAP, COLUMN_GAP = 0.14, 0.9


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


@dataclass(slots=True, eq=False)
class Text(Box):
    """A word, or words that follow each other on a line. `spaced` says that a space was typed before it."""

    text: str
    size: float
    bold: bool = False
    spaced: bool = False
    phrases: Sequence[Text] = ()
    """Of a whole line: its parts, in case it turns out to be a table's row."""


@dataclass(slots=True, eq=False)
class Table(Box):
    rows: list[list[Cell]]


class Rule(NamedTuple):
    """A straight stroke: where it lies on one axis, and how far it runs along the other."""

    at: float
    start: float
    end: float


@dataclass
class Page:
    """`turned` is text that runs another way than most, such as a chart's axis title."""

    height: float
    words: list[Text]
    turned: list[str] = field(default_factory=list)
    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)


def bounds(boxes: Sequence[Box]) -> tuple[float, float, float, float]:
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    return left, top, max(box.right for box in boxes), max(box.bottom for box in boxes)


def lines_of(texts: Iterable[Text]) -> list[list[Text]]:
    """From top to bottom, each from left to right. The larger letters place a line, and its scripts join it."""
    lines: list[list[Text]] = []
    anchor = None
    for text in sorted(texts, key=lambda text: text.middle):
        if anchor and text.middle - anchor.middle < 0.5 * max(anchor.size, text.size):
            lines[-1].append(text)
            anchor = text if text.size > 1.1 * anchor.size else anchor
        else:
            lines.append([anchor := text])
    return [sorted(line, key=lambda text: text.left) for line in lines]


def join(line: Sequence[Text]) -> Text:
    """A line's words as one text."""
    parts, base = [], line[0]
    for before, word in zip([None, *line], line, strict=False):
        apart = before and (word.spaced or word.left - before.right > WORD_GAP * max(before.size, word.size))
        if not apart and word.size < 0.9 * base.size and word.middle < base.middle - 0.12 * base.size:
            parts.append(raised(word.text))
        else:
            parts.append(f" {word.text}" if apart else word.text)
            base = word if apart or word.size >= 0.9 * base.size else base
    longest = max(line, key=lambda word: word.size * len(word.text))
    bold = all(word.bold for word in line if any(map(str.isalnum, word.text)))
    return Text(min(word.left for word in line), longest.top, max(word.right for word in line), longest.bottom,
                "".join(parts), longest.size, bold and longest.bold, line[0].spaced)  # fmt: skip


def cell_of(lines: Sequence[Text]) -> Cell:
    return Cell(" ".join(line.text for line in lines), all(line.bold for line in lines))


def phrases_of(words: Sequence[Text]) -> list[Text]:
    """The runs of words that no gap as wide as a column's divides. A bullet stays with its item."""
    runs: list[list[Text]] = []
    for word in sorted(words, key=lambda word: word.left):
        # Lines are followed word by word, since those of two columns need not be level.
        for run in reversed(runs):
            last = run[-1]
            size = max(last.size, word.size)
            script = min(last.size, word.size) < 0.9 * size and word.left - last.right < WORD_GAP * size
            if abs(word.middle - last.middle) < (0.7 if script else 0.5) * size:
                marker = len(run) == 1 and is_marker(last.text)
                if -0.5 * size < word.left - last.right < (3.5 if marker else COLUMN_GAP) * size:
                    run.append(word)
                    break
        else:
            runs.append([word])
    return list(map(join, runs))


def is_marker(text: str) -> bool:
    """Whether it is the bullet or the number of a list's item."""
    return text in BULLETS or (len(text) <= 4 and text[-1] in ".)]" and text.strip("([.)]").isdigit())


BULLETS = frozenset("•◦▪■●○►▶‣·❑❏☐➢➤✓◆♦")


def strips_of[B: Box](boxes: Iterable[B]) -> list[list[B]]:
    """From top to bottom: the groups that a level cut through blank paper separates."""
    strips: list[list[B]] = []
    reach = 0.0
    for box in sorted(boxes, key=lambda box: box.top):
        slack = 0.3 * box.size if isinstance(box, Text) else 1
        if strips and box.top + slack < reach:
            strips[-1].append(box)
            reach = max(reach, box.bottom - slack)
        else:
            strips.append([box])
            reach = box.bottom - slack
    return strips


def usual_size(texts: Sequence[Text]) -> float:
    return median(text.size for text in texts) if texts else 10.0
