"""Times candidate generation on a GPU beside stock transformers, in one process and with no release.

python benchmarks/gpu.py --photos DIR --questions FILE [--tokens N]
"""

import argparse
from collections import defaultdict
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from plain import PlainGenerators
from timing import compare, row, seconds

from mavex.core.photos import Photo
from mavex.core.workers import map_on
from mavex.method.candidates.proposer import Proposer
from mavex.method.candidates.settings import CandidateSettings
from mavex.method.candidates.smolvlm import INSTRUCTION
from mavex.models.engine import choose_engine
from mavex.models.pretrained import Models, fetch
from mavex.models.settings import InferenceSettings, ModelNames
from mavex.storage.home import Home


def time_candidates(photos: list[Path], questions: list[str], tokens: int) -> None:
    home, names = Home.from_environment(), ModelNames()
    models = Models(home, {role: fetch(home, role, getattr(names, role)) for role in ("blip", "smolvlm")})
    engine, settings = choose_engine(home, InferenceSettings()), CandidateSettings(max_tokens=tokens)
    proposer = Proposer(engine, models, settings)
    # Stock counts an answer's ending as a token.
    stock, halved = (
        PlainGenerators(models.folder("blip"), models.folder("smolvlm"), INSTRUCTION, "cuda", tokens + 1)
        for _ in range(2)
    )
    halved.blip.bfloat16()
    halved.smolvlm.bfloat16()
    sides = {
        "mavex": lambda photo, question: proposer.propose(Photo(photo.read_bytes()), question),
        "stock in float32": stock.propose,
        "stock in bfloat16": halved.propose,
    }
    times = defaultdict(list)
    for photo, question in zip(cycle(photos), questions):
        for name, propose in sides.items():
            times[name].append(seconds(propose, photo, question))
    ours = times.pop("mavex")
    for name, theirs in times.items():
        compare(f"Candidates on {torch.cuda.get_device_name()}, against {name}", ours, theirs)
    row(
        "The first question, and the 95th percentile of the rest",
        f"{ours[0]:.2f} s; {np.quantile(ours[1:], 0.95):.3f} s",
    )
    asked = list(zip(cycle(photos), questions * 2))
    for callers in (1, 1, 8, 32):  # the first round records the graphs
        workers = [Proposer(engine, models, settings) for _ in range(callers)]
        done = map_on(workers, lambda worker, one: worker.propose(Photo(one[0].read_bytes()), one[1]), asked)
        row(f"Questions a second, on {callers} of a member's workers", f"{len(asked) / seconds(list, done):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=Path, required=True, help="a folder of more photos than are remembered")
    parser.add_argument("--questions", type=Path, required=True, help="a text file with a question on each line")
    parser.add_argument("--tokens", type=int, default=10, help="an answer's greatest length")
    options = parser.parse_args()
    time_candidates(sorted(options.photos.iterdir()), options.questions.read_text().splitlines(), options.tokens)
