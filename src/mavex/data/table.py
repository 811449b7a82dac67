"""The questions of a data folder as rows, before anything has been checked."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import msgspec

from mavex.api.errors import MavexError
from mavex.core.records import Split

GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
# Is told of a line that cannot be used. A run stops at the first, and `mavex data check` collects them all.
type Report = Callable[[str], object]


class Row(msgspec.Struct, frozen=True):
    """What the file leaves out is None, so that validation can report all faults at once. `place` names the row.

    A row with a `fault`, which may stand for a whole file, could not be read.
    """

    place: str
    split: Split = "train"
    dataset: str = ""
    id: str | None = None
    question: str | None = None
    image_id: int | None = None
    photo: str | None = None
    answers: tuple[str, ...] | None = None
    raw_answers: tuple[str, ...] = ()
    difficult: bool = False
    category: str = ""
    photo_group: str = ""
    fault: str | None = None
    item: str = ""
    must_pass: bool = False


class _Listed(msgspec.Struct):
    image_id: int
    selection: str = ""


def refuse(fault: str) -> None:
    raise MavexError(fault) from None


def open_text(path: Path) -> TextIO:
    return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig")


def read_text(path: Path) -> str:
    try:
        with open_text(path) as file:
            if "\0" in (text := file.read()):  # UTF-16 without its mark, or no text at all
                raise MavexError(f"{path} is not UTF-8 text; save it as UTF-8")
            return text
    except FileNotFoundError:
        raise MavexError(f"{path} is missing") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise MavexError(f"{path} is not UTF-8 (line {line}); save it as UTF-8") from None
    except GZIP_ERRORS as error:
        raise MavexError(f"{path} is not a whole gzip file: {error}") from None


def parse_json[T](text: str | bytes, kind: type[T], place: object) -> T:
    try:
        return msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.MsgspecError as error:
        raise MavexError(f"{place}: {error}") from None


def read_json[T](path: Path, kind: type[T]) -> T:
    return parse_json(read_text(path), kind, path)


def read_json_lines[T](path: Path, kind: type[T], report: Report = refuse) -> Iterator[tuple[int, T]]:
    """Each line that is not blank, with its number."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield number, parse_json(line, kind, f"{path} line {number}")
        except MavexError as error:
            report(str(error))


def rows_or_fault(path: Path, rows: Iterable[Row]) -> list[Row]:
    """One unreadable file must not hide the faults of the others."""
    try:
        return list(rows)
    except (MavexError, OSError) as error:
        return [Row(path.name, fault=str(error))]


def read_photo_groups(folder: Path) -> dict[int | None, str]:
    """The optional tags by which a report slices the photos."""
    path = folder / "images.jsonl"
    return {photo.image_id: photo.selection for _, photo in read_json_lines(path, _Listed)} if path.exists() else {}


def text_or_none(value: Any) -> str | None:
    return None if value is None else str(value)
