"""A-OKVQA in its official layout. No generator was trained on its val split, so that is the calibration split."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from mavex.core.records import Split
from mavex.data.table import Row, read_json, read_photo_groups, rows_or_fault, text_or_none

FOLDER = "aokvqa"
ROLES: dict[str, Split] = {"train": "train", "val": "calibration"}


class _Entry(Struct):
    question_id: int | str | None = None
    image_id: int | None = None
    question: str | None = None
    direct_answers: tuple[str, ...] | None = None
    difficult_direct_answer: bool = False


def questions_file(data: Path, name: str) -> Path:
    return data / FOLDER / f"aokvqa_v1p0_{name}.json"


def read_aokvqa(data: Path) -> Iterator[Row]:
    for name in ROLES:
        if (path := questions_file(data, name)).exists():
            yield from rows_or_fault(path, _read_split(data, name))


def _read_split(data: Path, name: str) -> Iterator[Row]:
    path, photos = questions_file(data, name), data / FOLDER / "images" / f"{name}2017"
    groups = read_photo_groups(path.parent)
    for number, entry in enumerate(read_json(path, list[_Entry]), 1):
        yield Row(
            place=f"{path.relative_to(data)} row {number}",
            split=ROLES[name],
            dataset=f"{FOLDER}/{name}",
            id=text_or_none(entry.question_id),
            question=entry.question,
            image_id=entry.image_id,
            photo=None if entry.image_id is None else str(photos / f"{entry.image_id:012}.jpg"),
            answers=entry.direct_answers or None,
            difficult=entry.difficult_direct_answer,
            photo_group=groups.get(entry.image_id, ""),
        )
