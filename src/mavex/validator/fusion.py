"""Fusion: a few weights over the generators' log-likelihoods, P and J, which rank the candidates."""

from collections.abc import Callable, Sequence

import numpy as np

from mavex.probability import log_softmax
from mavex.records import Array
from mavex.validator.consistency import consistent
from mavex.validator.signals import LOWEST_LOG_LIKELIHOOD, Signals

# How firmly weights are held to their starting values. It decides for ten questions, and hardly matters for 500.
RIDGE = 5.0


def fusion_features(signals: Signals) -> Array:
    """[answer, feature]: each generator's log-likelihood, then P, J(a, a) and consistency."""
    validated = np.stack([signals.p, signals.j.diagonal(), consistent(signals.j)], axis=1)
    return np.hstack([signals.log_likelihoods.clip(LOWEST_LOG_LIKELIHOOD), validated])


def fused_shares(signals: Signals, weights: Sequence[float] | Array) -> Array:
    return np.exp(log_softmax(fusion_features(signals) @ weights))


def fit_fusion(signals: Sequence[Signals], labels: Sequence[Array]) -> tuple[float, ...]:
    """Softmax regression on the soft scores, starting from the averaged generators."""
    features = [fusion_features(one) for one in signals]
    generators = signals[0].log_likelihoods.shape[1]
    start = np.where(np.arange(features[0].shape[1]) < generators, 1 / generators, 0)

    def loss(weights: Array) -> tuple[float, Array]:
        total, gradient = 0.0, np.zeros_like(weights)
        for rows, scores in zip(features, labels, strict=True):
            log_shares = log_softmax(rows @ weights)
            total -= float(scores @ log_shares)
            gradient += (scores.sum() * np.exp(log_shares) - scores) @ rows
        return total, gradient

    return fit_near(start, loss)


def fit_near(start: Array, loss: Callable[[Array], tuple[float, Array]]) -> tuple[float, ...]:
    """Minimise a loss, which gives its value and gradient, plus a ridge penalty for leaving `start`."""
    from scipy.optimize import minimize

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        return value + RIDGE / 2 * float(np.sum((weights - start) ** 2)), gradient + RIDGE * (weights - start)

    return tuple(minimize(penalised, start, jac=True, method="L-BFGS-B").x.tolist())
