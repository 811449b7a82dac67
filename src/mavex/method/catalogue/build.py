"""Builds a catalogue's index. Each file's work is kept under a key of its content, so an edit redoes only that file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Struct

from mavex.api.errors import InvalidInputError, MavexError
from mavex.api.limits import read_photo
from mavex.core import progress
from mavex.core.code_digest import digest_code
from mavex.core.codec import pack, unpack
from mavex.core.digests import digest, digest_file
from mavex.core.photos import Photo
from mavex.core.records import Array
from mavex.core.workers import map_on, worker_count
from mavex.data.catalogue import CatalogueFiles
from mavex.data.documents.read import read_document
from mavex.method.catalogue import passages
from mavex.method.catalogue.listing import FORMAT, LISTING, IndexedDocument, IndexedItem, Listing
from mavex.method.catalogue.search import build_passage_index
from mavex.method.defaults import default_weights
from mavex.method.recognition import looks
from mavex.method.recognition.signals import Gallery, build_gallery
from mavex.method.recognition.trials import leave_out, with_trials
from mavex.method.retrieval.bertscore import SentenceEncoder
from mavex.models.engine import NETWORKS, Engine
from mavex.models.pretrained import Models

T = TypeVar("T")
K = TypeVar("K")
PARTS = "catalogue-parts"


class _Read(Struct, frozen=True):
    passages: list[passages.Passage]
    vectors: Array
    unread: tuple[str, ...]


class _Name(Struct, frozen=True):
    vector: Array


class CatalogueBuilder:
    def __init__(self, data: Path, engine: Engine, models: Models) -> None:
        self._data, self._engine, self._models = data, engine, models

    def build(self, catalogue: CatalogueFiles, general: Sequence[Path], folder: Path) -> None:
        """`general` are the documents that lie outside the catalogue."""
        places = {path: place for place, path in enumerate([*catalogue.documents, *general])}
        digests = {path: digest_file(path) if path.exists() else "" for path in (*places, *catalogue.photos)}
        items = tuple(
            IndexedItem(one.name, tuple(places[at] for at in one.documents), tuple(digests[at] for at in one.photos))
            for one in catalogue.items
        )
        of_items = {path for item in catalogue.items for path in item.documents}
        documents = self._index_documents({path: digests[path] for path in places}, of_items, folder)
        of_all, defaults = tuple(places[path] for path in places if path not in of_items), default_weights()
        listing = Listing(FORMAT, items, documents, of_all, defaults.ranking, defaults.certainty)
        if items:
            names, photos = {one.name: one.name for one in items}, {path: digests[path] for path in catalogue.photos}
            code = [looks.__name__]
            named = self._remembered("Indexing names", names, _Name, code, ["namer"], self._namer)
            seen = self._remembered("Indexing photos", photos, looks.Looks, code, ["namer", "matcher"], self._looker)
            build_gallery(folder, np.array([name.vector for name in named]), seen)
            listing = with_trials(listing, leave_out(Gallery(folder, items), items))
        (folder / LISTING).write_bytes(msgspec.json.encode(listing))

    def _index_documents(
        self, digests: Mapping[Path, str], of_items: set[Path], folder: Path
    ) -> tuple[IndexedDocument, ...]:
        # Nothing else says what a general document is about, so its passages begin with its folders and its name.
        paths = {path: path.relative_to(self._data) for path in digests}
        titles = {path: () if path in of_items else paths[path].with_suffix("").parts[1:] for path in paths}
        contents = {path: (digests[path], path.suffix.lower(), titles[path]) for path in paths}
        code, load = [passages.__name__, "mavex.data.documents"], partial(self._reader, titles)
        read = self._remembered("Reading documents", contents, _Read, code, ["minilm"], load)
        build_passage_index(folder, [one for part in read for one in part.passages], [part.vectors for part in read])
        return tuple(
            IndexedDocument(paths[path].as_posix(), digests[path], len(part.passages), part.unread)
            for path, part in zip(paths, read, strict=True)
        )

    def _remembered(
        self,
        step: str,
        contents: Mapping[K, object],
        kind: type[T],
        modules: Iterable[str],
        roles: Iterable[str],
        load: Callable[[], Callable[[K], T]],
    ) -> list[T]:
        """A result for each of the `contents`. `load` makes a worker, and is not called if all are known."""
        home = self._models.home
        method = digest(
            digest_code(NETWORKS, *modules), [self._models.digests[role] for role in roles], self._engine.precision
        )
        paths = {source: home.cache / PARTS / digest(step, method, content) for source, content in contents.items()}
        found: dict[Path, T] = {}
        for path in set(paths.values()).intersection(home.store.files(home.cache / PARTS)):
            with suppress(msgspec.MsgspecError, ValueError):  # a damaged one is made again
                found[path] = unpack(home.store.read(path) or b"", kind)
        if missing := {path: source for source, path in paths.items() if path not in found}:
            workers = [load() for _ in range(worker_count())]
            results = map_on(workers, lambda work, source: work(source), missing.values())
            for path, result in zip(progress.track(step, missing), results, strict=True):
                home.store.write(path, pack(result))
                found[path] = result
        return [found[path] for path in paths.values()]

    def _reader(self, titles: Mapping[Path, tuple[str, ...]]) -> Callable[[Path], _Read]:
        encoder = SentenceEncoder(self._engine, self._models)

        def read(path: Path) -> _Read:
            document, names = read_document(path), titles[path]
            title = " ".join([*names[:-1], document.title or names[-1]]) if names else ""
            found = list(passages.split_passages(document, title))
            vectors = np.array([one.sentence for one in encoder.embed([one.text for one in found])])
            return _Read(found, vectors, document.unread)

        return read

    def _namer(self) -> Callable[[str], _Name]:
        encoder = looks.NameEncoder(self._engine, self._models)
        return lambda name: _Name(encoder.embed([name])[0])

    def _looker(self) -> Callable[[Path], looks.Looks]:
        looker = looks.Looker(self._engine, self._models)

        def look(path: Path) -> looks.Looks:
            try:
                return looker.look(Photo(read_photo(path)))
            except InvalidInputError as error:
                raise MavexError(f"{path}: {error}") from None

        return look
