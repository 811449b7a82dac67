"""Fusion: a few weights over the generators' log-likelihoods, P, J and the cues, which rank the candidates."""

from collections.abc import Callable, Sequence

import numpy as np

from mavex.core.probability import log_softmax
from mavex.core.records import Array
from mavex.method.validator import signals as names
from mavex.method.validator.signals import Signals, Weights, columns, starting_weights, weigh

# The cues' weighted sum, as one signal.
CUES = "cues"
# How firmly weights are held to their starting values. It decides for ten questions, and hardly matters for 500.
RIDGE = 5.0
# Lower, because some cues hold for one candidate in a hundred.
CUE_RIDGE = 1.0


def fused_shares(signals: Signals, cues: Weights, fusion: Weights) -> Array:
    return np.exp(log_softmax(weigh({**signals, CUES: weigh(signals, cues)}, fusion)))


def fit_cues(signals: Sequence[Signals], labels: Sequence[Array]) -> Weights:
    """What each cue adds to the generators. P and J take no part: they have seen these questions."""
    start = starting_weights(signals[0], [names.LOG_LIKELIHOOD], [names.CUE])
    fitted = _fit_ranking(signals, labels, start, CUE_RIDGE)
    return {name: weight for name, weight in fitted.items() if name.startswith(names.CUE)}


def fit_fusion(signals: Sequence[Signals], labels: Sequence[Array], cues: Weights) -> Weights:
    """Starts from the averaged generators, with the cues as they were fitted."""
    start = starting_weights(signals[0], [names.LOG_LIKELIHOOD], [names.P, names.SUPPORT, names.CONSISTENT]) | {CUES: 1}
    return _fit_ranking([{**one, CUES: weigh(one, cues)} for one in signals], labels, start, RIDGE)


def _fit_ranking(signals: Sequence[Signals], labels: Sequence[Array], start: Weights, ridge: float) -> Weights:
    """Softmax regression on the soft scores of each question's candidates."""
    rows, scores = np.vstack([columns(one, start) for one in signals]), np.concatenate(labels)
    counts = list(map(len, labels))
    starts = np.cumsum([0, *counts[:-1]])
    totals = np.add.reduceat(scores, starts).repeat(counts)

    def loss(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        log_shares = logits - np.logaddexp.reduceat(logits, starts).repeat(counts)
        return -float(scores @ log_shares), (totals * np.exp(log_shares) - scores) @ rows

    return fit_near(start, loss, ridge)


def fit_near(start: Weights, loss: Callable[[Array], tuple[float, Array]], ridge: float = RIDGE) -> Weights:
    """Minimise a loss, which gives its value and gradient, plus a ridge penalty for leaving `start`."""
    from scipy.optimize import minimize

    first = np.array(list(start.values()), float)

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        return value + ridge / 2 * float(np.sum((weights - first) ** 2)), gradient + ridge * (weights - first)

    return dict(zip(start, minimize(penalised, first, jac=True, method="L-BFGS-B").x.tolist(), strict=True))
