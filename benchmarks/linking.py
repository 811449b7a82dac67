"""Scores the answers that are read from linked articles, paired with the generators', on the calibration split.

    python benchmarks/linking.py FOLDER

It needs no release. Every `confident` reading is taken to replace the generators' first candidate, and the other
questions keep their answer. It leaves out the validator, to which a link also gives other evidence.
"""

import argparse
import time
from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from timing import row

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    data, home = parser.parse_args().folder.resolve(), Home.from_environment()
    recipe = index_knowledge(home, fetch_models(home, Config(), Parts(validator=False, linking=True)), data)
    recipe = replace(recipe, parts=Parts(linking=True))  # so that articles are read as they are beside a validator
    resources = Resources(home, recipe, None)
    run_of, (*linking, proposing) = cache(lambda stage: stage.load(resources)), stages_before("knowledge")
    inquiries, times, gains = [], [], []
    for question in in_split(read_questions(home, data), "calibration"):
        inquiry, start = Inquiry(question.text, Path(question.photo).read_bytes()), time.perf_counter()
        (inquiry,) = run_stages(recipe, [inquiry], run_of, linking)
        times.append(time.perf_counter() - start)
        inquiries.append(replace(inquiry, photo=b""))
        gains.append(0.0)
        if inquiry.reading and inquiry.reading.answers:
            read = decide_reading(inquiry.reading, inquiry.recognition, default_weights().reading, "")
            if read.confident:
                seen = run_stages(recipe, [inquiry], run_of, [proposing])[0].proposal.candidates[0].text
                gains[-1] = soft_score(read.answer, question) - soft_score(seen, question)
                row(f"{question.text} ({inquiry.subject})", f"{read.answer}, for {seen}: {gains[-1]:+.1f}")
    linked = sum(bool(one.subject) for one in inquiries)
    read = sum(bool(one.reading and one.reading.answers) for one in inquiries)
    row(f"Of {len(inquiries)} questions: linked, and read", f"{linked}, {read}")
    row("The change in accuracy", "{:+.1f} ({:+.1f} to {:+.1f})".format(*100 * np.r_[np.mean(gains), interval(gains)]))
    row("Seconds that linking and reading take: median, mean", f"{np.median(times):.2f}, {np.mean(times):.2f}")


if __name__ == "__main__":
    main()
