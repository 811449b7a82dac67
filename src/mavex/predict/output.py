"""The file that `mavex predict` writes. Each row is one line, so that a later run can go on from any of them."""

import csv
import io
import re
import shutil
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, Protocol

import msgspec

from mavex.api.answers import Answer
from mavex.api.errors import MavexError
from mavex.storage.atomic import write_file

COLUMNS = (
    "id",
    "image",
    "question",
    "answer",
    "confidence",
    "confident",
    "release",
    "evidence",
    "reference",
    "error",
    "doubt",
    "item",
)
# Excel holds no more, and Python would not read a much longer one back.
LONGEST_CELL = 32_000
# A spreadsheet would run a cell that starts so. One that splits at semicolons would find such a start within it.
_FORMULA = re.compile(r"^(?!-\d[\d.]*$)(?=[=+\-@])|(?<=;)(?= *[=+\-@])")


class Asked(NamedTuple):
    id: str
    image: str
    question: str


class _Format(Protocol):
    header: bytes

    def line(self, asked: Asked, result: Answer | str) -> bytes:
        """`result` is the answer, or why there is none."""

    def read(self, line: bytes) -> tuple[Asked, bool]:
        """The row as the line spells it, and whether it was answered."""


class _Csv:
    header = ",".join(COLUMNS).encode() + b"\n"

    def line(self, asked: Asked, result: Answer | str) -> bytes:
        if isinstance(result, str):
            cells = [*asked, *[""] * 6, result, "", ""]
        else:
            best = next(([item.text, item.reference] for item in result.candidates[0].evidence), ["", ""])
            sure = [f"{result.confidence:.4f}", str(result.confident).lower()]
            cells = [
                *asked,
                result.answer,
                *sure,
                result.release,
                *best,
                "",
                result.doubt or "",
                result.item.name if result.item else "",
            ]
        row = [_FORMULA.sub("'", re.sub(r"[\x00-\x1f]+", " ", cell).strip()[:LONGEST_CELL]) for cell in cells]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerow(row)
        return text.getvalue().encode()

    def read(self, line: bytes) -> tuple[Asked, bool]:
        cells = dict(zip(COLUMNS, next(csv.reader([line.decode()])), strict=True))
        return Asked(*map(cells.__getitem__, Asked._fields)), not cells["error"]


class _Line(msgspec.Struct):
    id: str
    image: str
    question: str
    error: str | None


class _JsonLines:
    header = b""

    def line(self, asked: Asked, result: Answer | str) -> bytes:
        if isinstance(result, str):
            return msgspec.json.encode(asked._asdict() | {"answer": None, "error": result}) + b"\n"
        return msgspec.json.encode(asked._asdict() | msgspec.structs.asdict(result) | {"error": None}) + b"\n"

    def read(self, line: bytes) -> tuple[Asked, bool]:
        row = msgspec.json.decode(line, type=_Line)
        return Asked(row.id, row.image, row.question), row.error is None


FORMATS: dict[str, _Format] = {".csv": _Csv(), ".jsonl": _JsonLines(), ".ndjson": _JsonLines()}


class Predictions:
    """Lines are appended as answers come. Only their places are held in memory."""

    def __init__(self, path: Path, rows: Sequence[Asked]) -> None:
        if path.suffix.lower() not in FORMATS:
            raise MavexError(f"name the output {path.stem}.csv or {path.stem}.jsonl")
        self._path, self._rows, self._format = path.resolve(), rows, FORMATS[path.suffix.lower()]
        self._starts: dict[int, int] = {}  # of each row's line
        self._end = self._lines = 0
        if path.exists() and path.stat().st_size:
            self._resume()

    def unanswered(self) -> list[int]:
        return [place for place in range(len(self._rows)) if place not in self._starts]

    def add(self, place: int, result: Answer | str) -> None:
        line = self._format.line(self._rows[place], result)
        if self._end:
            with self._path.open("r+b") as file:
                file.truncate(file.seek(self._end))  # a killed run may have left half a line
                file.write(line)
        else:
            write_file(self._path, self._format.header + line)
        self._starts[place] = self._end or len(self._format.header)
        self._end, self._lines = self._starts[place] + len(line), self._lines + 1

    def finish(self) -> None:
        """Put rows that were asked again, or added, into the input's order, and drop the errors that they replace."""
        starts = [self._starts[place] for place in range(len(self._rows))]
        if (starts, len(starts), self._end) == (sorted(set(starts)), self._lines, self._path.stat().st_size):
            return
        draft = self._path.with_name(f".{self._path.name}.draft")
        with self._path.open("rb") as lines, draft.open("wb") as ordered:
            shutil.copymode(self._path, draft)
            ordered.write(self._format.header)
            for start in starts:
                lines.seek(start)
                ordered.write(lines.readline())
        draft.replace(self._path)

    def _resume(self) -> None:
        """Find the answers of earlier runs. A file with anything else that is of value must not be written to."""
        foreign = MavexError(f"{self._path} exists, and is not the output for these rows; choose another --output")
        answered: dict[Asked, int] = {}
        with self._path.open("rb") as file:
            if file.read(start := len(self._format.header)) != self._format.header:
                raise foreign
            for line in takewhile(lambda line: line.endswith(b"\n"), file):
                try:
                    asked, has_answer = self._format.read(line)
                except ValueError, csv.Error, msgspec.MsgspecError:
                    raise foreign from None
                if has_answer:
                    answered[asked] = start
                start, self._lines = start + len(line), self._lines + 1
        spelled = [self._format.read(self._format.line(row, ""))[0] for row in self._rows]
        if not start or answered.keys() - set(spelled):
            raise foreign
        self._end = start
        self._starts = {place: answered[asked] for place, asked in enumerate(spelled) if asked in answered}
