"""Scores a release."""

from collections.abc import Sequence
from pathlib import Path

from mavex.home import Home
from mavex.records import Question
from mavex.report import Change, Report, build_report
from mavex.steps.cases import at_local_precision, compute_cases
from mavex.validator.answerer import Answerer


def evaluate_release(home: Home, folder: Path, questions: Sequence[Question]) -> tuple[Report, list[Change]]:
    answerer = Answerer(folder, "")
    recipe = at_local_precision(home, answerer.release.recipe)
    cases = compute_cases(home, recipe, questions)
    return build_report(questions, cases, answerer.signals(cases), answerer.release.calibration, recipe)
