"""Checks that the served champion gives its offline answers, on calibration questions.

"The same" means that the top answer agrees on at least 95% of questions, and that confidence differs by at most 0.02
on average.

    python benchmarks/agreement.py --data DIR
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from subject import Subject

from mavex import Client
from mavex.core.records import in_split
from mavex.release.answerer import Answerer
from mavex.supervisor.ports import Ports
from mavex.supervisor.process import running_server
from mavex.training.features import load_inquiries

QUESTIONS = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    subject = Subject(parser.parse_args().data)
    home, version = subject.home, subject.version
    answerer, questions = Answerer(subject.folder, version), in_split(subject.questions, "calibration")[:QUESTIONS]
    offline = answerer.answer(load_inquiries(home, answerer.release.recipe, questions))
    with running_server(home, subject.release, Ports()) as server, Client(server.url, tls=False) as client:
        served = [client.ask(question.photo, question.text) for question in questions]
    same = [one.answer == other.answer for one, other in zip(served, offline, strict=True)]
    gaps = [abs(one.confidence - other.confidence) for one, other in zip(served, offline, strict=True)]
    print(
        f"{sum(same)} of {len(same)} answers agree; confidence differs by {np.mean(gaps):.5f}, at most {max(gaps):.5f}"
    )
    sys.exit(int(np.mean(same) < 0.95 or np.mean(gaps) > 0.02))


if __name__ == "__main__":
    main()
