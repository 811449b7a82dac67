"""Labelled questions as the validator reads them."""

from collections.abc import Sequence

from msgspec import structs

from mavex.feature_repo.offline import read_cases
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.knowledge.snapshot import open_solved
from mavex.recipe import Recipe
from mavex.records import Case, Question
from mavex.steps.features import propose, retrieve, shard_of


def load_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> list[Case]:
    """Their stored features, and their solved examples. Those take a millisecond, so they are not stored."""
    cases, solved = read_cases(home, recipe, questions), open_solved(home, recipe.snapshot)
    return solved.consult(cases, [question.image_id for question in questions]) if solved else cases


def compute_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> list[Case]:
    """At this machine's precision. Features that the store lacks are computed first."""
    recipe, by_photo = at_local_precision(home, recipe), shard_of(questions, 0, 1)
    propose(home, recipe, by_photo)
    retrieve(home, recipe, by_photo)
    return load_cases(home, recipe, questions)


def at_local_precision(home: Home, recipe: Recipe) -> Recipe:
    return structs.replace(recipe, precision=choose_engine(home, recipe.config.inference).precision)
