"""Fusion: a few weights over the generators' log-likelihoods, P, J and the cues, which rank the candidates."""

from collections.abc import Callable, Sequence

import numpy as np

from mavex.probability import log_softmax
from mavex.records import Array
from mavex.validator.consistency import consistent
from mavex.validator.signals import LOWEST_LOG_LIKELIHOOD, Signals

# How firmly weights are held to their starting values. It decides for ten questions, and hardly matters for 500.
RIDGE = 5.0
# Lower, because some cues hold for one candidate in a hundred.
CUE_RIDGE = 1.0


def fusion_features(signals: Signals, cue_weights: Sequence[float]) -> Array:
    """[answer, feature]: each generator's log-likelihood, then P, J(a, a), consistency and the weighted cues."""
    rest = [signals.p, signals.j.diagonal(), consistent(signals.j), signals.cues @ cue_weights]
    return np.column_stack([signals.log_likelihoods.clip(LOWEST_LOG_LIKELIHOOD), *rest])


def fused_shares(signals: Signals, cue_weights: Sequence[float], weights: Sequence[float]) -> Array:
    return np.exp(log_softmax(fusion_features(signals, cue_weights) @ weights))


def fit_cues(signals: Sequence[Signals], labels: Sequence[Array]) -> tuple[float, ...]:
    """What each cue adds to the generators. P and J take no part: they have seen these questions."""
    generators, cues = signals[0].log_likelihoods.shape[1], signals[0].cues.shape[1]
    features = [np.hstack([one.log_likelihoods.clip(LOWEST_LOG_LIKELIHOOD), one.cues]) for one in signals]
    return _fit_ranking(features, labels, [*[1 / generators] * generators, *[0] * cues], CUE_RIDGE)[generators:]


def fit_fusion(signals: Sequence[Signals], labels: Sequence[Array], cue_weights: Sequence[float]) -> tuple[float, ...]:
    """Starts from the averaged generators, with the cues as they were fitted."""
    generators = signals[0].log_likelihoods.shape[1]
    features = [fusion_features(one, cue_weights) for one in signals]
    return _fit_ranking(features, labels, [*[1 / generators] * generators, 0, 0, 0, 1], RIDGE)


def _fit_ranking(
    features: Sequence[Array], labels: Sequence[Array], start: Sequence[float], ridge: float
) -> tuple[float, ...]:
    """Softmax regression on the soft scores of each question's candidates."""
    rows, scores, counts = np.vstack(features), np.concatenate(labels), list(map(len, labels))
    starts = np.cumsum([0, *counts[:-1]])
    totals = np.add.reduceat(scores, starts).repeat(counts)

    def loss(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        log_shares = logits - np.logaddexp.reduceat(logits, starts).repeat(counts)
        return -float(scores @ log_shares), (totals * np.exp(log_shares) - scores) @ rows

    return fit_near(np.array(start), loss, ridge)


def fit_near(start: Array, loss: Callable[[Array], tuple[float, Array]], ridge: float = RIDGE) -> tuple[float, ...]:
    """Minimise a loss, which gives its value and gradient, plus a ridge penalty for leaving `start`."""
    from scipy.optimize import minimize

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        return value + ridge / 2 * float(np.sum((weights - start) ** 2)), gradient + ridge * (weights - start)

    return tuple(minimize(penalised, start, jac=True, method="L-BFGS-B").x.tolist())
