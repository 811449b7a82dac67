"""A document as passages: runs of sentences or table rows from one section, short enough for a reader."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from mavex.api.answers import Evidence
from mavex.core.records import DOCUMENTS, IMAGES, WIKIPEDIA
from mavex.data.documents.structure import Block, Document
from mavex.method.knowledge.documents import context_of, statements

# A passage ends before it passes the first. One sentence or row may have as many as the second.
WORDS, MAX_WORDS = 60, 100
HEADINGS = 2


class Passage(Struct, frozen=True, array_like=True):
    """`places` has where each sentence or row starts in the `text`, and its place in the file, such as `page=4`."""

    text: str
    places: tuple[tuple[int, str], ...]

    @property
    def lead(self) -> str:
        """Its headings."""
        return self.text[: self.places[0][0]]

    @property
    def sentences(self) -> list[tuple[int, int]]:
        """Where each sentence or row starts and ends."""
        return list(pairwise([*(start for start, _ in self.places), len(self.text)]))

    def around(self, start: int, end: int) -> str:
        """The headings, and the sentences or rows that this span touches."""
        return self.lead + "".join(self.text[at:to] for at, to in self.sentences if at < end and to > start).strip()

    def place_of(self, offset: int) -> str:
        return next((place for start, place in reversed(self.places) if start <= offset), self.places[0][1])


class Located(NamedTuple):
    """`path` is the passage's file or article, and is empty for text in the photo. `score` is its fit to a question."""

    passage: Passage
    path: str
    score: float
    about_item: bool

    def evidence(self, offset: int = 0) -> Evidence:
        """It cites the place of the sentence at `offset`. An article's sentences have none."""
        if not (place := self.passage.place_of(offset)):
            return Evidence(WIKIPEDIA, self.passage.text, self.path, self.score)
        return Evidence(DOCUMENTS if self.path else IMAGES, self.passage.text, f"{self.path}#{place}", self.score)


def split_passages(document: Document, title: str = "") -> Iterator[Passage]:
    """Each begins with the `title` and its nearest headings, which often name what its values are."""
    blocks = [block for block in document.blocks if block.kind != "heading"] or document.blocks
    for (headings, *_), section in groupby(blocks, _section):
        lead = " > ".join(context_of([title, *headings[-HEADINGS:]]))
        text, words = "", 0
        places: list[tuple[int, str]] = []
        for block in section:
            for sentence in statements(block, MAX_WORDS):
                if words and words + len(sentence.split()) > WORDS:
                    yield Passage(text.rstrip(), tuple(places))
                    text, words, places = "", 0, []
                text = text or (lead and f"{lead}: ")
                places.append((len(text), block.place))
                text += sentence + (" " if sentence.endswith((".", "!", "?", ":")) else ". ")
                words += len(sentence.split())
        if words:
            yield Passage(text.rstrip(), tuple(places))


def _section(block: Block) -> tuple[tuple[str, ...], bool, str]:
    """A passage is on one page, and is all code or has none."""
    return block.headings, block.kind == "code", block.place if block.place.startswith("page=") else ""
