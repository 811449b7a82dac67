from argparse import Namespace
from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.cli.bars import showing_progress
from mavex.cli.printing import report_lines, show
from mavex.core.records import digest_questions
from mavex.data.location import data_folder
from mavex.data.validation import read_questions
from mavex.evaluation.report_page import render_page
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.release.manifest import read_release
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.training.ablations import run_ablations
from mavex.training.evaluate import report_on
from mavex.training.fit import FITTED


def main(options: Namespace) -> None:
    home = Home.from_environment()
    registry = Registry(home)
    version = str(registry.resolve(options.version).version)
    folder = fetch_release(home, registry, version)
    recipe = read_release(folder).recipe
    if options.ablations and (options.split == "all" or not recipe.parts.validator):
        raise MavexError("--ablations needs a release with a trained validator, and the test or calibration split")
    with showing_progress():
        data = data_folder(home, options.data)
        needed = {options.split, *(FITTED if options.ablations else ())} - {"all"} if recipe.parts.validator else set()
        questions = read_questions(home, data, sorted(needed), options.limit)
        scored = [question for question in questions if options.split in ("all", question.split)]
        if recipe.parts.validator and not scored:
            raise MavexError(f"{data} has no questions")
        reports, changes = report_on(home, folder, options.split, scored)
        if (report := reports.report) and options.ablations:
            ablations = run_ablations(home, recipe, data, questions, options.split)
            report = msgspec.structs.replace(report, ablations=ablations)
    lines, stem = [f"Release {version}"], f"release-{version}-{options.split}-{digest_questions(scored)[:8]}"
    if report:
        path = _write(home.reports / f"{stem}.json", report)
        write_file(page := path.with_suffix(".html"), render_page(version, report, changes).encode())
        registry.add_report(version, report, page)
        lines += [*report_lines(report), f"Report: {page}", f"As JSON: {path}"]
    if reading := reports.reading:
        registry.add_report(version, reading, path := _write(home.reports / f"{stem}-reading.json", reading))
        lines += [*reading.lines(), f"As JSON: {path}"]
    show(
        (msgspec.structs.asdict(report) if report else {}) | ({"reading": reading} if reading else {}),
        lines,
        options.json,
    )


def _write(path: Path, report: object) -> Path:
    write_file(path, msgspec.json.format(msgspec.json.encode(report)))
    return path
