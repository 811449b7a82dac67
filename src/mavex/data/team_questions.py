"""A team's own questions: tables at the top of the data folder, with the columns image, question and answer."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from mavex.api.errors import InvalidInputError, MavexError
from mavex.core.digests import digest, digest_file
from mavex.core.records import Split
from mavex.data.documents.structure import tidy
from mavex.data.files import is_file
from mavex.data.sheet import SUFFIXES, WORKBOOK, Record, find_photo, read_sheet
from mavex.data.splits import assign_splits
from mavex.data.table import Row

SPLIT_NAMES: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "calibration": "calibration",
    "val": "calibration",
    "valid": "calibration",
    "validation": "calibration",
    "dev": "calibration",
    "test": "test",
}
# A table in one of these formats is picked up too, so that its owner is told to save it in another.
UNSAVED = (".xls", ".ods", ".numbers", ".json")
# The metric takes this many answers for votes, and gives full marks to an answer with as many votes.
VOTES = 4
NO_ANSWER = "[]"
MARKS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0", ""), False)
# The row, and the split that it was given.
type _Given = tuple[Row, Split | None]


def question_tables(data: Path) -> list[Path]:
    named = sorted(path for path in data.iterdir() if path.name.lower().startswith("questions") or _named_split(path))
    tables: list[Path] = []
    # A workbook beside a text table of the same name is the file that the table was saved from.
    for suffixes in (set(SUFFIXES) - {WORKBOOK}, [WORKBOOK], UNSAVED):
        stems = {path.stem for path in tables}
        tables += [path for path in named if path.suffix.lower() in suffixes and path.stem not in stems]
    return tables


def read_team_questions(data: Path, calibrated: bool = False) -> list[Row]:
    """`calibrated` says that the folder's other data has a calibration split."""
    identify = cache(_photo_id)
    read = [given for table in question_tables(data) for given in _read_table(table, identify)]
    sound = [(row, split) for row, split in read if not row.fault]
    splits = assign_splits([(row.image_id or 0, split) for row, split in sound], calibrated)
    placed = (replace(row, split=split, dataset=f"own/{split}") for (row, _), split in zip(sound, splits, strict=True))
    return [row for row, _ in read if row.fault] + _merged(placed, identify)


def _named_split(table: Path) -> Split | None:
    """For `test.csv` and `questions-test.csv`."""
    return SPLIT_NAMES.get(re.sub(r"^questions[-_. ]", "", table.stem.lower()))


def _read_table(table: Path, identify: Callable[[Path], int]) -> Iterator[_Given]:
    try:
        records = read_sheet(table)
        if any(record.values("confident") and record.values("release") for record in records):
            raise MavexError(f"{table} holds predictions; move it out, or correct them and drop its `confident` column")
    except (MavexError, OSError) as error:
        yield Row(table.name, fault=str(error)), None
        return
    for record in records:
        place = f"{table.name} {record.place}"
        try:
            split = _split(record) or SPLIT_NAMES.get(record.sheet.lower()) or _named_split(table)
            row = _read_row(table, place, record, identify)
            if row.must_pass and split not in (None, "calibration"):
                raise InvalidInputError(f"the gate asks a must_pass question, so it cannot be in the {split} split")
            yield row, "calibration" if row.must_pass else split
        except InvalidInputError as error:
            yield Row(place, fault=f"{place}: {error}"), None


def _read_row(table: Path, place: str, record: Record, identify: Callable[[Path], int]) -> Row:
    if record.fault:
        raise InvalidInputError(record.fault)
    name, given_id, image_id = map(record.text, ("image", "id", "image_id"))
    question = " ".join(record.text("question").split())
    photo = find_photo(table, name) if name else None
    content = identify(photo) if photo else None
    return Row(
        place,
        # Two tables, or two sheets, may each count their rows from 1.
        id="/".join(filter(None, (table.stem, record.sheet, given_id)))
        if given_id
        else digest(content, question or place),
        question=question or None,
        image_id=int(image_id) if photo and re.fullmatch("[0-9]{1,18}", image_id) else content,
        photo=str(photo) if photo else None,
        answers=_labels(record),
        category=record.text("category"),
        item=tidy(record.text("item")),
        must_pass=_must_pass(record),
    )


def _must_pass(record: Record) -> bool:
    if (mark := record.text("must_pass").lower()) not in MARKS:
        raise InvalidInputError(f"must_pass is {mark!r}; give yes or no, or leave it empty")
    return MARKS[mark]


def _photo_id(photo: Path) -> int:
    """From its content, so that a copy under another name is the same photo. Far above any of COCO's ids."""
    content = digest_file(photo) if is_file(photo) else digest(photo.name)
    return 2**52 + int(content[:13], 16)


def _split(record: Record) -> Split | None:
    if (name := record.text("split").lower()) and name not in SPLIT_NAMES:
        raise InvalidInputError(f"the split is {name!r}; give train, calibration or test, or leave it empty")
    return SPLIT_NAMES.get(name)


def _labels(record: Record) -> tuple[str, ...] | None:
    """Empty if the row says that the question has no answer, and None if it says nothing."""
    answers = (*record.texts("answer"), *record.texts("answers"))
    cells = [value for column in ("answer", "answers") for value in record.values(column)]
    if NO_ANSWER in answers or any(
        value == [] or (isinstance(value, str) and value.strip() == NO_ANSWER) for value in cells
    ):
        if set(answers) - {NO_ANSWER}:
            raise InvalidInputError(f"{NO_ANSWER} says that there is no answer, but the row also gives one")
        return ()
    return answers or None


def _merged(rows: Iterable[Row], identify: Callable[[Path], int]) -> list[Row]:
    """Rows that ask the same of the same photo are one question with several answers."""
    merged: dict[object, Row] = {}
    for row in rows:
        if row.photo and row.question and row.answers is not None:
            key = (row.id, identify(Path(row.photo)), row.question, row.split)
            first = merged.get(key) or replace(row, answers=None)
            answers, must_pass = (first.answers or ()) + row.answers, first.must_pass or row.must_pass
            merged[key] = replace(first, answers=answers, must_pass=must_pass)
        else:
            merged[row.place] = row
    return [replace(row, answers=_as_votes(row.answers)) for row in merged.values()]


def _as_votes(answers: tuple[str, ...] | None) -> tuple[str, ...] | None:
    """Answers of which none is repeated are each right, however many there are."""
    return answers * VOTES if answers and len(set(answers)) == len(answers) >= VOTES else answers
