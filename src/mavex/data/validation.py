"""What is expected of the questions and of the catalogue. It is checked before any model loads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import great_expectations.expectations as gxe
import pandas as pd

from mavex.api.errors import InvalidInputError, MavexError
from mavex.api.limits import clean_question, read_photo
from mavex.core import progress
from mavex.core.digests import digest_bytes
from mavex.core.photos import decode
from mavex.core.records import SPLITS, Question
from mavex.core.workers import map_on, worker_count
from mavex.data.catalogue import CatalogueFiles
from mavex.data.expectations import Problem, Suite, as_frame, find_problems
from mavex.data.ingest import cap, read_rows
from mavex.data.table import Row
from mavex.storage.home import Home

REQUIRED = {"id": "question_id", "question": "question", "image_id": "image", "answers": "answers"}
ROWS_NAMED = 10
LAYOUT = {
    "train": "okvqa/OpenEnded_mscoco_train2014_questions.json or aokvqa/aokvqa_v1p0_train.json",
    "calibration": "aokvqa/aokvqa_v1p0_val.json",
    "test": "okvqa/OpenEnded_mscoco_val2014_questions.json",
}


def validate(
    rows: Sequence[Row], docs: Path, splits: Sequence[str] = SPLITS, catalogue: CatalogueFiles | None = None
) -> list[Question]:
    """The rows as questions, or an error that names every kind of fault and its rows. `splits` must have rows."""
    problems, photos = inspect_rows(rows, docs, splits, catalogue)
    if problems:
        lines = [line for problem in problems for line in problem.lines(ROWS_NAMED)]
        raise MavexError("\n  ".join(["the data is not valid:", *lines, f"Data Docs: {docs / 'index.html'}"]))
    return [
        Question(
            row.id,
            clean_question(row.question),
            row.photo,
            photos[row.photo],
            row.split,
            row.dataset,
            row.answers,
            row.raw_answers,
            row.difficult,
            row.image_id,
            row.category,
            row.photo_group,
            row.item,
            row.must_pass,
        )
        for row in rows
        if row.id is not None and row.question and row.photo and row.answers is not None
    ]


def inspect_rows(
    rows: Sequence[Row], docs: Path, splits: Sequence[str] = SPLITS, catalogue: CatalogueFiles | None = None
) -> tuple[list[Problem], dict[str, str]]:
    """What is wrong with the rows and the catalogue, and each photo's digest."""
    photos = inspect_photos("Checking photos", list(dict.fromkeys(row.photo for row in rows if row.photo)))
    unread = tuple(row.fault for row in rows if row.fault)
    # The file that could not be read may well be the one with the missing split.
    frame = _frame([row for row in rows if not row.fault], photos)
    suites = {"questions": (frame, _expectations(frame, () if unread else splits))}
    if catalogue and (catalogue.items or catalogue.strays):
        suites["catalogue"] = _catalogue_suite(catalogue, rows)
    problems = find_problems(suites, docs)
    return [Problem("cannot be read", unread)] * bool(unread) + problems, {path: photos[path][0] for path in photos}


