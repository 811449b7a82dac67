from argparse import Namespace

import msgspec

from mavex.cli.bars import showing_progress
from mavex.cli.printing import report_lines, show
from mavex.core.records import in_split
from mavex.data.location import data_folder
from mavex.data.validation import read_questions
from mavex.evaluation.report_page import render_page
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.registry import Registry
from mavex.release.manifest import read_release
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.training.ablations import run_ablations
from mavex.training.evaluate import evaluate_release
from mavex.training.fit import FITTED


def main(options: Namespace) -> None:
    home = Home.from_environment()
    registry = Registry(home)
    version = str(registry.resolve(options.version).version)
    folder = fetch_release(home, registry, version)
    with showing_progress():
        data = data_folder(home, options.data)
        needed = {options.split, *(FITTED if options.ablations else ())}
        questions = read_questions(home, data, sorted(needed), options.limit)
        report, changes = evaluate_release(home, folder, in_split(questions, options.split))
        if options.ablations:
            ablations = run_ablations(home, read_release(folder).recipe, data, questions, options.split)
            report = msgspec.structs.replace(report, ablations=ablations)
    path = home.reports / f"release-{version}-{report.split}-{report.data[:8]}.json"
    write_file(path, msgspec.json.format(msgspec.json.encode(report)))
    write_file(page := path.with_suffix(".html"), render_page(version, report, changes).encode())
    registry.add_report(version, report, page)
    show(report, [f"Release {version}", *report_lines(report), f"Report: {page}", f"As JSON: {path}"], options.json)
