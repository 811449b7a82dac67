"""A catalogue's index, opened."""

from pathlib import Path

from mavex.method.catalogue.listing import read_listing
from mavex.method.catalogue.search import PassageIndex
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.models.engine import Engine
from mavex.models.pretrained import Models


class CatalogueIndex:
    def __init__(self, folder: Path, engine: Engine, models: Models) -> None:
        self.folder, self.listing = folder, read_listing(folder)
        self.passages = PassageIndex(folder, self.listing, SentenceEncoder(engine, models))
        self._documents = {item.name: item.documents for item in self.listing.items}

    def documents_about(self, item: str | None) -> list[int]:
        """The item's own, and the general ones."""
        return [*self._documents.get(item or "", ()), *self.listing.general]
