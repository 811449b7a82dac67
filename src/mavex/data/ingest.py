"""Reads the questions of a data folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from mavex.api.errors import MavexError
from mavex.core.digests import digest
from mavex.core.records import SPLITS, Question
from mavex.data.aokvqa import read_aokvqa
from mavex.data.okvqa import read_okvqa
from mavex.data.table import Row
from mavex.data.team_questions import read_team_questions

T = TypeVar("T", Row, Question)


def read_rows(data: Path) -> list[Row]:
    if not data.is_dir():
        raise MavexError(f"{data} is not a folder")
    public = [*read_okvqa(data), *read_aokvqa(data)]
    return public + read_team_questions(data, calibrated=any(row.split == "calibration" for row in public))


def cap(questions: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` questions of each split. They are drawn by a hash of the id, so a higher limit only adds some."""
    shuffled = sorted(questions, key=lambda question: digest(question.id))
    return [kept for split in SPLITS for kept in [one for one in shuffled if one.split == split][:limit]]
