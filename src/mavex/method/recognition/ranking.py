"""From the items' signals to the likeliest items."""

import numpy as np

from mavex.core.probability import log_softmax, sigmoid
from mavex.core.records import Array
from mavex.method.weights import Signals, Weights, weigh


def rank_items(signals: Signals, ranking: Weights, certainty: Weights) -> Array:
    """Each item's confidence. What is left of 1 is the chance that the photo shows none of them."""
    logs = log_softmax(weigh(signals, ranking))
    sure = float(sigmoid(weigh(of_best(signals, logs), certainty))[0])
    confidences: Array = np.exp(logs - logs.max()) * min(sure, float(np.exp(logs.max())))
    return confidences


def of_best(signals: Signals, logs: Array) -> dict[str, Array]:
    """The signals of the item with the highest log share, which say whether it is the one, or only the nearest."""
    best = logs.argmax(0, keepdims=True)
    return {name: values[best] for name, values in signals.items()} | {"share": logs[best], "constant": np.ones(1)}
