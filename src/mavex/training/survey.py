"""What a data folder holds, which says what kind of release it makes, and its checked questions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core.records import SPLITS, Question, in_split
from mavex.data.catalogue import find_catalogue
from mavex.data.ingest import cap, read_rows
from mavex.data.made_questions import make_questions
from mavex.data.validation import validate
from mavex.method.knowledge.documents import Documents
from mavex.method.knowledge.snapshot import has_general_knowledge
from mavex.method.knowledge.wikipedia import Wikipedia
from mavex.method.recipe import Parts
from mavex.storage.home import Home


class Survey:
    def __init__(self, data: Path) -> None:
        self.rows, self.catalogue, self.general = read_rows(data), find_catalogue(data), Documents(data).files(data)
        recognition = bool(self.catalogue.items)
        documents = recognition or bool(self.general or self.catalogue.documents)
        linking = not recognition and bool(Wikipedia().files(data))
        # A catalogue's labels fit the readers' weights. P and J only have something to learn from other knowledge.
        validator = not (documents or linking) or (bool(self.rows) and (not recognition or has_general_knowledge(data)))
        self.parts = Parts(recognition, documents, validator, linking)

    def questions(self, docs: Path, limit: int | None, splits: Sequence[str] = SPLITS) -> list[Question]:
        """Only a validator needs the `splits`. With no calibration question, some are made for the serving gate."""
        questions = cap(validate(self.rows, docs, splits if self.parts.validator else (), self.catalogue), limit)
        if not in_split(questions, "calibration"):
            questions += make_questions(self.catalogue.items, self.general)
        return questions


@contextmanager
def keeping_data_docs(home: Home, site: Path) -> Iterator[None]:
    """Kubeflow uploads nothing of a task that fails, so Data Docs that say why go to the bucket."""
    try:
        yield
    except MavexError as error:
        if not (home.bucket and site.is_dir()):
            raise
        kept = home.records / "data-docs" / f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
        for path in site.rglob("*"):
            if path.is_file():
                home.store.write(kept / path.relative_to(site), path.read_bytes())
        url = f"{home.bucket.rstrip('/')}/{kept.relative_to(home.root).as_posix()}"
        raise MavexError(str(error).replace(str(site), url)) from None
