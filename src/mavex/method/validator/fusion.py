"""Fusion: a few weights over the generators' log-likelihoods, P, J and the cues, which rank the candidates."""

from collections.abc import Sequence

import numpy as np

from mavex.core.probability import log_softmax
from mavex.core.records import Array
from mavex.method.validator import signals as names
from mavex.method.validator.signals import starting_weights
from mavex.method.weights import Signals, Weights, fit_ranking, weigh

# The cues' weighted sum, as one signal.
CUES = "cues"
# Lower than for other weights, because some cues hold for one candidate in a hundred.
CUE_RIDGE = 1.0


def fused_shares(signals: Signals, cues: Weights, fusion: Weights) -> Array:
    return np.exp(log_softmax(weigh({**signals, CUES: weigh(signals, cues)}, fusion)))


def fit_cues(signals: Sequence[Signals], labels: Sequence[Array]) -> Weights:
    """What each cue adds to the generators. P and J take no part: they have seen these questions."""
    start = starting_weights(signals[0], [names.LOG_LIKELIHOOD], [names.CUE])
    fitted = fit_ranking(signals, labels, start, CUE_RIDGE)
    return {name: weight for name, weight in fitted.items() if name.startswith(names.CUE)}


def fit_fusion(signals: Sequence[Signals], labels: Sequence[Array], cues: Weights) -> Weights:
    """Starts from the averaged generators, with the cues as they were fitted."""
    start = starting_weights(signals[0], [names.LOG_LIKELIHOOD], [names.P, names.SUPPORT, names.CONSISTENT]) | {CUES: 1}
    return fit_ranking([{**one, CUES: weigh(one, cues)} for one in signals], labels, start)
