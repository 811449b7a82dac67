from argparse import Namespace

import msgspec

from mavex.atomic import write_file
from mavex.cli.bars import showing_progress
from mavex.cli.printing import report_lines, show
from mavex.data.ingest import cap, read_rows
from mavex.data.validation import validate
from mavex.home import Home
from mavex.records import in_split
from mavex.registry import Registry
from mavex.report_page import render_page
from mavex.server.deployment import RELEASE, deployment_folder
from mavex.steps.deploy import fetch_release
from mavex.steps.evaluate import evaluate_release


def main(options: Namespace) -> None:
    home = Home.from_environment()
    registry = Registry(home)
    version = str(registry.resolve(options.version).version)
    fetch_release(home, registry, version)
    with showing_progress():
        checked = validate(read_rows(options.data), home.reports / "data-docs", [options.split])
        questions = in_split(cap(checked, options.limit), options.split)
        report, changes = evaluate_release(home, deployment_folder(home, version) / RELEASE, questions)
    path = home.reports / f"release-{version}-{report.split}-{report.data[:8]}.json"
    write_file(path, msgspec.json.format(msgspec.json.encode(report)))
    write_file(page := path.with_suffix(".html"), render_page(version, report, changes).encode())
    registry.add_report(version, report, page)
    show(report, [f"Release {version}", *report_lines(report), f"Report: {page}", f"As JSON: {path}"], options.json)
