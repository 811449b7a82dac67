"""What callers get back. As JSON, an `Answer` is the `DETAILS` tensor."""

from typing import Literal

from msgspec import Struct

type Doubt = Literal["unknown_item", "not_in_documents", "unsure"]
DOUBTS: dict[Doubt, str] = {
    "unknown_item": "the item was not recognised",
    "not_in_documents": "the documents do not seem to say",
    "unsure": "the evidence is not clear enough",
}


class Evidence(Struct, frozen=True):
    """A passage, region or pool image that the validator read. `score` is its retrieval score."""

    source: str
    text: str
    reference: str
    score: float


class ScoredCandidate(Struct, frozen=True):
    """`support` says how far its evidence bears it out, from 0 to 1. `probability` is its share among the candidates.

    `origin` says who proposed it: a model that saw the `photo`, one that read the `documents`, or the `caller`.
    """

    answer: str
    generator_score: float
    support: float
    probability: float
    evidence: tuple[Evidence, ...]
    origin: str = "photo"


class Item(Struct, frozen=True):
    """An item of the catalogue. `confidence` is the chance that the photo shows it.

    `region` is where it was found, as a media fragment such as `#xywh=percent:40,16,30,66`, if that is known.
    """

    name: str
    confidence: float
    region: str = ""


class Answer(Struct, frozen=True):
    """`confidence` estimates the answer's accuracy. `question_evidence` was read for all candidates alike.

    `absent_sources` are those that the release has no knowledge of, and so gave no evidence. `doubt` says why an
    answer is not `confident`. `items` are the likeliest items, and `item` is the first unless none was recognised.
    """

    answer: str
    confidence: float
    confident: bool
    release: str
    candidates: tuple[ScoredCandidate, ...]
    question_evidence: tuple[Evidence, ...]
    absent_sources: tuple[str, ...] = ()
    doubt: Doubt | None = None
    item: Item | None = None
    items: tuple[Item, ...] = ()


class Illustrated(Struct, frozen=True):
    """An answer with JPEG files: `photos` of its items by name, and the PDF `pages` that it cites by reference."""

    answer: Answer
    photos: dict[str, bytes]
    pages: dict[str, bytes]
