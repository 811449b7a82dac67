"""Removes a document that was published by mistake from all that `mavex` has stored.

A release never changes, so each one that holds the document goes whole, and no rollback can bring it back.
"""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.core.digests import digest_file
from mavex.core.records import CATALOGUE, DOCUMENTS
from mavex.feature_repo.connection import drop_online_store
from mavex.feature_repo.files import KNOWLEDGE, PROPOSAL, READING, FeatureFiles
from mavex.lifecycle.cleanup import delete_release
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.replicas import read_replicas
from mavex.lifecycle.request_log import files_about
from mavex.method.catalogue.listing import LISTING, PARTS, Listing
from mavex.method.knowledge.source import index_folder
from mavex.method.knowledge.text_index import TextIndex
from mavex.release.deployment import require_current
from mavex.release.manifest import read_release
from mavex.storage.home import Home

REMEDY = "take it out of the data folder, run `mavex run`, promote that release, and purge again"


class Purge:
    """Making one only finds what would go. The live release may hold a corrected version, which stays."""

    def __init__(self, home: Home, registry: Registry, document: str) -> None:
        self._home, self._registry, self._reconciler = home, registry, Reconciler(home, registry)
        self.document, self._live = document.partition("#page=")[0], require_current(home).live.version
        versions = [str(found.version) for found in registry.versions()]
        self._recipes = {version: read_release(fetch_release(home, registry, version)).recipe for version in versions}
        indexes = self._find_indexes()
        self.releases = [one for one, recipe in self._recipes.items() if indexes & set(recipe.snapshot.values())]
        self._check()
        self._paths = [
            *self._copies(indexes),
            *files_about(home, self.releases),
            *(home.knowledge / name for name in indexes),
        ]
        features = (FeatureFiles(home.features, view, home.store) for view in (READING, PROPOSAL, KNOWLEDGE))
        self._features = [files for files in features if any(map(files.holding, self._citations))]
        if not (self._paths or self._features):
            raise MavexError(
                f"release {self._live} is live and holds {self.document}; {REMEDY}"
                if self._kept
                else f"nothing holds {self.document}; give its path as an answer cites it"
            )

    @property
    def paths(self) -> list[str]:
        return sorted(str(path.relative_to(self._home.root)) for path in self._paths)

    def lines(self) -> Iterator[str]:
        yield f"To purge {', '.join(sorted(self._names))}, these will be removed:"
        yield from (f"  release {version}, with its reports" for version in self.releases)
        yield from (f"  {path}" for path in self.paths)
        yield from (f"  the rows that cite it in features/offline/{files.name}" for files in self._features)
        if self._kept:
            yield f"Release {self._live} is live, and KEEPS its own version of the document."

    def carry_out(self, who: str) -> None:
        """The record learns of it first, and the indexes go last, so that a purge that was killed can be repeated."""
        home, registry = self._home, self._registry
        removed = list(map(registry.identify, self.releases))
        self._reconciler.note("clean", who, f"purged {self.document} with releases {', '.join(self.releases)}", removed)
        for files in self._features:
            for citation in self._citations:
                files.remove_rows(citation)
        for version in self.releases:
            if DOCUMENTS in self._recipes[version].snapshot:
                drop_online_store(home, self._recipes[version])
            delete_release(home, registry, version)
        for path in self._paths:
            home.store.remove(path)

    def _find_indexes(self) -> set[str]:
        """Also those of runs that made no release, and those with the same content under another name."""
        home, live = self._home, self._recipes[self._live].snapshot
        stored = {folder.name: home.store.read(folder / LISTING) for folder in home.store.folders(home.knowledge)}
        held = {name: msgspec.json.decode(text, type=Listing).documents for name, text in stored.items() if text}
        self._kept = {one.digest for one in held.get(live.get(CATALOGUE, ""), ()) if one.path == self.document}
        found = [one for documents in held.values() for one in documents]
        self._contents = {one.digest for one in found if one.path == self.document} - self._kept
        self._names = {self.document, *(one.path for one in found if one.digest in self._contents)}
        indexes = {name for name, documents in held.items() if self._contents & {one.digest for one in documents}}
        for snapshot in (recipe.snapshot for recipe in self._recipes.values() if DOCUMENTS in recipe.snapshot):
            # A release of format 2 has no listing, so all its versions of the document go.
            if (CATALOGUE not in snapshot or snapshot[CATALOGUE] in indexes) and self._cites(snapshot):
                indexes.add(snapshot[DOCUMENTS])
        self._citations = [f"{name}#".encode() for name in self._names if self._contents or indexes]
        return indexes

    def _cites(self, snapshot: dict[str, str]) -> bool:
        references = TextIndex(index_folder(self._home, snapshot, DOCUMENTS)).references()
        return any(reference.rpartition("#")[0] in self._names or reference in self._names for reference in references)

    def _check(self) -> None:
        if self._live in self.releases:
            raise MavexError(f"release {self._live} is live and holds {' or '.join(sorted(self._names))}; {REMEDY}")
        for replica in read_replicas(self._home):
            if replica.release.version in self.releases and not replica.is_gone:
                raise MavexError(f"{replica.name} still serves release {replica.release.version}; wait, or stop it")

    def _copies(self, indexes: set[str]) -> Iterator[Path]:
        """What was kept to save work, and the reports and runs' folders that may quote it."""
        home = self._home
        yield from (
            path for path in home.store.files(home.cache / PARTS) if path.name.partition("-")[0] in self._contents
        )
        for path in (copy / name for copy in home.cache.glob("data-*") for name in self._names):
            if path.is_file() and digest_file(path) not in self._kept:
                yield path
        for version in self.releases:
            yield from home.reports.glob(f"release-{version}-*")
        for run in home.runs.glob("[0-9]*"):
            recipes = b"".join(path.read_bytes() for path in run.glob("**/index-knowledge/recipe"))
            if any(name.encode() in recipes for name in indexes):
                yield run
