"""A catalogue's indexes, opened. Threads may share them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from mavex.method.catalogue.listing import read_listing
from mavex.method.catalogue.networks import PASSAGE_ENCODER
from mavex.method.catalogue.passages import Located
from mavex.method.catalogue.search import PassageIndex
from mavex.method.recognition.gallery import Gallery
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.models.engine import Engine
from mavex.models.pretrained import Models


class CatalogueIndex:
    def __init__(self, folder: Path, gallery: Path | None, engine: Engine, models: Models) -> None:
        self.listing, self._gallery = read_listing(folder), gallery
        self.passages = PassageIndex(folder, self.listing, SentenceEncoder(engine, models, PASSAGE_ENCODER))
        self._documents = {item.name: item.documents for item in self.listing.items}

    @cached_property
    def gallery(self) -> Gallery:
        assert self._gallery
        return Gallery(self._gallery, self.listing.items)

    def search(self, question: str, item: str | None) -> Sequence[Located]:
        """All passages of the item's documents and of the general ones, with a rough score."""
        index, listing = self.passages, self.listing
        if not len(rows := index.rows_of([*self._documents.get(item or "", ()), *listing.general])):
            return []
        scored = zip(rows.tolist(), index.documents_of(rows).tolist(), index.relevance(question).of(rows), strict=True)
        general = set(listing.general)
        return [
            Located(index.passages[row], listing.documents[place].path, float(score), place not in general)
            for row, place, score in scored
        ]
