"""Computes the proposals and the knowledge that questions still lack, into Feast's offline store."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from mavex import progress
from mavex.candidates.proposer import Proposer
from mavex.errors import InvalidInputError, MavexError
from mavex.home import Home
from mavex.inference.engine import Engine, choose_engine
from mavex.inference.pretrained import Models
from mavex.photos import Photo
from mavex.recipe import Recipe
from mavex.records import Proposal, Question
from mavex.shelf import KNOWLEDGE, PROPOSAL, Shelf
from mavex.steps.photos import photo_of
from mavex.workers import map_on, worker_count

W = TypeVar("W")


def shard_of(questions: Sequence[Question], shard: int, shards: int) -> list[Question]:
    """By photo, so that a photo's questions share its encodings."""
    own = [question for question in questions if int(question.photo_digest, 16) % shards == shard]
    return sorted(own, key=lambda question: question.photo_digest)


def propose(home: Home, recipe: Recipe, questions: Sequence[Question], step: str = "Candidates") -> int:
    """Returns how many questions went through the generators."""
    shelf = Shelf(home.features, PROPOSAL, home.store)
    pending = shelf.missing({recipe.proposal_key(question): question for question in questions})
    if not pending:
        return 0
    engine, models = _engine(home, recipe), Models(home, recipe.models)
    proposers = [Proposer(engine, models, recipe.config.candidates) for _ in range(worker_count())]
    return _compute(
        home,
        shelf,
        step,
        pending,
        proposers,
        lambda worker, photo, asked: worker.propose(photo, asked.text, (), asked.origin),
    )


def retrieve(home: Home, recipe: Recipe, questions: Sequence[Question], step: str = "Retrieval") -> int:
    """Returns how many questions went through retrieval."""
    shelf = Shelf(home.features, KNOWLEDGE, home.store)
    pending = shelf.missing({recipe.knowledge_key(question): question for question in questions})
    if not pending:
        return 0
    # These take seconds to import, which a run with nothing new need not spend.
    from mavex.feature_repo.offline import read_records
    from mavex.feature_repo.online import OnlineHits
    from mavex.feature_repo.store import open_store
    from mavex.retrieval.retriever import Retriever

    keys = [recipe.proposal_key(question) for question in pending.values()]
    proposals = dict(zip(pending.values(), read_records(home, recipe, PROPOSAL, Proposal, keys), strict=True))
    engine, models = _engine(home, recipe), Models(home, recipe.models)
    stores = [OnlineHits(open_store(home, recipe), materialise=True) for _ in range(worker_count())]
    retrievers = [Retriever(engine, models, recipe.snapshot, store, recipe.config.retrieval) for store in stores]
    return _compute(
        home, shelf, step, pending, retrievers, lambda worker, photo, asked: worker.retrieve(photo, proposals[asked])
    )


def _compute(
    home: Home,
    shelf: Shelf,
    step: str,
    pending: Mapping[str, Question],
    workers: Sequence[W],
    compute: Callable[[W, Photo, Question], object],
) -> int:
    def work(worker: W, question: Question) -> object:
        photo = Photo(photo_of(home, question))
        try:
            return compute(worker, photo, question)
        except InvalidInputError as error:
            raise MavexError(f"question {question.id}: {error}") from None

    return shelf.save(zip(progress.track(step, pending), map_on(workers, work, pending.values()), strict=True))


def _engine(home: Home, recipe: Recipe) -> Engine:
    engine = choose_engine(home, recipe.config.inference, worker_count())
    if engine.precision != recipe.precision:
        raise MavexError(
            f"this task would compute in {engine.precision}, but the run began in {recipe.precision}; "
            "run all tasks on like hardware, or set inference.engine and inference.precision"
        )
    return engine
