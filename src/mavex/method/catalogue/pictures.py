"""What callers may see of a catalogue: a reference photo of each item, and the PDF pages that an answer cites."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from mavex.api.answers import Answer, Illustrated
from mavex.core.photos import as_jpeg
from mavex.method.catalogue.listing import read_listing
from mavex.method.catalogue.names import ItemNames

THUMBNAILS, ENDS = "thumbnails.npy", "thumbnail-ends.npy"
PAGE_SIDE, FOUND = 1400, 12


def write_thumbnails(folder: Path, files: Sequence[bytes]) -> None:
    np.save(folder / THUMBNAILS, np.frombuffer(b"".join([b"\0", *files]), np.uint8))  # an empty file cannot be mapped
    np.save(folder / ENDS, np.cumsum([1, *map(len, files)]))


def keep_pdf(folder: Path, document: Path, digest: str) -> None:
    if document.suffix.lower() == ".pdf":
        shutil.copyfile(document, folder / f"{digest}.pdf")


class Pictures:
    """From a release's indexes, of which it may lack either."""

    def __init__(self, catalogue: Path | None, gallery: Path | None, *, show_pages: bool) -> None:
        self._places, self._pdfs = dict[str, int](), dict[str, Path]()
        if catalogue:
            listing = read_listing(catalogue)
            self._places = {item.name: place for place, item in enumerate(listing.items)}
            self._pdfs = {one.path: catalogue / f"{one.digest}.pdf" for one in listing.documents if show_pages}
        if gallery:
            self._thumbnails, self._ends = np.load(gallery / THUMBNAILS, "r"), np.load(gallery / ENDS)
        self._names = ItemNames(list(self._places))

    def illustrate(self, answer: Answer) -> Illustrated:
        """The page is that of the answer's first evidence. A guess that the documents do not bear out has none."""
        cited = answer.candidates[0].evidence[: answer.doubt in (None, "unsure")]
        pages = {one.reference: page for one in cited if (page := self._page(one.reference))}
        return Illustrated(answer, self._photos(item.name for item in answer.items), pages)

    def find(self, text: str) -> dict[str, bytes]:
        return self._photos(self._names.search(text, FOUND))

    def _photos(self, names: Iterable[str]) -> dict[str, bytes]:
        """An item that has no photo gets an empty one."""
        places = {name: self._places[name] for name in names if name in self._places}
        return {name: self._thumbnails[slice(*self._ends[at : at + 2])].tobytes() for name, at in places.items()}

    def _page(self, reference: str) -> bytes | None:
        path, _, number = reference.rpartition("#page=")
        if not (path in self._pdfs and number.isdecimal() and self._pdfs[path].exists()):
            return None
        import pypdfium2

        with closing(pypdfium2.PdfDocument(self._pdfs[path])) as document:
            page = document[int(number) - 1]
            return as_jpeg(page.render(PAGE_SIDE / max(page.get_size())).to_pil(), PAGE_SIDE)
