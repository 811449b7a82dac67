"""Builds the index of a catalogue's documents."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import Struct, structs

from mavex.core.records import Array
from mavex.data.catalogue import CatalogueFiles
from mavex.data.documents.read import read_document
from mavex.method.catalogue.build_gallery import read_trials
from mavex.method.catalogue.listing import FORMAT, LISTING, IndexedDocument, IndexedItem, Listing
from mavex.method.catalogue.networks import PASSAGE_ENCODER
from mavex.method.catalogue.parts import PartCache
from mavex.method.catalogue.passages import Passage, split_passages
from mavex.method.catalogue.pictures import keep_pdf
from mavex.method.catalogue.search import build_passage_index, terms
from mavex.method.defaults import default_weights
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.models.engine import Engine
from mavex.models.pretrained import Models


class _Read(Struct, frozen=True):
    """`terms` are each passage's words as they are searched, with spaces between them."""

    passages: list[Passage]
    vectors: Array
    terms: list[str]
    unread: tuple[str, ...]


class CatalogueBuilder:
    """`digests` has each file's."""

    def __init__(self, data: Path, digests: Mapping[Path, str], engine: Engine, models: Models) -> None:
        self._data, self._digests, self._engine, self._models = data, digests, engine, models

    def build(self, catalogue: CatalogueFiles, general: Sequence[Path], gallery: Path | None, folder: Path) -> None:
        """`general` are the documents that lie outside the catalogue."""
        places, digests = {path: place for place, path in enumerate([*catalogue.documents, *general])}, self._digests
        items = tuple(
            IndexedItem(one.name, tuple(places[at] for at in one.documents), tuple(digests[at] for at in one.photos))
            for one in catalogue.items
        )
        of_items = {path for item in catalogue.items for path in item.documents}
        documents = self._index_documents(list(places), of_items, folder)
        of_all, defaults = tuple(places[path] for path in places if path not in of_items), default_weights()
        listing = Listing(FORMAT, items, documents, of_all, defaults.ranking, defaults.certainty)
        if gallery:
            listing = structs.replace(listing, **structs.asdict(read_trials(gallery)))
        (folder / LISTING).write_bytes(msgspec.json.encode(listing))

    def _index_documents(self, files: Sequence[Path], of_items: set[Path], folder: Path) -> tuple[IndexedDocument, ...]:
        # Nothing else says what a general document is about, so its passages begin with its folders and its name.
        paths, digests = {path: path.relative_to(self._data) for path in files}, self._digests
        titles = {path: () if path in of_items else paths[path].with_suffix("").parts[1:] for path in paths}
        modules = split_passages.__module__, terms.__module__, "mavex.data.documents"
        read = PartCache(self._engine, self._models, modules, ["minilm"]).get_all(
            "Reading documents",
            {path: (digests[path], path.suffix.lower(), titles[path]) for path in paths},
            _Read,
            lambda: self._reader(titles),
        )
        found, words = [one for part in read for one in part.passages], [one for part in read for one in part.terms]
        build_passage_index(folder, found, [part.vectors for part in read], words)
        for path in files:
            keep_pdf(folder, path, digests[path])
        return tuple(
            IndexedDocument(paths[path].as_posix(), digests[path], len(part.passages), part.unread)
            for path, part in zip(paths, read, strict=True)
        )

    def _reader(self, titles: Mapping[Path, tuple[str, ...]]) -> Callable[[Path], _Read]:
        encoder = SentenceEncoder(self._engine, self._models, PASSAGE_ENCODER)

        def read(path: Path) -> _Read:
            document, names = read_document(path), titles[path]
            title = " ".join([*names[:-1], document.title or names[-1]]) if names else ""
            found = list(split_passages(document, title))
            texts = [one.text for one in found]
            vectors = np.array([one.sentence for one in encoder.embed(texts)])
            return _Read(found, vectors, list(map(" ".join, terms(texts))), document.unread)

        return read
