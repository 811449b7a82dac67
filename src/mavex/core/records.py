"""What a question becomes on its way to an answer: a `Recognition` and a `Reading`, or a `Proposal` and `Knowledge`."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from mavex.api.answers import Evidence, Item
from mavex.core.digests import digest

type Array = np.ndarray[Any, Any]
type Split = Literal["train", "calibration", "test"]
SPLITS: tuple[Split, ...] = ("train", "calibration", "test")
WIKIPEDIA = "wikipedia"
TEXT_SOURCES = (WIKIPEDIA, "conceptnet")
IMAGES = "images"
SOURCES = (*TEXT_SOURCES, IMAGES)
# The validator reads these with the weights of Wikipedia.
DOCUMENTS = "documents"
# The index of the items and of all the team's documents, which the readers read.
CATALOGUE = "catalogue"
# The index of the items' names and photos. It stands apart, so that an edit of a document leaves it as it is.
GALLERY = "gallery"
# The index of the Wikipedia articles that a photo can be linked to.
ARTICLES = "articles"
# The data set of questions that were made from the catalogue, for the serving gate. They have no labels.
MADE = "made"
# This source reaches the decision through a few plain features, not through the knowledge embedding.
SOLVED, SOLVED_FEATURES = "solved", 3


class Question(Struct, frozen=True):
    """A labelled question. `dataset` names the published split, such as `okvqa/train`.

    With no `answers`, the documents do not answer it. `item` is what the photo shows, where the labels say.
    """

    id: str
    text: str
    photo: str
    photo_digest: str
    split: Split
    dataset: str
    answers: tuple[str, ...]
    raw_answers: tuple[str, ...] = ()
    difficult: bool = False
    image_id: int | None = None
    category: str = ""
    photo_group: str = ""
    item: str = ""
    must_pass: bool = False

    @property
    def given_item(self) -> str:
        """A made question may name its item, as a caller can. A label's item is never given away."""
        return self.item if self.dataset == MADE else ""


def digest_questions(questions: Sequence[Question]) -> str:
    """Of their words, labels and photos, wherever those lie."""
    return digest([(one.id, one.text, one.photo_digest, one.answers, one.raw_answers) for one in questions])


def in_split(questions: Sequence[Question], split: Split) -> list[Question]:
    return [question for question in questions if question.split == split]


def labelled(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.dataset != MADE]


def region_fragment(box: tuple[float, float, float, float]) -> str:
    """A box of the question's photo as a media fragment, without its `#`."""
    left, top, right, bottom = (round(100 * edge) for edge in box)
    return f"xywh=percent:{left},{top},{right - left},{bottom - top}"


class Printed(Struct, frozen=True):
    """A line of text in the photo. `box` is left, top, right, bottom, as shares of the photo."""

    text: str
    box: tuple[float, float, float, float]


class Recognition(Struct, frozen=True):
    """`items` are the likeliest, and `item` is the first if it is likely enough. `printed` is there if asked for.

    If it is `linked`, the items are Wikipedia's articles.
    """

    item: Item | None
    items: tuple[Item, ...]
    printed: tuple[Printed, ...]
    linked: bool = False


class ReadAnswer(Struct, frozen=True):
    """It is `about_item` unless it comes from a general document, or from text in the photo."""

    text: str
    origin: str
    log_likelihood: float
    evidence: tuple[Evidence, ...]
    about_item: bool


class Reading(Struct, frozen=True):
    """What the readers made of the `passages`. Each of the `signals` has a value for each of the `answers`."""

    answers: tuple[ReadAnswer, ...]
    signals: dict[str, Array]
    passages: tuple[Evidence, ...]


class Candidate(Struct, frozen=True):
    """`origin` is `photo`, `documents` or `caller`. `passage` is where a generator read it."""

    text: str
    log_likelihoods: dict[str, float]
    origin: str = "photo"
    passage: Evidence | None = None

    @property
    def generator_score(self) -> float:
        return sum(self.log_likelihoods.values()) / len(self.log_likelihoods)


class Backbone(Struct, frozen=True):
    """The paper's U: `tokens` [token, 768], whose first row is z, and their character `offsets` [token, 2]."""

    tokens: Array
    offsets: Array


class Proposal(Struct, frozen=True):
    """Stage 1's result: the candidates, best first. `backbone_name` is the generator that gave the `backbone`."""

    question: str
    candidates: tuple[Candidate, ...]
    backbone: Backbone
    backbone_name: str = "blip"


class LinkedObject(Struct, frozen=True):
    """A region that a phrase refers to. `box` is left, top, right, bottom, as shares of the photo."""

    name: str
    attribute: str | None
    box: tuple[float, float, float, float]
    score: float


class Finding(Struct, frozen=True):
    """One source's knowledge for one phrase: `features` [slot, feature], and the `evidence` they encode.

    A slot is a query's mean sentence vector, a region or a pool image. A source that found nothing has no slots.
    """

    features: Array
    evidence: tuple[Evidence, ...]


class PhraseKnowledge(Struct, frozen=True):
    span: tuple[int, int]
    queries: tuple[str, ...]
    objects: tuple[LinkedObject, ...]
    findings: dict[str, Finding]


class CandidateKnowledge(Struct, frozen=True):
    statement: str
    statement_vector: Array
    word_vector: Array
    queries: tuple[str, ...]
    findings: dict[str, Finding]


class Knowledge(Struct, frozen=True):
    """Stage 2's result. The first phrase is the target; `candidates` follow the proposal's order."""

    phrases: tuple[PhraseKnowledge, ...]
    candidates: tuple[CandidateKnowledge, ...]
    question_vector: Array


class Case(Struct, frozen=True):
    """All that the validator reads about one question."""

    proposal: Proposal
    knowledge: Knowledge
