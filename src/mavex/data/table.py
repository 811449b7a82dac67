"""The questions of a data folder as rows, before anything has been checked."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mavex.errors import MavexError
from mavex.records import Split

T = TypeVar("T")


class Row(msgspec.Struct, frozen=True):
    """What the file leaves out is None, so that validation can report all faults at once. `place` names the row."""

    place: str
    split: Split
    origin: str
    id: str | None
    question: str | None
    image_id: int | None
    photo: str | None
    answers: tuple[str, ...] | None
    raw_answers: tuple[str, ...] = ()
    difficult: bool = False


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise MavexError(f"{path} is missing") from None
    except UnicodeDecodeError as error:
        raise MavexError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from None


def parse_json(text: str, kind: type[T], place: object) -> T:
    try:
        return msgspec.json.decode(text, type=kind, strict=False)
    except msgspec.MsgspecError as error:
        raise MavexError(f"{place}: {error}") from None


def read_json(path: Path, kind: type[T]) -> T:
    return parse_json(read_text(path), kind, path)


def text_or_none(value: Any) -> str | None:
    return None if value is None else str(value)
