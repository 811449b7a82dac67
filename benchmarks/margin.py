"""How often the quality gate's default margin passes an equal challenger, and one that is 3 points worse.

Each simulated question is won, lost or tied by the challenger. That is the noisiest way for two releases to differ,
since real scores also differ by fractions. Run it as `python benchmarks/margin.py`.
"""

from collections import Counter

import numpy as np

from mavex.evaluation.gates.quality import no_worse
from mavex.evaluation.gates.verdict import RESULTS
from mavex.method.gate_settings import QualitySettings

TRIALS = 4000


def verdicts(questions: int, differing: float, loss: float, random: np.random.Generator) -> str:
    chances = [(differing + loss) / 2, 1 - differing, (differing - loss) / 2]
    trials = random.choice([-1.0, 0.0, 1.0], (TRIALS, questions), p=chances)
    counts = Counter(no_worse("", differences, QualitySettings().margin).result for differences in trials)
    return " / ".join(f"{100 * counts[result] / TRIALS:.1f}" for result in RESULTS)


def main() -> None:
    random = np.random.default_rng(0)
    print("| Questions | Scored differently | Equal challenger | 3 points worse |\n|---|---|---|---|")
    for questions in (100, 465, 1145):
        for differing in (0.04, 0.08, 0.16):
            rates = " | ".join(verdicts(questions, differing, loss, random) for loss in (0, 0.03))
            print(f"| {questions:,} | {differing:.0%} | {rates} |")


if __name__ == "__main__":
    main()
