"""The way from a question to its answer. The order of the stages is written here, and nowhere else.

The pipeline runs one stage over many questions and stores its results. Triton runs each `member` in a process of its
own. Both call `run_stages`. A stage imports its libraries when it is loaded, so that each process has only its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from mavex.api.answers import Answer
from mavex.api.errors import InvalidInputError
from mavex.core.photos import Photo
from mavex.core.records import ARTICLES, CATALOGUE, GALLERY, Question
from mavex.method.inquiry import Inquiry
from mavex.method.knowledge.source import index_folder
from mavex.method.recipe import Recipe
from mavex.models.engine import Engine, choose_engine
from mavex.models.pretrained import Models
from mavex.storage.home import Home

if TYPE_CHECKING:
    from mavex.method.catalogue.index import CatalogueIndex
    from mavex.method.recognition.articles import Articles
    from mavex.method.retrieval.search import HitCache


# Gives one result for each inquiry.
type Run = Callable[[Sequence[Inquiry]], Sequence[object]]


@dataclass(frozen=True)
class Resources:
    """What stages are loaded from. The hit cache and a release's answerer belong to higher layers, which open them."""

    home: Home
    recipe: Recipe
    open_hits: Callable[[], HitCache]
    open_answerer: Callable[[], Callable[[Sequence[Inquiry]], list[Answer]]] | None = None
    workers: int = 1

    @cached_property
    def engine(self) -> Engine:
        return choose_engine(self.home, self.recipe.config.inference, self.workers)

    @property
    def models(self) -> Models:
        return Models(self.home, self.recipe.models)

    def folder(self, index: str) -> Path | None:
        snapshot = self.recipe.snapshot
        return index_folder(self.home, snapshot, index) if index in snapshot else None

    @cached_property
    def catalogue(self) -> CatalogueIndex | None:
        from mavex.method.catalogue.index import CatalogueIndex

        folder = self.folder(CATALOGUE)
        return CatalogueIndex(folder, self.folder(GALLERY), self.engine, self.models) if folder else None

    @cached_property
    def articles(self) -> Articles | None:
        from mavex.method.recognition.articles import Articles

        return Articles(folder) if (folder := self.folder(ARTICLES)) else None


@dataclass(frozen=True)
class Stage:
    """`result` is the field that it fills. A stage with a `key` may read the photo, and is slow enough to be stored.

    It is loaded only if the release has its `part`, and runs only on the inquiries for which it is `needed`.
    """

    name: str
    member: str
    result: str
    load: Callable[[Resources], Run]
    key: Callable[[Recipe, Question], str] | None = None
    part: str = ""
    needed: Callable[[Recipe, Inquiry], object] = lambda *_: True

    def is_in(self, recipe: Recipe) -> bool:
        return not self.part or getattr(recipe.parts, self.part)


def _recognise(resources: Resources) -> Run:
    from mavex.method.recognition.articles import ArticleLinker
    from mavex.method.recognition.recogniser import Recogniser

    if resources.recipe.parts.linking and resources.articles:
        linker = ArticleLinker(resources.engine, resources.models, resources.articles)
        return lambda batch: [linker.link(Photo(one.photo), one.question, one.item) for one in batch]
    assert resources.catalogue
    recogniser = Recogniser(resources.engine, resources.models, resources.catalogue)
    return lambda batch: [recogniser.recognise(Photo(one.photo), one.question, one.item) for one in batch]


def _read(resources: Resources) -> Run:
    from mavex.method.reading.reader import WORTH_READING, Reader

    parts, searches = resources.recipe.parts, [one.search for one in (resources.catalogue, resources.articles) if one]
    reader = Reader(resources.engine, resources.models, searches, resources.recipe.config)
    # Most open questions are not answered by an article, and the generators will answer them anyway.
    least = -inf if parts.documents else WORTH_READING
    return lambda batch: [
        reader.read(one.question, one.recognition, one.given, least) for one in batch if one.recognition
    ]


def _is_open(recipe: Recipe, inquiry: Inquiry) -> bool:
    """The validator learns from every labelled question, even from one that the documents settle."""
    return not inquiry.is_settled(recipe.parts.validator) or (recipe.parts.validator and bool(inquiry.dataset))


def _propose(resources: Resources) -> Run:
    from mavex.method.candidates.proposer import Proposer

    proposer = Proposer(
        resources.engine, resources.models, resources.recipe.config.candidates, resources.recipe.config.endpoints
    )
    return lambda batch: [proposer.propose(Photo(one.photo), one.question, one.given, one.dataset) for one in batch]


def _retrieve(resources: Resources) -> Run:
    from mavex.method.retrieval.retriever import Retriever

    snapshot, settings = resources.recipe.snapshot, resources.recipe.config.retrieval
    retriever = Retriever(resources.engine, resources.models, snapshot, resources.open_hits(), settings)
    return lambda batch: [
        retriever.retrieve(Photo(one.photo), one.proposal, one.subject) for one in batch if one.proposal
    ]


def _consult(resources: Resources) -> Run:
    from mavex.method.knowledge.solved import open_solved

    if not (solved := open_solved(resources.home, resources.recipe.snapshot)):
        return lambda batch: [one.knowledge for one in batch]
    return lambda batch: [
        case.knowledge for case in solved.consult([one.case for one in batch], [one.image_id for one in batch])
    ]


def _validate(resources: Resources) -> Run:
    assert resources.open_answerer
    return resources.open_answerer()


STAGES = (
    Stage("Recognition", "read", "recognition", _recognise, Recipe.recognition_key, "reading"),
    Stage("Reading", "read", "reading", _read, Recipe.reading_key, "reading", lambda _, one: one.asks_the_documents),
    Stage("Candidates", "propose", "proposal", _propose, Recipe.proposal_key, "", _is_open),
    Stage("Retrieval", "retrieve", "knowledge", _retrieve, Recipe.knowledge_key, "validator", _is_open),
    Stage("Solved examples", "retrieve", "knowledge", _consult, None, "validator", _is_open),
    Stage("Validation", "validate", "answer", _validate),
)
STORED_STAGES = tuple(stage for stage in STAGES if stage.key)


def stages_before(result: str) -> tuple[Stage, ...]:
    """Those that come before the first one that fills this field."""
    return STAGES[: [stage.result for stage in STAGES].index(result)]


def run_stages(
    recipe: Recipe, batch: Sequence[Inquiry], run_of: Callable[[Stage], Run], stages: Sequence[Stage] = STAGES
) -> list[Inquiry]:
    batch = list(batch)
    if not (recipe.parts.recognition or recipe.parts.linking) and any(one.item for one in batch):
        raise InvalidInputError("this release has no catalogue, so it takes no ITEM")
    for stage in stages:
        if places := [at for at, one in enumerate(batch) if stage.is_in(recipe) and stage.needed(recipe, one)]:
            for at, result in zip(places, run_of(stage)([batch[at] for at in places]), strict=True):
                batch[at] = structs.replace(batch[at], **{stage.result: result})
    return batch
