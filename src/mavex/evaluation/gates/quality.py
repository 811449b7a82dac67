"""The quality gate's statistics: is the challenger, for all the noise, no more than a margin worse?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mavex.core.records import Array, Question
from mavex.evaluation.gates.verdict import Check, Result
from mavex.evaluation.observations import question_kind
from mavex.evaluation.report import calibration_error
from mavex.method.gate_settings import QualitySettings

ERROR_RATE = 0.05
RESAMPLES = 400


@dataclass(frozen=True)
class Scored:
    """For each question: its answer's score, confidence and mark, and the score that it has without validation."""

    scores: Array
    confidences: Array
    generators: Array
    confident: Array


def judge(
    questions: Sequence[Question], challenger: Scored, champion: Scored | None, settings: QualitySettings
) -> Iterator[Check]:
    """The release's own generators are a floor that does not sink, as a chain of slightly worse champions would."""
    yield no_worse("own generators", challenger.scores - challenger.generators, settings.margin)
    if champion:
        differences = challenger.scores - champion.scores
        yield no_worse("champion", differences, settings.margin)
        yield _slices(questions, differences, settings)
        yield _calibration(challenger, champion, settings.calibration_margin)


def no_worse(name: str, differences: Array, margin: float) -> Check:
    """Passes if the interval rules out a loss of `margin`. Failing that, refuses if it shows a loss."""
    mean, low, high = _interval(differences, ERROR_RATE)
    result: Result = "pass" if low >= -margin else "refuse" if high < 0 else "inconclusive"
    return Check(name, result, f"{mean:+.1f} points ({low:+.1f} to {high:+.1f}) on {len(differences)} questions")


def no_loss(differences: Array, margin: float) -> Check:
    """For too few questions to prove anything. It objects only if they were answered worse."""
    check = no_worse("champion", differences, margin)
    return check if differences.sum() < 0 else Check(check.name, "pass", check.detail)


def _slices(questions: Sequence[Question], differences: Array, settings: QualitySettings) -> Check:
    """A slice is too small to prove itself, so it only objects to a clear loss. The slices share one error rate."""
    members = defaultdict(list)
    for row, question in enumerate(questions):
        for name in {question.dataset, question.category, question.photo_group, question_kind(question.text)} - {""}:
            members[name].append(row)
    large = {name: rows for name, rows in sorted(members.items()) if len(rows) >= settings.min_slice}
    intervals = {name: _interval(differences[rows], ERROR_RATE / len(large)) for name, rows in large.items()}
    if lost := [f"{name!r} {mean:+.1f}" for name, (mean, _, high) in intervals.items() if high < -settings.margin]:
        return Check("slices", "refuse", f"clearly worse on {', '.join(lost)}")
    return Check("slices", "pass", f"none of {len(large)} is clearly worse")


def _calibration(challenger: Scored, champion: Scored, margin: float) -> Check:
    """Objects to a rise in calibration error that is past the margin, and that a paired bootstrap tells from noise."""

    def errors(rows: Array) -> tuple[float, float]:
        new, old = (calibration_error(one.confidences[rows], one.scores[rows]) for one in (challenger, champion))
        return new, old

    count = len(challenger.scores)
    new, old = errors(np.arange(count))
    resamples = np.random.default_rng(0).integers(count, size=(RESAMPLES, count))
    worse = new > old + margin and np.quantile([np.subtract(*errors(rows)) for rows in resamples], ERROR_RATE / 2) > 0
    return Check(
        "calibration", "inconclusive" if worse else "pass", f"error {new:.3f}, against the champion's {old:.3f}"
    )


def _interval(differences: Array, error_rate: float) -> tuple[float, float, float]:
    """The mean and its paired t interval, in points.

    The interval counts one more win and one more loss. Where few answers differ it would otherwise be far too narrow.
    """
    padded = 100 * np.append(differences, [-1, 1])
    half = stats.sem(padded) * stats.t.isf(error_rate / 2, len(padded) - 1)
    return 100 * float(differences.mean()), float(padded.mean() - half), float(padded.mean() + half)
