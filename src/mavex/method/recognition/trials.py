"""Tries recognition on the catalogue's own reference photos, each left out in turn. It needs no label."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from mavex.core import progress
from mavex.core.probability import log_softmax
from mavex.core.records import Array
from mavex.core.workers import map_on, worker_count
from mavex.method.catalogue.listing import IndexedItem, Trial
from mavex.method.recognition.gallery import Gallery
from mavex.method.weights import RIDGE, Weights, columns, fit_near, weigh

MAX_TRIALS = 120
# Names may be telling or mere codes, and items may or may not look alike. Corners need no such trust: they either
# match or they do not, and a front that does not match its back would only mislead the fit.
ADAPTED = ("name", "likeness_gap")
# If corners recognise a smaller share of at least this many photos, the items are kinds of thing, and not copies.
BY_CORNERS, ENOUGH = 0.05, 40


class LeftOut(Struct, frozen=True):
    """A reference photo of `item`, and its signals for each item without it."""

    item: int
    photo: str
    signals: dict[str, Array]

    def scores(self, ranking: Weights) -> Array:
        return weigh(self.signals, {name: weight for name, weight in ranking.items() if name in self.signals})


def leave_out(gallery: Gallery, items: Sequence[IndexedItem]) -> list[LeftOut]:
    """Photos are drawn by digest, so an edit changes few of them."""
    digests = [photo for item in items for photo in item.photos]
    drawn = sorted(range(len(digests)), key=digests.__getitem__)[:MAX_TRIALS]

    def attempt(_: int, photo: int) -> LeftOut:
        signals = gallery.compare_reference(photo, np.array(digests) == digests[photo])
        return LeftOut(int(gallery.owners[photo]), digests[photo], signals)

    tried = map_on(range(worker_count()), attempt, drawn)
    return [one for _, one in zip(progress.track("Trying recognition", drawn), tried, strict=True)]


def adapt_ranking(ranking: Weights, tried: Sequence[LeftOut]) -> Weights:
    """With the weights that depend on the catalogue fitted to it."""
    if not tried:
        return ranking
    rows = np.array([columns(one.signals, ADAPTED) for one in tried])  # [photo, item, signal]
    rest = np.array([one.scores(ranking | dict.fromkeys(ADAPTED, 0.0)) for one in tried])
    truth = np.arange(len(tried)), [one.item for one in tried]

    def loss(weights: Array) -> tuple[float, Array]:
        logs = log_softmax(rows @ weights + rest)
        return -float(logs[truth].sum()), np.einsum("pi,pis->s", np.exp(logs), rows) - rows[truth].sum(0)

    fitted = fit_near({name: ranking[name] for name in ADAPTED}, loss, RIDGE)
    return ranking | {name: max(round(weight, 3), 0) for name, weight in fitted.items()}


class Trials(Struct, frozen=True):
    """The fields of a `Listing` that follow from the photos and names alone."""

    ranking: Weights
    trials: tuple[Trial, ...]
    copies: bool


def sum_up(items: Sequence[IndexedItem], default: Weights, tried: Sequence[LeftOut]) -> Trials:
    """Only a photo whose item has another counts as a trial."""
    ranking, names = adapt_ranking(default, tried), [item.name for item in items]
    checked = [one for one in tried if not one.signals["unpictured"][one.item]]
    trials = tuple(Trial(names[one.item], one.photo, names[int(one.scores(ranking).argmax())]) for one in checked)
    by_corners = sum(one.signals["distinct_corners"][one.item] > 0.5 for one in checked)
    return Trials(ranking, trials, bool(len(checked) < ENOUGH or by_corners >= BY_CORNERS * len(checked)))
