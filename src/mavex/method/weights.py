"""Weights over named signals, and their fitting. Recognition, reading and the validator's fusion all use them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from mavex.core.probability import log_softmax, sigmoid
from mavex.core.records import Array

# A value for each candidate or item, and a weight, by the signal's name.
type Signals = Mapping[str, Array]
type Weights = dict[str, float]
# How firmly weights are held to their starting values. It decides for ten questions, and hardly matters for 500.
RIDGE = 5.0


def columns(signals: Signals, names: Iterable[str]) -> Array:
    """[answer, signal]"""
    return np.column_stack([signals[name] for name in names])


def weigh(signals: Signals, weights: Weights) -> Array:
    total: Array = columns(signals, weights) @ list(weights.values())
    return total


def fit_ranking(signals: Sequence[Signals], labels: Sequence[Array], start: Weights, ridge: float = RIDGE) -> Weights:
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


def fit_choice(signals: Sequence[Signals], labels: Sequence[Array], start: Weights, ridge: float = RIDGE) -> Weights:
    """As `fit_ranking`, but any one right candidate will do. Readers offer several spans that are all right."""
    usable = [(columns(one, start), scores) for one, scores in zip(signals, labels, strict=True) if scores.any()]

    def loss(weights: Array) -> tuple[float, Array]:
        value, gradient = 0.0, np.zeros(len(weights))
        for rows, scores in usable:
            shares = np.exp(log_softmax(rows @ weights))
            earned = shares * scores + 1e-30
            value, gradient = value - np.log(earned.sum()), gradient + (shares - earned / earned.sum()) @ rows
        return value, gradient

    return fit_near(start, loss, ridge)


def fit_logistic(
    signals: Sequence[Signals],
    labels: Sequence[Array],
    start: Weights,
    ridge: float = RIDGE,
    counts: Array | float = 1,
) -> Weights:
    """Logistic regression on the soft scores. `counts` says how much each of them counts."""
    rows, scores = np.vstack([columns(one, start) for one in signals]), np.concatenate(labels)

    def loss(weights: Array) -> tuple[float, Array]:
        logits = rows @ weights
        losses, errors = np.logaddexp(0, logits) - scores * logits, sigmoid(logits) - scores
        return float(np.sum(counts * losses)), (counts * errors) @ rows

    return fit_near(start, loss, ridge)


def fit_near(start: Weights, loss: Callable[[Array], tuple[float, Array]], ridge: float) -> Weights:
    """Minimise a loss, which gives its value and gradient, plus a ridge penalty for leaving `start`."""
    from scipy.optimize import minimize

    first = np.array(list(start.values()), float)

    def penalised(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        return value + ridge / 2 * float(np.sum((weights - first) ** 2)), gradient + ridge * (weights - first)

    return dict(zip(start, minimize(penalised, first, jac=True, method="L-BFGS-B").x.tolist(), strict=True))