def inspect_photos(step: str, paths: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """Each photo's digest, and what is wrong with it."""
    inspected = map_on(range(worker_count()), lambda _, path: _inspect_photo(Path(path)), paths)
    return dict(zip(progress.track(step, paths), inspected, strict=True))


def _inspect_photo(path: Path) -> tuple[str, str | None]:
    try:
        content = read_photo(path)
    except InvalidInputError as error:
        return "", str(error)
    try:
        decode(content)
    except InvalidInputError as error:
        return "", f"{path}: {error}"
    return digest_bytes(content), None


def _frame(rows: Sequence[Row], photos: dict[str, tuple[str, str | None]]) -> pd.DataFrame:
    """The required columns that any row has, and a column for each fault that only this product can see."""
    identities = [(row.image_id, photos[row.photo][0]) if row.photo else () for row in rows]
    # The same photo may have two ids, or one id and two encodings.
    tested = {
        mark: row.place for row, marks in zip(rows, identities, strict=True) if row.split == "test" for mark in marks
    }
    tested.pop("", None)
    records = [
        {
            "row": row.place,
            "split": row.split,
            **{column: getattr(row, field) for field, column in REQUIRED.items()},
            "question_fault": _question_fault(row.question),
            "photo_fault": photos[row.photo][1] if row.photo else None,
            "shared_with": next((tested[mark] for mark in marks if mark in tested and row.split != "test"), None),
        }
        for row, marks in zip(rows, identities, strict=True)
    ]
    frame = as_frame(records) if records else pd.DataFrame({"row": [], "split": []}, dtype=object)
    return frame.drop(columns=[name for name in REQUIRED.values() if name in frame and frame[name].isna().all()])


def _question_fault(text: str | None) -> str | None:
    try:
        if text is not None:
            clean_question(text)
    except InvalidInputError as error:
        return str(error)
    return None


def _expectations(frame: pd.DataFrame, splits: Sequence[str]) -> dict[str, Any]:
    """Each expectation, under the words for its failure. An empty table would pass every check of its rows."""
    if frame.empty:
        nothing = "there are no questions; expected questions.csv, okvqa/ or aokvqa/, or else catalogue/ or documents/"
        return {nothing: gxe.ExpectTableRowCountToBeBetween(min_value=min(len(splits), 1))}
    checks: dict[str, Any] = {}
    for split in splits:
        fault = f"the {split} split has no questions; add photos, a table named {split}.csv, or {LAYOUT[split]}"
        checks[fault] = gxe.ExpectColumnDistinctValuesToContainSet(column="split", value_set=[split])
    for column in REQUIRED.values():
        checks[f"the column {column} is missing or empty in every row"] = gxe.ExpectColumnToExist(column=column)
        if column in frame:
            checks[f"no {column}"] = gxe.ExpectColumnValuesToNotBeNull(column=column)
    if "question_id" in frame:
        checks["duplicate question_id"] = gxe.ExpectColumnValuesToBeUnique(column="question_id")
    return checks | {
        "unusable question": gxe.ExpectColumnValuesToBeNull(column="question_fault"),
        "missing or undecodable photo": gxe.ExpectColumnValuesToBeNull(column="photo_fault"),
        "photo shared with the test split": gxe.ExpectColumnValuesToBeNull(column="shared_with"),
    }


def _catalogue_suite(catalogue: CatalogueFiles, rows: Sequence[Row]) -> Suite:
    """A record for each photo, and for each row that names an item."""
    photos = inspect_photos("Checking the catalogue", list(map(str, catalogue.photos)))
    names = {"", *(item.name for item in catalogue.items)}
    records: list[dict[str, object]] = [{"row": item.name, "name": item.name} for item in catalogue.items]
    records += [{"row": Path(path).name, "photo_fault": fault} for path, (_, fault) in photos.items()]
    records += [{"row": str(path), "stray": "move it into its item's folder"} for path in catalogue.strays]
    records += [{"row": row.place, "unknown": row.item} for row in rows if row.item not in names]
    blank = dict.fromkeys(("name", "photo_fault", "stray", "unknown"))
    return as_frame([blank | record for record in records]), {
        "undecodable reference photo": gxe.ExpectColumnValuesToBeNull(column="photo_fault"),
        "photo that belongs to no item": gxe.ExpectColumnValuesToBeNull(column="stray"),
        "two items with one name": gxe.ExpectColumnValuesToBeUnique(column="name"),
        "the catalogue has no such item": gxe.ExpectColumnValuesToBeNull(column="unknown"),
    }


def read_questions(home: Home, data: Path, splits: Sequence[str] = SPLITS, limit: int | None = None) -> list[Question]:
    """A data folder's checked questions, for commands that work outside the pipeline. `splits` must have some."""
    return cap(validate(read_rows(data), home.reports / "data-docs", splits), limit)
