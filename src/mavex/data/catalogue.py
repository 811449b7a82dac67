"""Finds the items of a data folder's `catalogue/`, and each one's photos and documents."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mavex.core.photos import SUFFIXES
from mavex.data.documents.read import is_document
from mavex.data.documents.structure import tidy
from mavex.data.files import files_under

FOLDER = "catalogue"
# Such a folder sorts the files of one item, and is no item itself.
_SORTING = re.compile(
    r"(reference[-_ ]?)?(photo|image|img|picture|pic)s?|docs?|document(s|ation)?|manuals?|datasheets?|guides?|pdfs?",
    re.IGNORECASE,
)
# The pictures of a saved web page or of a documentation site. They are figures, and may show anything.
_FIGURES = re.compile(r".*_files|assets|figures|_?static", re.IGNORECASE)


class ItemFiles(NamedTuple):
    """`documents` ends with those of the groups that the item is in."""

    name: str
    folder: Path
    photos: list[Path]
    documents: list[Path]


class CatalogueFiles(NamedTuple):
    """`strays` are photos that belong to no item, and `unread` are files of any other kind."""

    items: list[ItemFiles]
    documents: list[Path]
    strays: list[Path]
    unread: list[Path]

    @property
    def photos(self) -> list[Path]:
        return [photo for item in self.items for photo in item.photos]


def find_catalogue(data: Path) -> CatalogueFiles:
    root = data / FOLDER
    files = files_under(root)
    documents = [path for path in files if is_document(path)]
    items = list(_items_in(root, [path for path in files if _is_photo(path, root)] + documents, root))
    # Two groups may each have a "K2".
    counts = Counter(item.name.casefold() for item in items)
    items = [
        item._replace(name=tidy(item.folder.relative_to(root).as_posix())) if counts[item.name.casefold()] > 1 else item
        for item in items
    ]
    placed = {*documents, *(photo for item in items for photo in item.photos)}
    left = [path for path in files if path not in placed]
    strays = [path for path in left if _is_photo(path, root)]
    return CatalogueFiles(items, documents, strays, [path for path in left if not _is_photo(path, root)])


def _is_photo(path: Path, root: Path) -> bool:
    below_item = path.relative_to(root).parts[1:-1]
    return path.suffix.lower() in SUFFIXES and not any(map(_FIGURES.fullmatch, below_item))


def _items_in(folder: Path, files: Sequence[Path], root: Path, inherited: Sequence[Path] = ()) -> Iterator[ItemFiles]:
    """A folder with photos of its own is an item. So is one with documents of its own, unless it has folders with
    photos: then it is a group, and its documents are about all of its items."""
    direct, below = list[Path](), defaultdict[Path, list[Path]](list)
    for path in files:
        first, *rest = path.relative_to(folder).parts
        sorting = folder != root and (_SORTING.fullmatch(first) or _FIGURES.fullmatch(first))
        (below[folder / first] if rest and not sorting else direct).append(path)
    photos, documents = ([path for path in files if _is_photo(path, root) == wanted] for wanted in (True, False))
    if folder != root and direct and (not photos or set(photos) & set(direct)):
        yield ItemFiles(tidy(folder.name), folder, photos, [*documents, *inherited])
    else:
        shared = [path for path in direct if not _is_photo(path, root)]
        for child, held in sorted(below.items()):
            yield from _items_in(child, held, root, [*shared, *inherited])
