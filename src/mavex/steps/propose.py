"""Generates the candidates that a shard's questions still lack."""

from collections.abc import Sequence
from pathlib import Path

from mavex import progress
from mavex.candidates.proposer import Proposer
from mavex.errors import MavexError
from mavex.home import Home
from mavex.inference.engine import Engine, choose_engine
from mavex.inference.pretrained import Models
from mavex.limits import clean_question
from mavex.photos import Photo
from mavex.recipe import Recipe
from mavex.records import Question
from mavex.shelf import Shelf


def propose_shard(home: Home, recipe: Recipe, questions: Sequence[Question], label: str, threads: int | None) -> int:
    """Returns how many questions went through the generators."""
    shelf = Shelf(home.features, "proposal")
    pending = shelf.missing({recipe.proposal_key(question): question for question in questions})
    if not pending:
        return 0
    proposer = Proposer(engine_for(home, recipe, threads), Models(home, recipe.models), recipe.config.candidates)
    return shelf.save(
        (key, proposer.propose(read_photo(question), clean_question(question.text), origin=question.origin))
        for key, question in progress.track(f"Candidates{label}", pending.items())
    )


def engine_for(home: Home, recipe: Recipe, threads: int | None) -> Engine:
    engine = choose_engine(home, recipe.config.inference, threads)
    if engine.precision != recipe.precision:
        raise MavexError(
            f"this task would compute in {engine.precision}, but the run began in {recipe.precision}; "
            "run all tasks on like hardware, or set inference.engine and inference.precision"
        )
    return engine


def read_photo(question: Question) -> Photo:
    photo = Photo(Path(question.photo).read_bytes())
    if photo.digest != question.photo_digest:
        raise MavexError(f"{question.photo} changed during the run; run again")
    return photo
