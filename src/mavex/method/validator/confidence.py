"""Confidence: an estimate of an answer's VQA accuracy.

It reads only the candidate's own scores, never its rank or its share, so a lone wrong candidate gains nothing by being
alone. For the same reason it is fitted on all candidates, not only on the chosen ones.
"""

from collections.abc import Sequence

import numpy as np

from mavex.core.probability import sigmoid
from mavex.core.records import Array
from mavex.method.validator import signals as names
from mavex.method.validator.signals import starting_weights
from mavex.method.weights import Signals, Weights, fit_logistic, weigh

# Many thresholds are tried, so each is held to more than the 95% that is wanted of the chosen one.
CERTAINTY = 0.975
# Confidence has over a dozen weights. On fewer questions they fit the very answers that the threshold is judged on.
MIN_QUESTIONS = 50
# Above any confidence.
NEVER = 2.0


def confidences(signals: Signals, weights: Weights) -> Array:
    return sigmoid(weigh(signals, weights))


def fit_confidence(signals: Sequence[Signals], labels: Sequence[Array]) -> Weights:
    others = [names.P, names.SUPPORT, names.CUE, names.CONSTANT]
    start = starting_weights(signals[0], [names.LOG_LIKELIHOOD, names.LIKELIHOOD], others)
    return fit_logistic(signals, labels, start)


def fit_threshold(estimates: Array, scores: Array, risk: float) -> float:
    """The lowest confidence above which new answers should miss at most `risk`; `NEVER` if there is none.

    A few answers can do well by luck, so what counts is the upper end of their miss rate's Clopper-Pearson interval.
    """
    from scipy.special import betaincinv

    if len(scores) < MIN_QUESTIONS:
        return NEVER
    thresholds, counts, misses = _misses_above(estimates, scores)
    worst = np.nan_to_num(betaincinv(misses + 1, counts - misses, CERTAINTY), nan=1)  # undefined if all were missed
    return float(thresholds[worst <= risk].min(initial=NEVER))


def best_coverage(estimates: Array, scores: Array, risk: float) -> float:
    """The share of these answers that a threshold chosen in hindsight would give, at a miss rate of `risk`."""
    _, counts, misses = _misses_above(estimates, scores)
    return float(counts[misses <= risk * counts + 1e-9].max(initial=0) / len(scores))


def _misses_above(estimates: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Each distinct confidence, how many answers reach it, and how much of their score those miss."""
    negated, group, sizes = np.unique(-estimates, return_inverse=True, return_counts=True)
    return -negated, sizes.cumsum(), np.bincount(group, 1 - scores).cumsum()
