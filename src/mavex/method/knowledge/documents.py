"""A team's own documents, such as manuals, as sentences and table rows that can be read alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from mavex.core.records import DOCUMENTS
from mavex.data.documents.read import is_document, read_document
from mavex.data.documents.structure import Block, Document, tidy
from mavex.data.files import files_under
from mavex.data.table import Report, refuse
from mavex.method.knowledge.decontextualise import under_headings
from mavex.method.knowledge.sentences import split_sentences
from mavex.method.knowledge.source import Fact
from mavex.method.knowledge.wikipedia import prominence

FOLDERS = (DOCUMENTS, "manuals")
# A fact's words, and how many of them may go to its headings, and to the name of its row or of a column.
MAX_WORDS, MAX_CONTEXT_WORDS, MAX_NAME_WORDS = 120, 40, 12
# Code repeats the names in the text around it, and should be found after that text.
CODE_WEIGHT = 0.25


@dataclass(frozen=True)
class Documents:
    """A record is a file. Its sentences say where they stand, as a manual's seldom name the product."""

    data: Path
    """References are paths from this folder."""
    rewrite: bool = True
    """Whether sentences are decontextualised."""
    unread: dict[Path, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """The parts that were left out of each file read so far."""

    def files(self, data: Path) -> list[Path]:
        return [path for folder in FOLDERS for path in files_under(data / folder) if is_document(path)]

    def other_files(self) -> list[Path]:
        """Those among the documents that are not read at all."""
        read = set(self.files(self.data))
        return [path for folder in FOLDERS for path in files_under(self.data / folder) if path not in read]

    def count(self, path: Path) -> int:
        return 1

    def read(self, path: Path, skip: int, report: Report = refuse) -> Iterator[list[Fact]]:
        if not skip:
            document = read_document(path)
            if document.unread:
                self.unread[path] = document.unread
            yield list(self._facts(document, path.relative_to(self.data)))

    def _facts(self, document: Document, path: Path) -> Iterator[Fact]:
        # The product's name is often only in the name of the file or of its folder.
        names = [tidy(re.sub(r"[-_]+", " ", name)) for name in (*path.parent.parts[1:], path.stem)]
        names[-1] = document.title or names[-1]
        place = 0
        for block, following in zip_longest(document.blocks, document.blocks[1:]):
            if block.kind == "heading":
                place = 0
                if self.rewrite and following and block.text in context_of([*names, *following.headings]):
                    continue  # it is said with what follows
            headings = [*names, *block.headings]
            context = context_of(headings) if self.rewrite else []
            for text in statements(block, MAX_WORDS - sum(len(heading.split()) for heading in context)):
                weight = prominence(place) * (CODE_WEIGHT if block.kind == "code" else 1)
                yield Fact(under_headings(text, context), f"{path.as_posix()}#{block.place}", headings[-1], weight)
                place += 1


def context_of(headings: Sequence[str]) -> list[str]:
    """Where they are too long, the first ones, which name the product, and the last, which names the topic."""
    kept = [heading for heading in dict.fromkeys(headings) if heading]
    while sum(len(heading.split()) for heading in kept) > MAX_CONTEXT_WORDS:
        del kept[-2 if len(kept) > 1 else 0]
    return kept


def statements(block: Block, room: int) -> Iterator[str]:
    """Each of at most `room` words. Unlike an article's, none is dropped: "Capacity: 1.7 litres" may be the answer."""
    if block.kind == "row":
        yield from _row_statements(block.cells, room)
    else:
        for sentence in split_sentences(block.text) if block.kind == "paragraph" else [block.text]:
            yield from _cut(sentence, room)


def _row_statements(cells: Sequence[tuple[str, str]], room: int) -> Iterator[str]:
    """A row that is too long is cut between its cells or their sentences, and each part begins with its first cell."""
    named = [f"{column}: {value}" if column else value for column, value in cells]
    if len((whole := "; ".join(named)).split()) <= room:
        yield whole
        return
    row_name = named[:1] if len(named[0].split()) <= 2 * MAX_NAME_WORDS else []
    room -= len(" ".join(row_name).split())
    parts: list[str] = []
    for column, value in cells[len(row_name) :]:
        for part in _cell_parts(column, value, room):
            if parts and len(" ".join([*parts, part]).split()) > room:
                yield "; ".join(row_name + parts)
                parts = []
            parts.append(part)
    yield "; ".join(row_name + parts)


def _cell_parts(column: str, value: str, room: int) -> Iterator[str]:
    if (length := len(column.split())) > 2 * MAX_NAME_WORDS:
        column, value, length = "", f"{column}: {value}", 0
    for sentence in [value] if length + len(value.split()) <= room else split_sentences(value):
        yield from (f"{column}: {part}" if column else part for part in _cut(sentence, room - length))


def _cut(text: str, room: int) -> Iterator[str]:
    words = text.split()
    return (" ".join(words[start : start + room]) for start in range(0, len(words), room))
