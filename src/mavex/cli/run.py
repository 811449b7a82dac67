from argparse import Namespace

from mavex.cli.bars import showing_progress
from mavex.cli.printing import report_lines, show
from mavex.method.config import load_config
from mavex.pipelines.local import run_pipeline
from mavex.storage.home import Home


def main(options: Namespace) -> None:
    config = load_config(options.config, options.preset)
    with showing_progress():
        outcome = run_pipeline(Home.from_environment(), options.data, config, options.limit)
    figures = [
        *(report_lines(outcome.report) if outcome.report else ()),
        *(outcome.reading.lines() if outcome.reading else ()),
    ]
    show(outcome, [*figures * outcome.new, *outcome.lines()], options.json)
