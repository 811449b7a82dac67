"""What a data folder holds, which says what kind of release it makes, and its checked questions."""

from collections.abc import Sequence
from pathlib import Path

from mavex.core.records import SPLITS, Question, in_split
from mavex.data.catalogue import find_catalogue
from mavex.data.ingest import cap, read_rows
from mavex.data.made_questions import make_questions
from mavex.data.validation import validate
from mavex.method.knowledge.documents import Documents
from mavex.method.knowledge.snapshot import has_general_knowledge
from mavex.method.recipe import Parts


class Survey:
    def __init__(self, data: Path) -> None:
        self.rows, self.catalogue, self.general = read_rows(data), find_catalogue(data), Documents(data).files(data)
        recognition = bool(self.catalogue.items)
        reading = recognition or bool(self.general or self.catalogue.documents)
        # A catalogue's labels fit the readers' weights. P and J only have something to learn from other knowledge.
        validator = not reading or (bool(self.rows) and (not recognition or has_general_knowledge(data)))
        self.parts = Parts(recognition, reading, validator)

    def questions(self, docs: Path, limit: int | None, splits: Sequence[str] = SPLITS) -> list[Question]:
        """Only a validator needs the `splits`. With no calibration question, some are made for the serving gate."""
        questions = cap(validate(self.rows, docs, splits if self.parts.validator else (), self.catalogue), limit)
        if not in_split(questions, "calibration"):
            questions += make_questions(self.catalogue.items, self.general)
        return questions
