"""Scores another model as the writing reader, beside the default one, with the right item given.

    python benchmarks/other_reader.py RULE.py MODEL FOLDER... [--questions N]

The questions are those with the lowest digests. Both readers get the default weights, which were fitted on the default.
"""

import argparse
import runpy
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from catalogue_fit import interval, is_scored, open_catalogue, read_rows

from mavex.api.limits import clean_question
from mavex.core.digests import digest
from mavex.core.photos import Photo
from mavex.method.config import Config
from mavex.method.defaults import default_weights
from mavex.method.reading.decision import decide_reading
from mavex.method.reading.signals import WRITER
from mavex.models.settings import ModelNames
from mavex.storage.home import Home


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rule")
    parser.add_argument("model")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--questions", type=int)
    options, home = parser.parse_args(), Home.from_environment()
    right = runpy.run_path(options.rule)["right"]
    for folder in options.folders:
        rows = [row for row in read_rows(folder) if row["answers"] and is_scored(row)]
        rows = sorted(rows, key=lambda row: digest(row["id"]))[: options.questions]
        for names in (ModelNames(), ModelNames(writing_reader=options.model)):
            (_, recogniser, reader), scores, seconds = (
                open_catalogue(home, folder, Config(names)),
                defaultdict(list),
                [],
            )
            for row in rows:
                photo, question = (
                    Photo((folder / "labelled" / row["image"]).read_bytes()),
                    clean_question(row["question"]),
                )
                recognition, start = recogniser.recognise(photo, question, row["item"]), time.perf_counter()
                reading = reader.read(question, recognition)
                seconds.append(time.perf_counter() - start)
                answer = decide_reading(reading, recognition, default_weights().reading, "")
                scores["validated"].append(right(answer.answer, row))
                scores["alone"].append(right(reading.answers[reading.signals[WRITER].argmax()].text, row))
            figures = "; ".join(f"{name} {interval(rows, earned)}" for name, earned in scores.items())
            print(
                f"{folder.name}, {len(rows)}, {names.writing_reader}: {figures}; {np.median(seconds):.1f} s", flush=True
            )


if __name__ == "__main__":
    main()
