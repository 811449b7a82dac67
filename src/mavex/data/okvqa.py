"""OK-VQA in its official layout. Its train split is for training and its val split is the test."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from mavex.data.table import Row, read_json, text_or_none
from mavex.records import Split

ROLES: dict[str, Split] = {"train": "train", "val": "test"}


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


class _Annotations(Struct):
    annotations: list[_Annotation]


def read_okvqa(data: Path) -> Iterator[Row]:
    folder = data / "okvqa"
    for name, split in ROLES.items():
        path = folder / f"OpenEnded_mscoco_{name}2014_questions.json"
        if not path.exists():
            continue
        annotations = read_json(folder / f"mscoco_{name}2014_annotations.json", _Annotations).annotations
        labels = {str(annotation.question_id): annotation.answers for annotation in annotations}
        for number, entry in enumerate(read_json(path, _Questions).questions, 1):
            answers = labels.get(str(entry.question_id), [])
            yield Row(
                place=f"{path.relative_to(data)} row {number}",
                split=split,
                origin=f"okvqa/{name}",
                id=text_or_none(entry.question_id),
                question=entry.question,
                image_id=entry.image_id,
                photo=None
                if entry.image_id is None
                else str(folder / "images" / f"{name}2014" / f"COCO_{name}2014_{entry.image_id:012}.jpg"),
                answers=tuple(answer.answer for answer in answers) or None,
                raw_answers=tuple(answer.raw_answer or answer.answer for answer in answers),
            )
