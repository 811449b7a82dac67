"""The figures of one release on one split."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from msgspec import Struct

from mavex.api.answers import ScoredCandidate
from mavex.api.errors import MavexError
from mavex.core.records import Array, Case, Question, digest_questions
from mavex.evaluation.metric import benchmark_score, interval
from mavex.method.recipe import Recipe
from mavex.method.validator.confidence import best_coverage
from mavex.method.validator.decision import Calibration, decide
from mavex.method.validator.signals import BASELINE, CONSTANT, PAPER_RULE
from mavex.method.weights import Signals

BINS = 10
# A bootstrap of one question, or of a few that all score the same, has no width at all.
FEW = 30
CAVEAT = (
    "BLIP's training data includes OK-VQA's test photos (with other questions), and the two generators were chosen "
    "on test questions. Compare only with scores that have the same advantage."
)

PUBLIC = ("okvqa", "aokvqa")
OWN_CAVEAT = "The generators were trained on public photos, COCO's among them, and may have seen any published photo."


class Score(Struct, frozen=True):
    """A mean in points, with its 95% bootstrap interval, and the number of scores that it is of."""

    mean: float
    low: float
    high: float
    count: int = FEW

    @classmethod
    def of(cls, scores: Array) -> Score:
        mean, low, high = (round(100 * float(value), 2) for value in (scores.mean(), *interval(scores.tolist())))
        return cls(mean, low, high, len(scores))

    @property
    def has_interval(self) -> bool:
        return self.count >= FEW and self.low < self.high

    def __str__(self) -> str:
        if not self.has_interval:
            return f"{self.mean:z.1f}"
        return f"{self.mean:z.1f} ({self.low:z.1f} to {self.high:z.1f})"


class Slice(Struct, frozen=True):
    name: str
    questions: int
    accuracy: Score
    gain: Score


class Ablation(Struct, frozen=True):
    """A variant's accuracy and how far the whole system leads it, paired; then the same under the paper's rule."""

    table: str
    name: str
    accuracy: Score
    lead: Score
    paper_rule: Score
    paper_rule_lead: Score


class Report(Struct, frozen=True):
    """`data` is a digest of the questions. `gain` is `accuracy` less the averaged `generators`, paired.

    `signals` has the accuracy of choosing by each signal alone, in the direction in which the confidence weighs it.
    `reliability` has each bin's confidence and accuracy, and `risk_coverage` shares answered and their risk.
    """

    split: str
    data: str
    questions: int
    precision: str
    accuracy: Score
    generators: Score
    gain: Score
    paper_rule: Score
    best_candidate: Score
    best_of: list[Score]
    fixed: int
    broken: int
    categories: list[Slice]
    photo_groups: list[Slice]
    calibration_error: float
    confident_share: float
    confident_accuracy: float | None
    risk: float
    coverage_at_risk: float
    reliability: list[tuple[float, float]]
    risk_coverage: list[tuple[float, float]]
    caveat: str
    signals: dict[str, Score] = {}
    ablations: list[Ablation] = []


class Change(Struct, frozen=True):
    """A question on which the release's answer scores `gain` more than the generators' does.

    `scores` are those of the two answers.
    """

    question: Question
    before: ScoredCandidate
    after: ScoredCandidate
    gain: float
    scores: tuple[float, float]


def build_report(
    questions: Sequence[Question],
    cases: Sequence[Case],
    signals: Sequence[Signals],
    calibration: Calibration,
    recipe: Recipe,
) -> tuple[Report, list[Change]]:
    counted, rows, best_of, changes, alone = [], [], [], [], defaultdict(list)
    for question, case, found in zip(questions, cases, signals, strict=True):
        if question.difficult:  # A-OKVQA leaves these out of its direct-answer score
            continue
        texts = [candidate.text for candidate in case.proposal.candidates]
        scores = np.array([benchmark_score(text, question) for text in texts])
        (best, confidence), ranked = calibration.choose(found), np.argsort(-found[BASELINE], kind="stable")
        counted.append(question)
        rows.append((scores[best], scores[ranked[0]], scores[found[PAPER_RULE].argmax()], confidence))
        best_of.append([scores[ranked[: count + 1]].max() for count in range(recipe.config.candidates.count)])
        for name, weight in calibration.confidence.items():  # the baseline settles ties
            alone[name].append(scores[ranked[(np.copysign(1, weight) * found[name][ranked]).argmax()]])
        if abs(gain := float(scores[best] - scores[ranked[0]])) > 1e-9:
            shown = {candidate.answer: candidate for candidate in decide(case, found, calibration, "").candidates}
            changes.append(
                Change(question, shown[texts[ranked[0]]], shown[texts[best]], gain, (scores[ranked[0]], scores[best]))
            )
    if not rows:
        raise MavexError("every question of the split is marked difficult_direct_answer; raise --limit")
    chosen, first, paper, estimates = np.array(rows).T
    confident, risk = estimates >= calibration.threshold, recipe.config.decision.risk
    oracles = [Score.of(scores) for scores in np.transpose(best_of)]
    return Report(
        split=questions[0].split,
        data=digest_questions(questions),
        questions=len(rows),
        precision=recipe.precision,
        accuracy=Score.of(chosen),
        generators=Score.of(first),
        gain=Score.of(chosen - first),
        paper_rule=Score.of(paper),
        best_candidate=oracles[-1],
        best_of=oracles,
        fixed=sum(change.gain > 0 for change in changes),
        broken=sum(change.gain < 0 for change in changes),
        categories=_slices([question.category for question in counted], chosen, first),
        photo_groups=_slices([question.photo_group for question in counted], chosen, first),
        calibration_error=round(calibration_error(estimates, chosen), 4),
        confident_share=_mean(confident),
        confident_accuracy=round(100 * float(chosen[confident].mean()), 2) if confident.any() else None,
        risk=risk,
        coverage_at_risk=round(best_coverage(estimates, chosen, risk), 4),
        reliability=[(_mean(estimates[members]), _mean(chosen[members])) for members in _bins(estimates, BINS)],
        risk_coverage=[
            (round(len(members) / len(rows), 4), _mean(1 - chosen[members]))
            for members in accumulate(_bins(-estimates, 2 * BINS), np.append)
        ],
        caveat=_caveat(counted),
        signals={name: Score.of(np.array(earned)) for name, earned in alone.items() if name != CONSTANT},
    ), changes


def calibration_error(estimates: Array, scores: Array) -> float:
    """Expected calibration error, in bins of equal count."""
    return float(sum(abs(np.sum(estimates[rows] - scores[rows])) for rows in _bins(estimates, BINS)) / len(scores))


def _caveat(questions: Sequence[Question]) -> str:
    seen = CAVEAT if any(one.dataset.partition("/")[0] in PUBLIC for one in questions) else OWN_CAVEAT
    return seen + f" With fewer than {FEW} questions, no interval is shown." * (len(questions) < FEW)


def _bins(values: Array, count: int) -> list[Array]:
    return np.array_split(np.argsort(values, kind="stable"), min(count, len(values)))


def _mean(values: Array) -> float:
    return round(float(values.mean()), 4)


def _slices(names: Sequence[str], chosen: Array, first: Array) -> list[Slice]:
    members = {name: np.equal(names, name) for name in sorted(set(names) - {""})}
    return [
        Slice(name, int(members.sum()), Score.of(chosen[members]), Score.of((chosen - first)[members]))
        for name, members in members.items()
    ]
