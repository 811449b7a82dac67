"""Recognises the item by its name, its reference photos, its corners, what is printed on it, and the question."""

import difflib
import re
from collections.abc import Sequence

import numpy as np

from mavex.api.answers import Item
from mavex.api.errors import InvalidInputError
from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.recent import Recent
from mavex.core.records import Array, Printed, Recognition
from mavex.data.documents.structure import tidy
from mavex.method.catalogue.index import CatalogueIndex
from mavex.method.reading.kinds import Kind, kind_of
from mavex.method.recognition.local_features import LONGER_SIDE, find_corners
from mavex.method.recognition.looks import Looker
from mavex.method.recognition.printed import NameSpeller, read_printed
from mavex.method.recognition.ranking import rank_items
from mavex.method.recognition.signals import Gallery
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

SHOWN = 5
# Below this confidence, the likeliest item is only among the `items`.
RECOGNISED = 0.05
# A thing on a table is seen at a slant, which squashes it. If no corners clearly match, the photo is stretched upright.
DECISIVE, STRETCH = 1.2, 1.8


class Recogniser:
    def __init__(self, engine: Engine, models: Models, index: CatalogueIndex) -> None:
        self._index, self._names = index, [item.name for item in index.listing.items]
        self._spelt = {_fold(name): name for name in self._names}
        self._seen: Recent[str, dict[str, Array]] = Recent(PHOTOS_REMEMBERED)
        self._printed: Recent[str, tuple[Printed, ...]] = Recent(PHOTOS_REMEMBERED)
        if self._names:
            self._looker, self._gallery = Looker(engine, models), Gallery(index.folder, index.listing.items)
            self._speller = NameSpeller(self._names)

    def recognise(self, photo: Photo, question: str, given: str = "") -> Recognition:
        """`given` is the item's name, from a caller who knows it."""
        photo.image  # noqa: B018 (a damaged photo is refused even if it is not needed)
        printed = self._read(photo) if kind_of(question) is Kind.PRINTED else ()
        if given:
            return Recognition(item := Item(self._look_up(given), 1.0), (item,), printed)
        if not self._names:
            return Recognition(None, (), printed)
        listing = self._index.listing
        confidences = rank_items(self.signals(photo, question), listing.ranking, listing.certainty)
        return as_recognition(self._names, confidences, printed)

    def signals(self, photo: Photo, question: str) -> dict[str, Array]:
        passages, asked = self._index.passages, _fold(question)
        meaning, words = map(passages.best_of_items, passages.relevance(question))
        # A name in the question counts as if it were printed on the item.
        named = [name for spelt, name in self._spelt.items() if spelt in asked]
        return self._seen.get(photo.digest, lambda: self._compare(photo)) | {
            "printed_name": np.log1p(self._speller.score([*(line.text for line in self._read(photo)), *named])),
            "question_meaning": 10 * (meaning - meaning.max()),
            "question_words": (words - words.max()) / 2,
        }

    def _compare(self, photo: Photo) -> dict[str, Array]:
        signals = self._gallery.compare(self._looker.look(photo))
        if self._index.listing.copies and signals["distinct_corners"].max() < DECISIVE:
            stretched = photo.image.resize((photo.image.width, round(STRETCH * photo.image.height)))
            again = self._gallery.compare_corners(find_corners(stretched, round(STRETCH * LONGER_SIDE)))
            signals |= {name: np.maximum(signals[name], values) for name, values in again.items()}
        return signals

    def _read(self, photo: Photo) -> tuple[Printed, ...]:
        return self._printed.get(photo.digest, lambda: read_printed(photo.image))

    def _look_up(self, given: str) -> str:
        if tidy(given) in self._names:
            return tidy(given)
        if name := self._spelt.get(_fold(given)):
            return name
        near = [self._spelt[spelt] for spelt in difflib.get_close_matches(_fold(given), self._spelt)]
        raise InvalidInputError(
            f"the catalogue has no item {given!r}" + f"; the nearest: {', '.join(near)}" * bool(near)
        )


def as_recognition(names: Sequence[str], confidences: Array, printed: tuple[Printed, ...] = ()) -> Recognition:
    items = tuple(Item(names[at], float(confidences[at])) for at in np.argsort(-confidences, kind="stable")[:SHOWN])
    return Recognition(items[0] if items[0].confidence >= RECOGNISED else None, items, printed)


def _fold(text: str) -> str:
    """Its words in lower case, each between spaces."""
    return " ".join(["", *re.findall(r"[\w+#]+", tidy(text).casefold()), ""])
