"""Reads the questions of a data folder."""

from collections.abc import Sequence
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core.digests import digest
from mavex.core.records import SPLITS, Question
from mavex.data.aokvqa import read_aokvqa
from mavex.data.okvqa import read_okvqa
from mavex.data.table import Row
from mavex.data.team_questions import read_team_questions


def read_rows(data: Path) -> list[Row]:
    if not data.is_dir():
        raise MavexError(f"{data} is not a folder")
    public = [*read_okvqa(data), *read_aokvqa(data)]
    return public + read_team_questions(data, calibrated=any(row.split == "calibration" for row in public))


def cap[T: (Row, Question)](questions: Sequence[T], limit: int | None) -> list[T]:
    """At most `limit` questions of each split, and all that must pass.

    They are drawn by a hash of the id, so a higher limit only adds some.
    """
    shuffled = sorted(questions, key=lambda question: (not question.must_pass, digest(question.id)))
    drawn = (enumerate(one for one in shuffled if one.split == split) for split in SPLITS)
    return [one for split in drawn for place, one in split if limit is None or place < limit or one.must_pass]
