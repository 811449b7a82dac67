"""Spreadsheets as documents: every row is a row of a table."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from mavex.data.delimited import read_delimited
from mavex.data.documents.limits import MAX_CELLS, TOO_MANY_CELLS
from mavex.data.documents.structure import Outline, UnreadableError
from mavex.data.documents.tables import Cell, GridRow, add_table


def read_csv(path: Path, outline: Outline) -> None:
    rows, line, table = {}, 1, read_delimited(path)
    if sum(map(len, table)) > MAX_CELLS:
        raise UnreadableError(TOO_MANY_CELLS)
    # Where no separator fits, every line comes back as one cell.
    if any(len(cells) == 1 and re.search(r'[,;\t]"', cells[0]) for cells in table):
        raise UnreadableError("cannot be read as a table; check its quotation marks")
    for cells in table:
        if any(map(str.strip, cells)) and not (line == 1 and cells[0].startswith("sep=")):
            rows[line] = [Cell(text) for text in cells]
        line += 1 + sum(cell.count("\n") for cell in cells)
    _add_tables(outline, rows, "line={}".format)


def read_workbook(path: Path, outline: Outline) -> None:
    from mavex.data.documents.workbook import place_in, read_sheets

    for name, rows in read_sheets(path, outline):
        if rows:
            named = name.rstrip("0123456789 ") != "Sheet"
            with outline.labelled(name if named else "", place_in(name, min(rows))):
                _add_tables(outline, rows, partial(place_in, name))


def _add_tables(outline: Outline, rows: Mapping[int, list[Cell]], place: Callable[[int], str]) -> None:
    """After an empty row, a new table begins only with a header: people also leave gaps within one."""
    tables: list[list[GridRow]] = [[]]
    titles: list[GridRow] = []  # rows of one cell since the last gap, which go with the table that follows
    for number, cells in rows.items():
        row, after_gap = GridRow(cells, place(number)), titles or number - 1 not in rows
        if after_gap and len(row.filled()) < 2:
            titles.append(row)
            continue
        if after_gap and _is_header(row, tables[-1]):
            tables.append([])
        tables[-1] += [*titles, row]
        titles = []
    for table in (*tables, titles):
        add_table(outline, table, usually_headed=True)


def _is_header(row: GridRow, above: list[GridRow]) -> bool:
    """It has only words, and is bold, or the rows above it had values."""
    body = [earlier for earlier in above if len(earlier.filled()) > 1][1:]
    return not row.has_values() and (all(cell.header for cell in row.filled()) or all(map(GridRow.has_values, body)))
