"""Scores a release."""

from collections.abc import Sequence
from pathlib import Path

from mavex.core.records import Question
from mavex.evaluation.report import Change, Report, build_report
from mavex.release.answerer import Answerer
from mavex.storage.home import Home
from mavex.training.features import at_local_precision, compute_cases


def evaluate_release(home: Home, folder: Path, questions: Sequence[Question]) -> tuple[Report, list[Change]]:
    answerer = Answerer(folder, "")
    recipe = at_local_precision(home, answerer.release.recipe)
    cases = compute_cases(home, recipe, questions)
    return build_report(questions, cases, answerer.signals(cases), answerer.release.calibration, recipe)
