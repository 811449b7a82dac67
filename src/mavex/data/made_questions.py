"""Questions made from a folder that has none, so that a release can be tried offline and on a server."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mavex.api.limits import clean_question
from mavex.core.digests import digest, digest_file
from mavex.core.records import MADE, Question
from mavex.core.sample_photos import starter_photo
from mavex.data.catalogue import ItemFiles
from mavex.data.documents.read import read_document

# Each question is answered twice in every run, so more would hold up each edit.
ITEMS = 2
TOPIC_WORDS = 8


def make_questions(items: Sequence[ItemFiles], general: Sequence[Path]) -> list[Question]:
    """Each way to an answer is taken: the item's name, its documents, and the photo alone."""
    drawn = sorted(items, key=lambda item: (not item.photos, not item.documents, digest(item.name)))[:ITEMS]
    questions = []
    for place, (photos, documents) in enumerate([(item.photos, item.documents) for item in drawn] or [([], [])]):
        photo = photos[0] if photos else starter_photo("coffee.png")
        texts = [*_about([*documents, *general]), *["What is this?", "What colour is it?"][place : place + 1]]
        questions += [
            Question(f"{MADE}/{place}/{text}", text, str(photo), digest_file(photo), "calibration", MADE, ())
            for text in texts
        ]
    return questions


def _about(documents: Sequence[Path]) -> Iterator[str]:
    """A question on a table row or a heading of the document that is quickest to read."""
    for path in sorted(documents, key=lambda path: (path.suffix.lower() == ".pdf", path.stat().st_size))[:1]:
        blocks = read_document(path).blocks
        topics = [block.cells[0][1] for block in blocks if block.cells] or blocks[-1].headings[-1:] or ["purpose"]
        yield clean_question(f"What is its {' '.join(topics[0].lower().split()[:TOPIC_WORDS])[:200]}?")
