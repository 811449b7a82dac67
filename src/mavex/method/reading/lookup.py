"""Looks answers up where prose readers do badly: in the cells of a table, and in the text of the photo."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mavex.core.records import Printed
from mavex.core.sameness import answer_key
from mavex.method.catalogue.search import terms

MAX_CELL_WORDS = 6
_CELL = re.compile(r"(?:^|; )([^;]+?): ((?:(?!; [^;]+: ).)+)")
_SIDES = {
    r"\b(top|upper)(most)?\b": (0, -1),
    r"\b(bottom|lower|lowest)(most)?\b": (0, 1),
    r"\bleft(most)?\b": (-1, 0),
    r"(?<!is )\bright(most)?\b(?! (beside|next|by|above|below|under))": (1, 0),
}


class Cell(NamedTuple):
    """`named` is how much of the question the row's other cells say, and `column` how much the column's name does."""

    value: str
    named: float
    column: float


def cells_of(question: str, row: str) -> Iterator[Cell]:
    """Of a row that reads "Pin: SDA; Colour: blue". A cell that the question gives is not what it asks for."""
    if len(cells := _CELL.findall(row.removesuffix("."))) < 2:
        return
    asked = _terms(question)
    given = [len(_terms(value) & asked) / max(len(_terms(value)), 1) for _, value in cells]
    # In "A1 on ground and A0 on SDA", a value counts most just after its own column's name.
    paired = [
        bool(re.search(rf"\b{re.escape(name)}\W+(\w+\W+){{0,3}}?{_loosely(value)}(?!\w)", question, re.I))
        for name, value in cells
    ]
    for place, (name, value) in enumerate(cells):
        if given[place] < 1 and len(value.split()) <= MAX_CELL_WORDS and any(map(str.isalnum, value)):
            yield Cell(
                value, sum(given) - given[place] + sum(paired) - paired[place], np.log1p(len(_terms(name) & asked))
            )


def placed_lines(question: str, lines: Sequence[Printed]) -> dict[str, float]:
    """How well each line lies where the question points, from 0 to 1: to a side, or near the text that it names."""
    if not lines:
        return {}
    centres = np.array([np.add(line.box[:2], line.box[2:]) / 2 for line in lines])
    asked = set(re.findall(r"\w+", question))
    named = np.array([line.text in asked and not line.text.islower() for line in lines])
    direction = np.sum([(0, 0), *(side for words, side in _SIDES.items() if re.search(words, question.lower()))], 0)
    scores = -np.linalg.norm(centres - centres[named].mean(0), axis=1) if named.any() else centres @ direction
    fits = np.exp(10 * (scores - scores[~named].max(initial=-1))) * bool(named.any() or direction.any())
    placed: dict[str, float] = {}
    for line, fit, is_named in zip(lines, fits.tolist(), named, strict=True):
        if not is_named:
            placed[line.text] = max(placed.get(line.text, 0), fit)
    return placed


def _terms(text: str) -> set[str]:
    """Numbers in one spelling, and apart from their units."""
    numbers = {answer_key(word) for word in re.findall(r"(?<![\w.])\d+(?:\.\d+)?|[a-z]+", text.lower())}
    words = terms([re.sub(r"(?<![\w.])\d+(\.\d+)?", " ", text)])[0]
    return {*words, *(f"{float(key):g}" for key in numbers if re.fullmatch(r"\d+(\.\d+)?", key))}


def _loosely(value: str) -> str:
    return r"\s*".join(map(re.escape, re.findall(r"[\d.]+|\S", value)))
