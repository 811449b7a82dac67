"""OK-VQA in its official layout. Its train split is for training and its val split is the test."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from mavex.core.records import Split
from mavex.data.table import Row, read_json, read_photo_groups, rows_or_fault, text_or_none

FOLDER = "okvqa"
ROLES: dict[str, Split] = {"train": "train", "val": "test"}
CATEGORIES = {
    "one": "Vehicles and transportation",
    "two": "Brands, companies and products",
    "three": "Objects, materials and clothing",
    "four": "Sports and recreation",
    "five": "Cooking and food",
    "six": "Geography, history, language and culture",
    "seven": "People and everyday life",
    "eight": "Plants and animals",
    "nine": "Science and technology",
    "ten": "Weather and climate",
    "other": "Other",
}


class _Question(Struct):
    question_id: int | str | None = None
    image_id: int | None = None
    question: str | None = None


class _Questions(Struct):
    questions: list[_Question]


class _Answer(Struct):
    answer: str
    raw_answer: str | None = None


class _Annotation(Struct):
    question_id: int | str
    answers: list[_Answer] = []
    question_type: str | None = None


class _Annotations(Struct):
    annotations: list[_Annotation]


def questions_file(data: Path, name: str) -> Path:
    return data / FOLDER / f"OpenEnded_mscoco_{name}2014_questions.json"


def annotations_file(data: Path, name: str) -> Path:
    return data / FOLDER / f"mscoco_{name}2014_annotations.json"


def read_okvqa(data: Path) -> Iterator[Row]:
    for name in ROLES:
        if (path := questions_file(data, name)).exists():
            yield from rows_or_fault(path, _read_split(data, name))


def _read_split(data: Path, name: str) -> Iterator[Row]:
    path, photos = questions_file(data, name), data / FOLDER / "images" / f"{name}2014"
    groups = read_photo_groups(path.parent)
    annotations = read_json(annotations_file(data, name), _Annotations).annotations
    labels = {str(annotation.question_id): annotation for annotation in annotations}
    for number, entry in enumerate(read_json(path, _Questions).questions, 1):
        label = labels.get(str(entry.question_id), _Annotation(""))
        answers, kind = label.answers, label.question_type or ""
        yield Row(
            place=f"{path.relative_to(data)} row {number}",
            split=ROLES[name],
            dataset=f"{FOLDER}/{name}",
            id=text_or_none(entry.question_id),
            question=entry.question,
            image_id=entry.image_id,
            photo=None if entry.image_id is None else str(photos / f"COCO_{name}2014_{entry.image_id:012}.jpg"),
            answers=tuple(answer.answer for answer in answers) or None,
            raw_answers=tuple(answer.raw_answer or answer.answer for answer in answers),
            category=CATEGORIES.get(kind, kind),
            photo_group=groups.get(entry.image_id, ""),
        )
