"""Scores a release."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from mavex.feature_repo.offline import read_cases
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.records import Question
from mavex.report import Report, build_report
from mavex.steps.features import propose, retrieve
from mavex.validator.answerer import Answerer


def evaluate_release(home: Home, folder: Path, questions: Sequence[Question]) -> Report:
    """Features that the store lacks are computed, at this machine's precision."""
    answerer = Answerer(folder, "")
    recipe = answerer.release.recipe
    recipe = structs.replace(recipe, precision=choose_engine(home, recipe.config.inference).precision)
    propose(home, recipe, questions)
    retrieve(home, recipe, questions)
    cases = read_cases(home, recipe, questions)
    return build_report(questions, cases, answerer.signals(cases), answerer.release.calibration, recipe.precision)
