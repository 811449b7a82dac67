"""What every document becomes, and the outline through which a reader builds it."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct

type Kind = Literal["heading", "paragraph", "code", "row"]
# A longer heading is a paragraph in large letters.
MAX_HEADING_WORDS = 20
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))


class UnreadableError(Exception):
    """Why a file cannot be read, in words that follow its name."""


class Block(Struct, frozen=True):
    """`place` is a URL fragment, such as `page=4`, and `headings` are those above it, outermost first.

    A row has `cells` in place of a `text`: each is a column's name, which may be empty, and a value.
    """

    kind: Kind
    text: str
    place: str
    headings: tuple[str, ...]
    cells: tuple[tuple[str, str], ...] = ()


class Document(Struct, frozen=True):
    """`title` is empty unless the file declares one. `unread` names each part that is in no block."""

    title: str
    blocks: tuple[Block, ...]
    unread: tuple[str, ...]


def tidy(text: str) -> str:
    """With single spaces, and with accents composed, or an index would split words at them."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).translate(_INVISIBLE)).split())


class Outline:
    def __init__(self) -> None:
        self.title = ""
        self._blocks: list[Block] = []
        self._headings: list[tuple[float, str]] = []
        self._fixed = 0  # how many of the headings are labels in force, or stand above one
        self._unread: Counter[str] = Counter()

    def heading(self, text: str, place: str, level: float) -> None:
        """It ends the sections of the same or a higher `level`."""
        if len(text.split()) > MAX_HEADING_WORDS:
            self.paragraph(text, place)
        elif text := tidy(text):
            while len(self._headings) > self._fixed and self._headings[-1][0] >= level:
                self._headings.pop()
            self._add("heading", text, place)
            self._headings.append((level, text))

    @contextmanager
    def labelled(self, label: str, place: str) -> Iterator[None]:
        """A heading that ends with its content, as that of a tab, a note or a table does."""
        headings, fixed = self._headings.copy(), self._fixed
        self._fixed = len(headings)
        self.heading(label, place, 0)
        self._fixed = len(self._headings)
        yield
        self._headings, self._fixed = headings, fixed

    def paragraph(self, text: str, place: str, kind: Kind = "paragraph") -> None:
        if text := tidy(text):
            self._add(kind, text, place)

    def row(self, cells: Sequence[tuple[str, str]], place: str) -> None:
        self._add("row", "", place, tuple(cells))

    def omit(self, what: str, count: int = 1) -> None:
        self._unread[what] += count

    def document(self) -> Document:
        unread = (what if count == 1 else f"{what} ({count:,})" for what, count in self._unread.items() if count)
        return Document(tidy(self.title), tuple(self._blocks), tuple(unread))

    def _add(self, kind: Kind, text: str, place: str, cells: tuple[tuple[str, str], ...] = ()) -> None:
        self._blocks.append(Block(kind, text, place, tuple(heading for _, heading in self._headings), cells))
