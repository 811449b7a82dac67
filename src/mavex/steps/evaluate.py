"""Scores a release."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from mavex.feature_repo.offline import read_cases
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.recipe import Recipe
from mavex.records import Case, Question
from mavex.report import Report, build_report
from mavex.steps.features import propose, retrieve, shard_of
from mavex.validator.answerer import Answerer


def evaluate_release(home: Home, folder: Path, questions: Sequence[Question]) -> Report:
    answerer = Answerer(folder, "")
    recipe = at_local_precision(home, answerer.release.recipe)
    cases = compute_cases(home, recipe, questions)
    return build_report(questions, cases, answerer.signals(cases), answerer.release.calibration, recipe.precision)


def at_local_precision(home: Home, recipe: Recipe) -> Recipe:
    return structs.replace(recipe, precision=choose_engine(home, recipe.config.inference).precision)


def compute_cases(home: Home, recipe: Recipe, questions: Sequence[Question]) -> list[Case]:
    """Features that the store lacks are computed first."""
    by_photo = shard_of(questions, 0, 1)
    propose(home, recipe, by_photo)
    retrieve(home, recipe, by_photo)
    return read_cases(home, recipe, questions)
