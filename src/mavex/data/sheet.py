"""A user's table of photos and questions: an Excel workbook, CSV, or JSON Lines. Every cell is text."""

import ast
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from mavex.api.errors import InvalidInputError, MavexError
from mavex.data.delimited import read_delimited
from mavex.data.documents.read import naming_faults
from mavex.data.documents.structure import Outline
from mavex.data.files import as_saved, is_file
from mavex.data.table import read_text

JSON_LINES = (".jsonl", ".ndjson")
WORKBOOK = ".xlsx"
SUFFIXES = (WORKBOOK, ".csv", ".tsv", *JSON_LINES)
PHOTO_FOLDERS = ("", "photos", "images")
_NAMES = {
    "image": re.compile(r"(image|photo|picture)(_?(file|path|name|file_?name))?|file_?name"),
    "id": re.compile(r"(question_?)?id"),
    "answer": re.compile(r"answer_?\d*"),
}
_ITEM = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,\s][^,]*""")
_JSON = msgspec.json.Decoder(dict[str, object], float_hook=str)  # 1.50 stays "1.50"


@dataclass(frozen=True)
class Record:
    """A row that is not empty. `number` is the one that a spreadsheet or an editor shows beside it."""

    number: int
    cells: Sequence[tuple[str, object]] = ()
    fault: str | None = None
    sheet: str = ""

    @property
    def place(self) -> str:
        return f"sheet {self.sheet} " * bool(self.sheet) + f"row {self.number}"

    def values(self, column: str) -> list[object]:
        return [value for name, value in self.cells if name == column and value is not None]

    def text(self, column: str) -> str:
        texts = {as_text(value, column) for value in self.values(column)} - {""}
        if len(texts) > 1:
            raise InvalidInputError(f"two columns give the {column}, and they differ; rename one")
        return "".join(texts)

    def texts(self, column: str) -> list[str]:
        """Of a column that holds several. In the column `answer`, only bars part them."""
        found = []
        for value in self.values(column):
            several = (
                (value.split("|") if column == "answer" else _listed(value.strip()))
                if isinstance(value, str)
                else value
            )
            found += [
                as_text(one, column.removesuffix("s"))
                for one in (several if isinstance(several, list) else [several])
                if one is not None
            ]
        return [" ".join(text.split()) for text in found if text]


def as_text(value: object, column: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return msgspec.json.encode(value).decode()
    raise InvalidInputError(f"the {column} must be text")


def read_sheet(path: Path) -> list[Record]:
    """A row that cannot be read has a `fault`. Only a file that cannot be read at all is an error."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise MavexError(f"{path} is not an .xlsx, .csv, .tsv or .jsonl file; save it as one")
    if suffix in JSON_LINES:
        return list(_json_records(read_text(path)))
    tables = _workbook_rows(path) if suffix == WORKBOOK else {"": dict(enumerate(read_delimited(path), 1))}
    headed = {sheet: number for sheet, rows in tables.items() if (number := _find_header(rows))}
    if not headed:
        unclear = (
            ". If it seems to, a quotation mark is not closed, or the separator is unclear: put quotation marks around "
            "every cell"
        )
        raise MavexError(f"{path} has no header with the columns image and question" + unclear * (suffix != WORKBOOK))
    for sheet in (sheet for sheet in tables if tables[sheet] and sheet not in headed):
        logging.getLogger(__name__).warning("%s: sheet %r is not read, as it has no header", path.name, sheet)
    return [record for sheet, header in headed.items() for record in _records(sheet, tables[sheet], header)]


def find_photo(table: Path, name: str) -> Path:
    """Beside the table, or else in its `photos` or `images` folder."""
    if "://" in name:
        raise InvalidInputError(f"the image {name} is a URL; save it beside the table, and give its path")
    paths = [as_saved(table.parent / folder / name.replace("\\", "/")) for folder in PHOTO_FOLDERS]
    return next(filter(is_file, paths), paths[0])


def column_name(heading: str) -> str:
    name = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return next((column for column, names in _NAMES.items() if names.fullmatch(name)), name)


def _json_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield Record(number, [(column_name(key), value) for key, value in _JSON.decode(line).items()])
        except (msgspec.MsgspecError, RecursionError) as error:
            yield Record(number, fault=f"the line is not a JSON object: {error}")


def _workbook_rows(path: Path) -> dict[str, dict[int, list[str]]]:
    from mavex.data.documents.workbook import read_sheets

    with naming_faults(path):
        return {
            sheet: {number: [cell.text for cell in cells] for number, cells in rows.items()}
            for sheet, rows in read_sheets(path, Outline(), hiding=False)
        }


def _find_header(rows: Mapping[int, Sequence[str]]) -> int | None:
    return next(
        (number for number, cells in rows.items() if {"image", "question"} <= set(map(column_name, cells))), None
    )


def _records(sheet: str, rows: Mapping[int, Sequence[str]], header: int) -> Iterator[Record]:
    columns = list(map(column_name, headings := [heading.strip() for heading in rows[header]]))
    width = max(place for place, column in enumerate(columns, 1) if column)
    surplus = "the row has more cells than the header; put quotation marks around text with a separator in it"
    for number, row in rows.items():
        cells = [cell.strip() for cell in row]
        if number > header and any(cells) and cells != headings:  # files that were joined repeat their header
            # In a workbook, no separator can have split a cell: text beside the table is only a note.
            fault = surplus if any(cells[width:]) and not sheet else None
            yield Record(number, list(zip(columns, cells, strict=True)), fault, sheet)


def _listed(cell: str) -> list[str]:
    """A list as JSON, pandas or NumPy writes it into a cell, or answers with bars or semicolons between them."""
    if not (cell.startswith("[") and cell.endswith("]")):
        return re.split("[|;]", cell)
    try:
        return [_unquoted(item.strip()) for item in _ITEM.findall(cell[1:-1])]
    except ValueError, SyntaxError, msgspec.MsgspecError:
        raise InvalidInputError('the answers are not a list such as ["red", "crimson"]') from None


def _unquoted(item: str) -> str:
    if item.startswith("'"):
        item = json.dumps(ast.literal_eval(item))
    return msgspec.json.decode(item, type=str) if item.startswith('"') else item
