"""Excel workbooks, with each cell as the sheet shows it: 15%, not 0.15."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries

from mavex.data.documents.limits import MAX_CELLS, TOO_MANY_CELLS, open_package
from mavex.data.documents.structure import Outline, UnreadableError
from mavex.data.documents.tables import Cell

_PARTS = {"xl/media/": "picture", "xl/charts/chart": "chart", "xl/comments": "comments", "xl/drawings/d": "drawing"}
# A streamed sheet has only its cells, so these three are looked up in its XML.
_MERGED = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN_COLUMNS = re.compile(r'<(?:\w+:)?col\b[^>]*\bhidden="(?:1|true)"[^>]*>')
_UNCOMPUTED = re.compile(r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
# In a number format: quoted text, an escaped character, a currency, what only pads or colours, and the digits.
_FORMAT = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|[#0?][#0?,.]*(?:E[-+]0+)?)|(.)')


def read_sheets(path: Path, outline: Outline, *, hiding: bool = True) -> Iterator[tuple[str, dict[int, list[Cell]]]]:
    """Each sheet's name, and its rows that hold text, by number. With `hiding`, no hidden column is read."""
    with open_package(path) as package, warnings.catch_warnings(action="ignore", category=UserWarning):
        for start, what in _PARTS.items():
            outline.omit(what, sum(name.startswith(start) for name in package.namelist()))
        with closing(openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)) as book:
            sheets: list[Any] = list(book.worksheets)
            for sheet in sheets:
                if sheet.sheet_state == "visible":
                    source = package.read(sheet._worksheet_path).decode()
                    yield sheet.title, _read_rows(sheet, source, outline, hiding)
                else:
                    outline.omit(f"hidden sheet {sheet.title!r}")


def place_in(sheet: str, row: int) -> str:
    return f"sheet={quote(sheet, safe=' ')}&row={row}"


def _read_rows(sheet: Any, source: str, outline: Outline, hiding: bool) -> dict[int, list[Cell]]:
    if uncomputed := _UNCOMPUTED.search(source):
        where = f"{sheet.title}!{uncomputed[1]}"
        raise UnreadableError(f"has a formula with no value at {where}; open it in a spreadsheet program and save it")
    sheet.reset_dimensions()  # some programs declare too few rows
    rows, count, empty = dict[int, list[Cell]](), 0, Cell()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if (count := count + len(cells)) > MAX_CELLS:
            raise UnreadableError(TOO_MANY_CELLS)
        if any(cell.value is not None for cell in cells):
            rows[number] = [empty if cell.value is None else Cell(_shown(cell), bool(cell.font.b)) for cell in cells]
    width = max(map(len, rows.values()), default=0)
    if width * len(rows) > MAX_CELLS:
        raise UnreadableError(TOO_MANY_CELLS)
    for cells in rows.values():
        cells += [empty] * (width - len(cells))
    for merged in _MERGED.findall(source):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(merged))
        if top in rows and left <= (right := min(right, width)):
            for number in range(top, bottom + 1):
                if number in rows:
                    rows[number][left - 1 : right] = [rows[top][left - 1]] * (right - left + 1)
    for tag in _HIDDEN_COLUMNS.findall(source) if hiding else ():
        first, last = (int(re.findall(rf'\b{end}="(\d+)"', tag)[0]) for end in ("min", "max"))
        for column in range(first, min(last, width) + 1):
            outline.omit(f"hidden column {sheet.title}!{get_column_letter(column)}")
            for cells in rows.values():
                cells[column - 1] = empty
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date | time):
        return str(value)
    if not isinstance(value, int | float):
        return str(value)
    return _formatted(Decimal(f"{value:.15g}"), cell.number_format)  # a spreadsheet keeps 15 digits


def _formatted(number: Decimal, number_format: str) -> str:
    """With the format's signs, units and decimals. Under a format of any other kind, the number stays as it is."""
    parts = _FORMAT.findall(number_format.partition(";")[0])
    digits = [part[3] for part in parts if part[3]]
    if len(digits) != 1 or re.search(r"\[[<>=]", number_format):
        return f"{number:f}"
    number = number.scaleb(2) if any(part[4] == "%" for part in parts) else number
    shown = f"{abs(number):f}"
    if plain := re.fullmatch(r"([#0,]*[#0])(?:\.(0*)(#*))?", digits[0]):
        least, most = len(plain[2] or ""), len(plain[2] or "") + len(plain[3] or "")
        rounded = abs(number).quantize(Decimal(1).scaleb(-most), ROUND_HALF_UP, Context(prec=400))
        whole, _, decimals = f"{rounded:{',' * (',' in plain[1])}f}".partition(".")
        shown = f"{whole.zfill(plain[1].count('0'))}.{decimals.rstrip('0').ljust(least, '0')}".rstrip(".")
    elif digits[0].endswith(","):  # it shows thousands, under a unit that the whole number does not have
        return f"{number:f}"
    return "-" * (number < 0) + "".join(shown if part[3] else "".join(part) for part in parts)
