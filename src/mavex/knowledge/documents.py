"""A team's own documents, such as manuals: Markdown and plain text."""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from mavex.data.files import files_under
from mavex.data.table import Report, read_text, refuse
from mavex.knowledge.decontextualise import under_headings
from mavex.knowledge.source import Fact
from mavex.knowledge.wikipedia import MAX_WORDS, prominence, split_sentences
from mavex.records import DOCUMENTS

FOLDERS = (DOCUMENTS, "manuals")
SUFFIXES = (".md", ".markdown", ".txt")
# These are picked up too, so that a manual is never left out in silence.
UNSAVED = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".htm", ".html")
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_TAG = re.compile(r"<!--.*?-->|<[^<>]*>", re.DOTALL)
# In plain text, an indented paragraph is no code.
_PARSER = MarkdownIt().enable("table").disable("code")


@dataclass(frozen=True)
class Documents:
    """A record is a file. Its sentences say where they stand, as a manual's seldom name the product."""

    data: Path
    """References are paths from this folder."""
    rewrite: bool = True
    """Whether sentences are decontextualised."""

    def files(self, data: Path) -> list[Path]:
        found = [path for folder in FOLDERS for path in files_under(data / folder)]
        saved = {path.with_suffix("") for path in found if path.suffix.lower() in SUFFIXES}
        return [
            path
            for path in found
            if path.suffix.lower() in SUFFIXES or (path.suffix.lower() in UNSAVED and path.with_suffix("") not in saved)
        ]

    def count(self, path: Path) -> int:
        return 1

    def read(self, path: Path, skip: int, report: Report = refuse) -> Iterator[list[Fact]]:
        if path.suffix.lower() in UNSAVED:
            report(f"{path} is not Markdown or plain text; save it as {path.stem}.md or {path.stem}.txt")
        elif not skip:
            yield self._facts(path)

    def _facts(self, path: Path) -> list[Fact]:
        text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), read_text(path))
        text = unicodedata.normalize("NFC", text)  # or the index would split words at their accents
        headings, facts, place = {1: re.sub(r"[-_\s]+", " ", path.stem)}, [], 0
        name = path.relative_to(self.data).as_posix()
        for line, level, block in _blocks(text):
            if level:
                headings, place = {above: own for above, own in headings.items() if above < level} | {level: block}, 0
                continue
            for sentence in _sentences(block):
                alone = under_headings(sentence, list(headings.values())) if self.rewrite else sentence
                facts.append(Fact(alone, f"{name}#line={line}", headings[max(headings)], prominence(place)))
                place += 1
        return facts


def _blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """Each heading, paragraph, list item and table row: its line, its level if it is a heading, and its words."""
    line, level = 1, 0
    columns: list[str] = []
    cells: list[str] = []
    for token in _PARSER.parse(text):
        line = token.map[0] + 1 if token.map else line
        match token.type:
            case "heading_open" | "paragraph_open":
                level = int(token.tag[1]) if token.type == "heading_open" else 0
            case "inline":
                cells.append(_words(token))
            case "heading_close" | "paragraph_close":
                if block := cells.pop():
                    yield line, level, block
            case "table_open":
                columns = []
            case "tr_close":
                if columns:
                    named = (f"{column} {cell}".strip() for column, cell in zip(columns, cells, strict=True) if cell)
                    yield line, 0, ", ".join(named)
                columns, cells = columns or cells, []
            case "html_block":
                yield line, 0, " ".join(html.unescape(_TAG.sub(" ", token.content)).split())


def _words(inline: Token) -> str:
    kept = (
        one.content if one.type in ("text", "code_inline") else " " * (one.tag == "br") for one in inline.children or []
    )
    return " ".join("".join(kept).split())


def _sentences(block: str) -> Iterator[str]:
    """Unlike an article's, none is dropped: "Capacity: 1.7 litres" may be what the manual is read for."""
    for words in split_sentences(block):
        for start in range(0, len(words), MAX_WORDS):
            yield " ".join(words[start : start + MAX_WORDS])
