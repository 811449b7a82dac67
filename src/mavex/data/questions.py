"""A data folder's checked questions, for commands that work outside the pipeline."""

from collections.abc import Sequence
from pathlib import Path

from mavex.core.records import SPLITS, Question
from mavex.data.ingest import cap, read_rows
from mavex.data.validation import validate
from mavex.storage.home import Home


def read_questions(home: Home, data: Path, splits: Sequence[str] = SPLITS, limit: int | None = None) -> list[Question]:
    """`splits` must have questions."""
    return cap(validate(read_rows(data), home.reports / "data-docs", splits), limit)
