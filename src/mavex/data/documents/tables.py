"""Turns a grid of cells, from any format, into rows whose values carry their column names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from mavex.data.documents.structure import Outline, tidy

_VALUE = re.compile(r"[-+±<>≤≥~$€£(\u2212\u2013 ]*\.?\d[\d.,]*\s*(.*)")
_YEAR = re.compile(r"(19|20)\d\d")
# What the second of two columns is called, where the first row is not itself a name and its value.
_COLUMN_WORDS = re.compile(
    r"(?i)values?|descriptions?|specifications?|specs?|details?|functions?|meanings?|notes?|comments?|ratings?"
    r"|answers?|solutions?|remedy|actions?|quantity|qty"
)
_AMOUNT = re.compile(r"[-+±<>≤≥~\u2212\u2013 ]*\d[\d.,]*(?: to [-+\u2212]?\d[\d.,]*)?")
_UNIT = re.compile(r"(?!(?i:n/?a|none|each)$|\W*\d)[^\d\s\-\u2013\u2014\ufffd]\S{0,9}(?: \S{1,6}){0,2}")
_BOUND = re.compile(r"(?i)(min|typ|max|nom|value|rating|limit)\w*\.?")
_NO_AMOUNTS = re.compile(r"(?i)\b(price|cost|no|number|id|code|sku|pin|notes?|year|model|level|figure)\b|[#$€£]")
MAX_NAME_WORDS = 12


@dataclass(eq=False)
class Cell:
    """A merged cell is one object in several places of the grid. `header` says that the file marks it as one."""

    text: str = ""
    header: bool = False

    def __post_init__(self) -> None:
        self.text = tidy(self.text)


class GridRow(NamedTuple):
    cells: Sequence[Cell]
    place: str

    def filled(self) -> list[Cell]:
        """The cells with text, each once."""
        return list(dict.fromkeys(cell for cell in self.cells if cell.text))

    def has_values(self) -> bool:
        return any(looks_like_value(cell.text) for cell in self.cells)


def add_table(outline: Outline, grid: Sequence[GridRow], *, usually_headed: bool = False) -> None:
    """A row of one cell above the header is a title, and a cell across the whole table heads the rows below it.

    `usually_headed` is for formats that cannot mark a header, and whose first row is one by custom.
    """
    rows = [row for row in grid if row.filled()]
    width = max((len(row.filled()) for row in rows), default=0)
    titles = list(takewhile(lambda row: _is_title(row, width), rows))
    for title in titles[:-1] if width > 1 else titles:
        outline.paragraph(title.filled()[0].text, title.place)
    if width <= 1:
        return
    rows = rows[len(titles) :]
    with outline.labelled(titles[-1].filled()[0].text if titles else "", grid[0].place):
        start = _count_preamble(rows) if usually_headed else 0
        _add_rows(outline, rows[:start], 0)
        _add_rows(outline, rows[start:], count_header_rows(rows[start:], usually_headed))


def looks_like_value(text: str) -> bool:
    return bool(_VALUE.match(text))


def count_header_rows(rows: Sequence[GridRow], usually_headed: bool = False) -> int:
    if marked := len(list(takewhile(_is_marked, rows))):
        return marked if marked < len(rows) else int(len(rows) > 1)
    if len(rows) < 2 or not _names_columns(rows[0], rows[1:], usually_headed):
        return 0
    # A name over several columns needs the next row to tell them apart.
    first, second = rows[0].cells, rows[1].cells
    parted = any(
        first[at].text and first[at] is first[at + 1] and second[at] is not second[at + 1]
        for at in range(min(len(first), len(second)) - 1)
    )
    beside = not second[0].text or second[0] is first[0]
    units = all(len(cell.text) <= 6 and _UNIT.fullmatch(cell.text) for cell in rows[1].filled())
    return 2 if len(rows) > 2 and beside and (parted or (units and rows[2].has_values())) else 1


def _count_preamble(rows: Sequence[GridRow]) -> int:
    """The rows with gaps, such as "Exported | today", above a full row of names that values follow."""
    width = max(len(row.filled()) for row in rows)
    start = next((at for at, row in enumerate(rows[:10]) if sum(bool(c.text) for c in row.cells[1:]) >= width - 1), 0)
    return start if not rows[start].has_values() and any(map(GridRow.has_values, rows[start + 1 : start + 3])) else 0


def _add_rows(outline: Outline, rows: Sequence[GridRow], header_rows: int) -> None:
    header = rows[:header_rows]
    repeated = [[cell.text for cell in row.filled()] for row in header]  # as on each page of a long table
    body = [row for row in rows[header_rows:] if [cell.text for cell in row.filled()] not in repeated]
    names = _column_names(outline, header, body) if header else []
    for row in body:
        filled = row.filled()
        if _is_across(row):
            outline.heading(filled[0].text, row.place, 1)
        else:
            columns: dict[Cell, dict[str, None]] = {cell: {} for cell in filled}
            for name, cell in zip(names, row.cells, strict=False):
                if name and cell.text:
                    columns[cell][name] = None
            outline.row(_with_units([(" / ".join(columns[cell]), cell.text) for cell in filled]), row.place)


def _with_units(cells: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Where the unit has a column of its own, the amounts get it too: "Max: 40 V", as a person would read it out."""
    at = next((at for at, (name, _) in enumerate(cells) if name.lower() in ("unit", "units")), None)
    if at is None or not _UNIT.fullmatch(unit := cells[at][1]):
        return cells
    beside = at
    while beside > 1 and _AMOUNT.fullmatch(cells[beside - 1][1]) and not _NO_AMOUNTS.search(cells[beside - 1][0]):
        beside -= 1
    return [
        (
            name,
            f"{value} {unit}"
            if _AMOUNT.fullmatch(value) and (beside <= place < at or _BOUND.fullmatch(name))
            else value,
        )
        for place, (name, value) in enumerate(cells)
    ]


