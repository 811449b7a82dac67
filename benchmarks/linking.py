"""Scores the answers that are read from linked articles, paired with the generators', on the calibration split.

    python benchmarks/linking.py FOLDER [--facts RULE.py CATALOGUE]

It needs no release. Every `confident` reading is taken to replace the generators' first candidate, and the other
questions keep their answer. It leaves out the validator, to which a link also gives other evidence.
`--facts` also asks a catalogue's labelled questions, with FOLDER's Wikipedia in place of that catalogue.
"""

import argparse
import runpy
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from catalogue_fit import is_scored, read_rows
from msgspec.structs import replace
from timing import row

from mavex.api.limits import clean_question
from mavex.core.records import in_split
from mavex.data.validation import read_questions
from mavex.evaluation.metric import interval, soft_score
from mavex.method.config import Config
from mavex.method.defaults import default_weights
from mavex.method.inquiry import Inquiry
from mavex.method.reading.decision import decide_reading
from mavex.method.recipe import Parts
from mavex.method.stages import Resources, run_stages, stages_before
from mavex.storage.home import Home
from mavex.training.prepare import fetch_models, index_knowledge


def compare(recipe, run_of, asked):
    """`asked` has each question's text, its photo, and what scores an answer to it."""
    *linking, proposing = stages_before("knowledge")
    times, gains, linked, read, replaced = [], [], 0, 0, 0
    for text, photo, score in asked:
        inquiry, start = Inquiry(text, photo.read_bytes()), time.perf_counter()
        (inquiry,) = run_stages(recipe, [inquiry], run_of, linking)
        times.append(time.perf_counter() - start)
        gains.append(0.0)
        linked += bool(inquiry.subject)
        if inquiry.reading and inquiry.reading.answers:
            answer = decide_reading(inquiry.reading, inquiry.recognition, default_weights().reading, "")
            read, replaced = read + 1, replaced + answer.confident
            if answer.confident:
                seen = run_stages(recipe, [inquiry], run_of, [proposing])[0].proposal.candidates[0].text
                gains[-1] = score(answer.answer) - score(seen)
                row(f"{text} ({inquiry.subject})", f"{answer.answer}, for {seen}: {gains[-1]:+.1f}")
    row(f"Of {len(gains)} questions: linked, read, and replaced", f"{linked}, {read}, {replaced}")
    row("The change in accuracy", "{:+.1f} ({:+.1f} to {:+.1f})".format(*100 * np.r_[np.mean(gains), interval(gains)]))
    row("Seconds that linking and reading take: median, mean", f"{np.median(times):.2f}, {np.mean(times):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--facts", nargs=2, type=Path, metavar=("RULE", "CATALOGUE"))
    options, home = parser.parse_args(), Home.from_environment()
    data = options.folder.resolve()
    recipe = index_knowledge(home, fetch_models(home, Config(), Parts(validator=False, linking=True)), data)
    recipe = replace(recipe, parts=Parts(linking=True))  # so that articles are read as they are beside a validator
    resources = Resources(home, recipe, None)
    run_of, held_out = cache(lambda stage: stage.load(resources)), in_split(read_questions(home, data), "calibration")
    compare(recipe, run_of, [(one.text, Path(one.photo), partial(soft_score, question=one)) for one in held_out])
    if options.facts:
        right, folder = runpy.run_path(options.facts[0])["right"], options.facts[1]
        asked = [
            (clean_question(one["question"]), folder / "labelled" / one["image"], partial(right, row=one))
            for one in read_rows(folder)
            if one["answers"] and is_scored(one)
        ]
        compare(recipe, run_of, asked)


if __name__ == "__main__":
    main()
