"""The way from a question to its answer. The order of the stages is written here, and nowhere else.

The pipeline runs one stage over many questions and stores its results. Triton runs each `member` in a process of its
own. Both call `run_stages`. A stage imports its libraries when it is loaded, so that each process has only its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct, structs

from mavex.api.answers import Answer
from mavex.core.photos import Photo
from mavex.core.records import Case, Knowledge, Proposal, Question
from mavex.method.recipe import Recipe
from mavex.models.engine import Engine, choose_engine
from mavex.models.pretrained import Models
from mavex.storage.home import Home

if TYPE_CHECKING:
    from mavex.method.retrieval.search import HitCache


class Inquiry(Struct, frozen=True):
    """A question on its way. Each stage fills in one field.

    Only a labelled question has a `dataset` and an `image_id`, which keep it from what knows its label.
    """

    question: str
    photo: bytes = b""
    given: tuple[str, ...] = ()
    dataset: str = ""
    image_id: int | None = None
    proposal: Proposal | None = None
    knowledge: Knowledge | None = None
    answer: Answer | None = None

    @property
    def case(self) -> Case:
        assert self.proposal and self.knowledge
        return Case(self.proposal, self.knowledge)


# Gives one result for each inquiry.
Run: TypeAlias = Callable[[Sequence[Inquiry]], Sequence[object]]


@dataclass(frozen=True)
class Resources:
    """What stages are loaded from. The hit cache and a release's answerer belong to higher layers, which open them."""

    home: Home
    recipe: Recipe
    open_hits: Callable[[], "HitCache"]
    open_answerer: Callable[[], Callable[[Sequence[Case]], list[Answer]]] | None = None
    workers: int = 1

    @cached_property
    def engine(self) -> Engine:
        return choose_engine(self.home, self.recipe.config.inference, self.workers)

    @property
    def models(self) -> Models:
        return Models(self.home, self.recipe.models)


@dataclass(frozen=True)
class Stage:
    """`result` is the field that it fills. A stage with a `key` reads the photo, and is slow enough to be stored."""

    name: str
    member: str
    result: str
    load: Callable[[Resources], Run]
    key: Callable[[Recipe, Question], str] | None = None


def _propose(resources: Resources) -> Run:
    from mavex.method.candidates.proposer import Proposer

    proposer = Proposer(resources.engine, resources.models, resources.recipe.config.candidates)
    return lambda batch: [proposer.propose(Photo(one.photo), one.question, one.given, one.dataset) for one in batch]


def _retrieve(resources: Resources) -> Run:
    from mavex.method.retrieval.retriever import Retriever

    snapshot, settings = resources.recipe.snapshot, resources.recipe.config.retrieval
    retriever = Retriever(resources.engine, resources.models, snapshot, resources.open_hits(), settings)
    return lambda batch: [retriever.retrieve(Photo(one.photo), one.proposal) for one in batch if one.proposal]


def _consult(resources: Resources) -> Run:
    from mavex.method.knowledge.solved import open_solved

    if not (solved := open_solved(resources.home, resources.recipe.snapshot)):
        return lambda batch: [one.knowledge for one in batch]
    return lambda batch: [
        case.knowledge for case in solved.consult([one.case for one in batch], [one.image_id for one in batch])
    ]


def _validate(resources: Resources) -> Run:
    assert resources.open_answerer
    answer = resources.open_answerer()
    return lambda batch: answer([one.case for one in batch])


STAGES = (
    Stage("Candidates", "propose", "proposal", _propose, Recipe.proposal_key),
    Stage("Retrieval", "retrieve", "knowledge", _retrieve, Recipe.knowledge_key),
    Stage("Solved examples", "retrieve", "knowledge", _consult),
    Stage("Validation", "validate", "answer", _validate),
)
STORED_STAGES = tuple(stage for stage in STAGES if stage.key)


def stages_before(result: str) -> tuple[Stage, ...]:
    """Those that come before the first one that fills this field."""
    return STAGES[: [stage.result for stage in STAGES].index(result)]


def run_stages(
    batch: Sequence[Inquiry], run_of: Callable[[Stage], Run], stages: Sequence[Stage] = STAGES
) -> list[Inquiry]:
    for stage in stages:
        results = run_of(stage)(batch)
        batch = [structs.replace(one, **{stage.result: result}) for one, result in zip(batch, results, strict=True)]
    return list(batch)
