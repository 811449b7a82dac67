"""A data folder's checked questions, for commands that work outside the pipeline."""

from collections.abc import Sequence
from pathlib import Path

from mavex.data.ingest import cap, read_rows
from mavex.data.validation import validate
from mavex.home import Home
from mavex.records import SPLITS, Question


def read_questions(home: Home, data: Path, splits: Sequence[str] = SPLITS, limit: int | None = None) -> list[Question]:
    """`splits` must have questions."""
    return cap(validate(read_rows(data), home.reports / "data-docs", splits), limit)
