"""The figures of one release on one split."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mavex.errors import MavexError
from mavex.metric import benchmark_score, interval
from mavex.records import Array, Case, Question, digest_questions
from mavex.validator.consistency import paper_scores
from mavex.validator.decision import Calibration
from mavex.validator.signals import Signals

BINS = 10
CAVEAT = (
    "BLIP's training data includes OK-VQA's test photos (with other questions), and the two generators were chosen "
    "on test questions. Compare only with scores that have the same advantage."
)


class Score(Struct, frozen=True):
    """A mean in points, with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Array) -> "Score":
        return cls(*(round(100 * float(value), 2) for value in (scores.mean(), *interval(scores.tolist()))))

    def __str__(self) -> str:
        return f"{self.mean:.1f} ({self.low:.1f} to {self.high:.1f})"


class Report(Struct, frozen=True):
    """`data` is a digest of the questions. `gain` is `accuracy` less the averaged `generators`, paired."""

    split: str
    data: str
    questions: int
    precision: str
    accuracy: Score
    generators: Score
    gain: Score
    paper_rule: Score
    best_candidate: Score
    calibration_error: float
    confident_share: float
    confident_accuracy: float | None
    caveat: str


def build_report(
    questions: Sequence[Question],
    cases: Sequence[Case],
    signals: Sequence[Signals],
    calibration: Calibration,
    precision: str,
) -> Report:
    rows = []
    for question, case, own in zip(questions, cases, signals, strict=True):
        if not question.difficult:  # A-OKVQA leaves these out of its direct-answer score
            scores = [benchmark_score(candidate.text, question) for candidate in case.proposal.candidates]
            best, confidence = calibration.choose(own)
            rows.append((scores[best], scores[0], scores[paper_scores(own.p, own.j).argmax()], max(scores), confidence))
    if not rows:
        raise MavexError("every question of the split is marked difficult_direct_answer; raise --limit")
    chosen, first, paper, oracle, estimates = np.array(rows).T
    confident = estimates >= calibration.threshold
    return Report(
        split=questions[0].split,
        data=digest_questions(questions),
        questions=len(rows),
        precision=precision,
        accuracy=Score.of(chosen),
        generators=Score.of(first),
        gain=Score.of(chosen - first),
        paper_rule=Score.of(paper),
        best_candidate=Score.of(oracle),
        calibration_error=round(calibration_error(estimates, chosen), 4),
        confident_share=round(float(confident.mean()), 4),
        confident_accuracy=round(100 * float(chosen[confident].mean()), 2) if confident.any() else None,
        caveat=CAVEAT,
    )


def calibration_error(estimates: Array, scores: Array) -> float:
    """Expected calibration error, in bins of equal count."""
    bins = np.array_split(np.argsort(estimates, kind="stable"), BINS)
    return float(sum(abs(np.sum(estimates[rows] - scores[rows])) for rows in bins) / len(scores))
