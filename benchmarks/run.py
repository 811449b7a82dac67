"""Runs the benchmarks, and prints their results as Markdown. See docs/results.md for what each one does."""

import argparse
from pathlib import Path

import answers
import front
import given
import growth
import pipeline
import precision
import ranking
import soak
from subject import Subject

PARTS = {
    "answers": answers.time_answers,
    "peers": answers.time_peers,
    "load": answers.time_load,
    "front": front.time_front,
    "soak": soak.soak,
    "ranking": ranking.time_ranking,
    "precision": precision.score_precision,
    "given": given.score_given,
    "growth": growth.time_growth,
    "pipeline": pipeline.time_pipeline,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data folder that the champion was trained on")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default all")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    subject = Subject(options.data.resolve())
    for part in options.parts or PARTS:
        print(f"\n| {part}: release {subject.version}, {subject.engine.precision} | Result |\n|---|---|")
        PARTS[part](subject)


if __name__ == "__main__":
    main()
