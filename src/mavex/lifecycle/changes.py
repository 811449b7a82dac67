"""Which items and documents differ between two releases' catalogues."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct

from mavex.method.catalogue.listing import NO_LISTING, read_listing
from mavex.method.catalogue.search import read_passages

NAMED, EDITS_SHOWN = 20, 5


class Edit(Struct, frozen=True):
    """A sentence or row. `before` is empty if it was added, and `after` if it was removed."""

    before: str
    after: str


class CatalogueChanges(Struct, frozen=True):
    """`items` and `documents` map a name or a path to what became of it. `edits` are those of each edited document."""

    items: dict[str, str]
    documents: dict[str, str]
    edits: dict[str, list[Edit]]

    def lines(self) -> Iterator[str]:
        for title, changes in (("Items", self.items), ("Documents", self.documents)):
            yield f"{title}: {len(changes) or 'none'} changed"
            for name, change in list(changes.items())[:NAMED]:
                yield f"  {change}: {name}"
                for edit in self.edits.get(name, [])[:EDITS_SHOWN]:
                    yield from (f"    {sign} {text}" for sign, text in (("-", edit.before), ("+", edit.after)) if text)
            if len(changes) > NAMED:
                yield f"  and {len(changes) - NAMED} more, which --json lists"


def catalogue_changes(old: Path | None, new: Path | None) -> CatalogueChanges:
    """From the folders of their indexes. A release may have none."""
    listings = [read_listing(folder) if folder else NO_LISTING for folder in (old, new)]
    items = _changed(*({one.name: sorted(one.photos) for one in side.items} for side in listings), how="other photos")
    documents = _changed(*({one.path: one.digest for one in side.documents} for side in listings), how="edited")
    edited = [path for path, change in documents.items() if change == "edited"]
    before, after = (_sentences(folder, edited) if folder else {} for folder in (old, new))
    return CatalogueChanges(items, documents, {path: list(_edits(before[path], after[path])) for path in edited})


def _changed(*sides: Mapping[str, object], how: str) -> dict[str, str]:
    before, after = sides
    names = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
    return {name: "added" if name not in before else "removed" if name not in after else how for name in names}


def _sentences(folder: Path, paths: list[str]) -> dict[str, list[str]]:
    passages, found = iter(read_passages(folder)), {}
    for document in read_listing(folder).documents:
        held = [next(passages) for _ in range(document.passages)]
        if document.path in paths:
            found[document.path] = [one.text[start:end].strip() for one in held for start, end in one.sentences]
    return found


def _edits(before: list[str], after: list[str]) -> Iterator[Edit]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind != "equal":
            yield from (Edit(*pair) for pair in zip_longest(before[start:end], after[new_start:new_end], fillvalue=""))
