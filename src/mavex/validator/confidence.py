"""Confidence: an estimate of an answer's VQA accuracy.

It reads only the candidate's own scores, never its rank or its share, so a lone wrong candidate gains nothing by being
alone. For the same reason it is fitted on all candidates, not only on the chosen ones.
"""

from collections.abc import Sequence

import numpy as np

from mavex.probability import sigmoid
from mavex.records import Array
from mavex.validator.fusion import fit_near
from mavex.validator.signals import LOWEST_LOG_LIKELIHOOD, Signals


def confidences(signals: Signals, weights: Sequence[float]) -> Array:
    return sigmoid(_features(signals) @ weights)


def fit_confidence(signals: Sequence[Signals], labels: Sequence[Array]) -> tuple[float, ...]:
    """Logistic regression on the soft scores."""
    rows, scores = np.vstack([_features(one) for one in signals]), np.concatenate(labels)
    generators = signals[0].log_likelihoods.shape[1]
    start = np.where(np.arange(rows.shape[1]) < 2 * generators, 1 / generators, 0)

    def loss(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        return float(np.sum(np.logaddexp(0, logits) - scores * logits)), (sigmoid(logits) - scores) @ rows

    return fit_near(start, loss)


def fit_threshold(estimates: Array, scores: Array, risk: float) -> float:
    """The lowest confidence above which the answers miss at most `risk` on average; 1 if there is none."""
    order = np.argsort(-estimates)
    safe = np.flatnonzero(np.cumsum(1 - scores[order]) <= risk * np.arange(1, len(order) + 1) + 1e-9)
    return float(estimates[order[safe[-1]]]) if len(safe) else 1.0


def _features(signals: Signals) -> Array:
    """[answer, feature]: each generator's log-likelihood and likelihood, then P, J(a, a), the cues and a constant."""
    scores = signals.log_likelihoods.clip(LOWEST_LOG_LIKELIHOOD)
    return np.column_stack(
        [scores, np.exp(scores), signals.p, signals.j.diagonal(), signals.cues, np.ones(len(scores))]
    )