def _column_names(outline: Outline, header: Sequence[GridRow], body: Sequence[GridRow]) -> list[str]:
    width = max(len(row.cells) for row in header)
    parts = [[row.cells[at] for row in header if at < len(row.cells)] for at in range(width)]
    names = [" ".join(cell.text for cell in dict.fromkeys(column) if cell.text) for column in parts]
    used = {at for row in body if not _is_across(row) for at, cell in enumerate(row.cells) if cell.text}
    if any(name and at not in used for at, name in enumerate(names)):  # or the name of an empty column would be lost
        outline.row([("", name) for name in dict.fromkeys(names) if name], header[0].place)
    return names


def _is_across(row: GridRow) -> bool:
    return len(row.cells) > 1 and row.cells[0] is row.cells[-1]


def _is_title(row: GridRow, width: int) -> bool:
    """Of two columns, the header may well name only the second."""
    return len(row.filled()) == 1 and (width != 2 or _is_across(row) or bool(row.cells[0].text and not _is_marked(row)))


def _is_marked(row: GridRow) -> bool:
    return all(cell.header for cell in row.filled()) and not _is_across(row)


def _names_columns(first: GridRow, rest: Sequence[GridRow], usually_headed: bool) -> bool:
    """Whether a first row that is not marked reads as a header, and not as one more row of values."""
    texts = [cell.text for cell in first.cells]
    if any(len(text.split()) > MAX_NAME_WORDS for text in texts):
        return False
    if any(looks_like_value(text) and not _YEAR.fullmatch(text) for text in texts):
        spans = len(first.filled()) < sum(map(bool, texts))
        other_units = len(first.filled()) > 2 and _units(first) != {""} and not _units(first) & _units(rest[0])
        return not texts[0] or spans or (other_units and not looks_like_value(texts[0]))
    if usually_headed or max(len(row.filled()) for row in rest) > 2 or len(first.filled()) != 2:
        return True
    # Two columns are as often names with their values: "Material | Steel" heads nothing.
    below = [_VALUE.match(row.filled()[-1].text) for row in rest if len(row.filled()) == 2]
    alike = len(below) > 1 and all(below) and len({value[1] for value in below if value}) == 1
    return alike or bool(_COLUMN_WORDS.fullmatch(first.filled()[1].text))


def _units(row: GridRow) -> set[str]:
    return {value[1] for cell in row.cells if (value := _VALUE.match(cell.text))}
