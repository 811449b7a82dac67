"""Recognises the item by its name, its reference photos, its corners, what is printed on it, and the question."""

from collections.abc import Iterator

import numpy as np

from mavex.api.answers import Item
from mavex.core.photos import PHOTOS_REMEMBERED, Photo
from mavex.core.recent import Recent
from mavex.core.records import Array, Printed, Recognition
from mavex.method.catalogue.index import CatalogueIndex
from mavex.method.catalogue.names import ItemNames
from mavex.method.reading.kinds import Kind, kind_of
from mavex.method.recognition.gallery import BOXES
from mavex.method.recognition.local_features import LONGER_SIDE, find_corners
from mavex.method.recognition.looks import Looker
from mavex.method.recognition.printed import NameSpeller, read_printed
from mavex.method.recognition.ranking import CORNERS_ALONE, as_recognition, settle
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

# Above this, corners have clearly matched.
DECISIVE = 1.2
# The question's words only settle close calls. A caller may well ask what an item's documents do not cover.
WORDS_REACH = 2.0
# Scales across and down. A small thing has its corners too close together, and one on a table is squashed by the slant.
CLOSER, UPRIGHT = (2.0, 2.0), (1.0, 1.8)


class Recogniser:
    def __init__(self, engine: Engine, models: Models, index: CatalogueIndex) -> None:
        self._index, self._names = index, ItemNames([item.name for item in index.listing.items])
        self._seen: Recent[tuple[str, str], dict[str, Array]] = Recent(4 * PHOTOS_REMEMBERED)
        self._printed: Recent[str, tuple[Printed, ...]] = Recent(PHOTOS_REMEMBERED)
        if self._names.names:
            self._looker, self._gallery = Looker(engine, models), index.gallery
            self._speller = NameSpeller(self._names.names)

    def recognise(self, photo: Photo, question: str, given: str = "") -> Recognition:
        """`given` is the item's name, from a caller who knows it."""
        photo.image  # noqa: B018 (a damaged photo is refused even if it is not needed)
        printed = self._read(photo) if kind_of(question) is Kind.PRINTED else ()
        if given:
            return Recognition(item := Item(self._names.look_up(given), 1.0), (item,), printed)
        if not self._names.names:
            return Recognition(None, (), printed)
        listing = self._index.listing
        signals, confidences = settle(self.looks(photo, question), listing.ranking, listing.certainty)
        return as_recognition(self._names.names, confidences, printed, signals.get(BOXES))

    def looks(self, photo: Photo, question: str) -> Iterator[dict[str, Array]]:
        """The signals, likeliest to settle it first. Each is computed only when it is asked for."""
        passages, gallery, seen = self._index.passages, self._gallery, self._seen.get
        meaning, words = map(passages.best_of_items, passages.relevance(question))
        # A name in the question counts as if it were printed on the item.
        named = self._names.within(question)
        asked = {
            "printed_name": np.log1p(self._speller.score(named)),
            "question_meaning": np.maximum(10 * (meaning - meaning.max()), -WORDS_REACH),
            "question_words": np.maximum((words - words.max()) / 2, -WORDS_REACH),
        }

        def match() -> dict[str, Array]:
            return self._seen.get((photo.digest, "corners"), lambda: gallery.compare_corners(find_corners(photo.image)))

        if self._index.listing.copies and len(gallery.owners):
            yield asked | match() | {CORNERS_ALONE: np.ones_like(words)}
        looked = seen((photo.digest, "looks"), lambda: gallery.compare(self._looker.look(photo)))
        yield asked | looked | {CORNERS_ALONE: np.zeros_like(words)}
        yield (corners := match())
        yield (corners := self._look_again(photo, corners, CLOSER))
        yield {"printed_name": np.log1p(self._speller.score([*(line.text for line in self._read(photo)), *named]))}
        yield self._look_again(photo, corners, UPRIGHT)

    def _look_again(self, photo: Photo, found: dict[str, Array], scales: tuple[float, float]) -> dict[str, Array]:
        """The better of what was `found` and of the corners in a rescaled photo, if none has clearly matched yet."""
        if not self._index.listing.copies or found["distinct_corners"].max() >= DECISIVE:
            return found

        def compare() -> dict[str, Array]:
            shrink = min(LONGER_SIDE / max(photo.image.size), 1)
            width, height = (
                max(round(side * scale * shrink), 1) for side, scale in zip(photo.image.size, scales, strict=True)
            )
            return self._gallery.compare_corners(find_corners(photo.image.resize((width, height)), max(width, height)))

        again = self._seen.get((photo.digest, str(scales)), compare)
        boxes = np.where(found[BOXES].any(1, keepdims=True), found[BOXES], again[BOXES])
        return {name: np.maximum(found[name], again[name]) for name in again} | {BOXES: boxes}

    def _read(self, photo: Photo) -> tuple[Printed, ...]:
        return self._printed.get(photo.digest, lambda: read_printed(photo.image))
