"""Scores a release."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, structs

from mavex.core.records import CATALOGUE, Question
from mavex.evaluation.reading_report import ReadingReport, build_reading_report
from mavex.evaluation.report import Change, Report, build_report
from mavex.method.catalogue.listing import NO_LISTING, Listing, read_listing
from mavex.method.knowledge.source import index_folder
from mavex.method.recipe import Recipe
from mavex.release.answerer import Answerer
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.training.features import compute_features, inquire, load_cases


class Reports(Struct, frozen=True):
    """`report` is of the validator, and `reading` of a release that reads documents."""

    report: Report | None = None
    reading: ReadingReport | None = None


def report_on(home: Home, folder: Path, split: str, questions: Sequence[Question]) -> tuple[Reports, list[Change]]:
    recipe, report, changes, reading = read_release(folder).recipe, None, list[Change](), None
    if recipe.parts.validator:
        report, changes = evaluate_release(home, folder, questions)
        report = structs.replace(report, split=split)
    if listing := listing_of(home, recipe) or (recipe.parts.linking and not report and NO_LISTING):
        reading = build_reading_report(split, questions, inquire(home, folder, "", questions), listing)
    return Reports(report, reading), changes


def listing_of(home: Home, recipe: Recipe) -> Listing | None:
    return read_listing(index_folder(home, recipe.snapshot, CATALOGUE)) if recipe.parts.documents else None


def evaluate_release(home: Home, folder: Path, questions: Sequence[Question]) -> tuple[Report, list[Change]]:
    answerer = Answerer(folder, "")
    recipe = compute_features(home, answerer.release.recipe, questions)
    cases = load_cases(home, recipe, questions)
    return build_report(questions, cases, answerer.signals(cases), answerer.release.calibration, recipe)
