"""From the items' signals to the likeliest items."""

from collections.abc import Iterable, Sequence

import numpy as np

from mavex.api.answers import Item
from mavex.core.probability import log_softmax, sigmoid
from mavex.core.records import Array, Printed, Recognition, region_fragment
from mavex.method.weights import Signals, Weights, weigh

SHOWN = 5
# Below this confidence, the likeliest item is only among the `items`.
RECOGNISED = 0.05
# At this confidence in one item, the slower ways of looking are left out.
SETTLED = 0.9
# This signal is 1 until the names and looks have been compared. Its weight makes up for theirs.
CORNERS_ALONE = "corners_alone"


def settle(looks: Iterable[Signals], ranking: Weights, certainty: Weights) -> tuple[dict[str, Array], Array]:
    """Takes one way of looking after another, until an item is clear. Returns the signals and the confidences.

    A signal that has not been looked for is 0, as is one that was not found.
    """
    signals: dict[str, Array] = {}
    for found in looks:
        signals = signals or dict.fromkeys([*ranking, *certainty], np.zeros_like(next(iter(found.values()))))
        signals |= found
        if (confidences := rank_items(signals, ranking, certainty)).max() >= SETTLED:
            break
    return signals, confidences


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


def as_recognition(
    names: Sequence[str], confidences: Array, printed: tuple[Printed, ...] = (), boxes: Array | None = None
) -> Recognition:
    def region(item: int) -> str:
        return f"#{region_fragment(tuple(boxes[item]))}" if boxes is not None and boxes[item].any() else ""

    likeliest = np.argsort(-confidences, kind="stable")[:SHOWN]
    items = tuple(Item(names[at], float(confidences[at]), region(at)) for at in likeliest)
    return Recognition(items[0] if items[0].confidence >= RECOGNISED else None, items, printed)
