"""A user's table of photos and questions: CSV as spreadsheets save it, or JSON Lines. Every cell is text."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import msgspec

from mavex.data.files import as_saved, is_file
from mavex.data.table import read_text
from mavex.errors import InvalidInputError, MavexError

JSON_LINES = (".jsonl", ".ndjson")
SUFFIXES = (".csv", ".tsv", *JSON_LINES)
PHOTO_FOLDERS = ("", "photos", "images")
_NAMES = {
    "image": re.compile(r"(image|photo|picture)(_?(file|path|name|file_?name))?|file_?name"),
    "id": re.compile(r"(question_?)?id"),
    "answer": re.compile(r"answer_?\d*"),
}
_JSON = msgspec.json.Decoder(dict[str, object], float_hook=str)  # 1.50 stays "1.50"


@dataclass(frozen=True)
class Record:
    """A row that is not empty. `number` is the one that a spreadsheet or an editor shows beside it."""

    number: int
    cells: Sequence[tuple[str, object]] = ()
    fault: str | None = None

    def values(self, column: str) -> list[object]:
        return [value for name, value in self.cells if name == column and value is not None]

    def text(self, column: str) -> str:
        texts = {as_text(value, column) for value in self.values(column)} - {""}
        if len(texts) > 1:
            raise InvalidInputError(f"two columns give the {column}, and they differ; rename one")
        return "".join(texts)


def as_text(value: object, column: str) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int | float):
        return msgspec.json.encode(value).decode()
    raise InvalidInputError(f"the {column} must be text")


def read_sheet(path: Path) -> list[Record]:
    """A row that cannot be read has a `fault`. Only a file that cannot be read at all is an error."""
    if (suffix := path.suffix.lower()) not in SUFFIXES:
        raise MavexError(f"{path} is not a .csv, .tsv or .jsonl file; save it as CSV in UTF-8")
    text = read_text(path)
    return list(_json_records(text) if suffix in JSON_LINES else _delimited_records(path, text))


def find_photo(table: Path, name: str) -> Path:
    """Beside the table, or else in its `photos` or `images` folder."""
    if "://" in name:
        raise InvalidInputError(f"the image {name} is a URL; save it beside the table, and give its path")
    paths = [as_saved(table.parent / folder / name.replace("\\", "/")) for folder in PHOTO_FOLDERS]
    return next(filter(is_file, paths), paths[0])


def _column(heading: str) -> str:
    name = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return next((column for column, names in _NAMES.items() if names.fullmatch(name)), name)


def _json_records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield Record(number, [(_column(key), value) for key, value in _JSON.decode(line).items()])
        except (msgspec.MsgspecError, RecursionError) as error:
            yield Record(number, fault=f"the line is not a JSON object: {error}")


def _delimited_records(path: Path, text: str) -> Iterator[Record]:
    rows = enumerate(_split(path, text), 1)
    for _, headings in rows:
        if {"image", "question"} <= set(columns := [_column(heading) for heading in headings]):
            break
    else:
        raise MavexError(
            f"{path} has no header with the columns image and question. If it seems to, a quotation mark is not "
            "closed, or the separator is unclear: put quotation marks around every cell"
        )
    width = max(place for place, column in enumerate(columns, 1) if column)
    for number, cells in rows:
        if any(cells) and cells != headings:  # files that were joined repeat their header
            surplus = "the row has more cells than the header; put quotation marks around text with a separator in it"
            yield Record(number, list(zip(columns, cells, strict=True)), surplus if any(cells[width:]) else None)


def _split(path: Path, text: str) -> list[list[str]]:
    # DuckDB passes over empty lines, which would shift the rows' numbers.
    file = io.StringIO(re.sub(r"(?m)^\n", " \n", text))
    try:
        with duckdb.connect() as database:
            # Left to itself, it may take an apostrophe for a quote and "#1.jpg" for a comment.
            rows = database.read_csv(
                file,
                header=False,
                all_varchar=True,
                quotechar='"',
                escapechar='"',
                comment="",
                null_padding=True,
                sample_size=-1,
                parallel=False,
            ).fetchall()
    except duckdb.Error as error:
        raise MavexError(f"{path} cannot be read as a table; check its quotation marks ({_cause(error)})") from None
    return [[(cell or "").strip() for cell in row] for row in rows]


def _cause(error: duckdb.Error) -> str:
    found = re.search(r"Line: (\d+)", str(error))
    return f"near line {found[1]}" if found else "no separator fits every row"
