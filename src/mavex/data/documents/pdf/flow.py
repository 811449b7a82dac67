"""Lines in reading order become headings, paragraphs and table rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from mavex.data.documents.pdf.shapes import BULLETS, Table, Text, is_marker
from mavex.data.documents.structure import Outline
from mavex.data.documents.tables import Cell, GridRow, add_table, count_header_rows

type Column = Sequence[Text | Table]
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_BROKEN = re.compile(r"([A-Za-z]+)[-\u00ad]\n([a-z]+)")
_ENDED = re.compile(r"""[.!?:]["\u201d)]?$""")
_NO_HEADING = re.compile(rf"[{''.join(BULLETS)}]|Fig(ure|\.) ?\d")
_LABEL = re.compile(r"[A-Z][^:.]{0,40}: ")


class Flow:
    def __init__(self, outline: Outline, pages: Sequence[Sequence[Column]]) -> None:
        self._outline, self._pages = outline, pages
        lines = [box for page in pages for column in page for box in column if isinstance(box, Text)]
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[round(line.size, 1)] += len(line.text)
        self._size = max(sizes, key=sizes.__getitem__, default=10)
        text = "\n".join(line.text for line in lines)
        self._words = set(_WORD.findall(_BROKEN.sub(" ", text).lower()))
        self._hyphenates = any((start + end).lower() in self._words for start, end in _BROKEN.findall(text))
        self._header: list[Sequence[Cell]] = []  # of a table that ended the page before
        self._unfinished = ""  # a sentence that did

    def write(self, asides: Sequence[Sequence[str]]) -> None:
        """`asides` are each page's texts that belong to no line."""
        for number, page in enumerate(self._pages, 1):
            for at, part in enumerate(self._parts(page)):
                header, unfinished = (self._header, self._unfinished) if at == 0 else ([], "")
                self._header, self._unfinished = [], ""
                if isinstance(part, Table):
                    self._table(part, header, f"page={number}")
                else:
                    self._text(part, unfinished, f"page={number}")
            for aside in asides[number - 1]:
                self._outline.paragraph(aside, f"page={number}")

    def _parts(self, page: Sequence[Column]) -> Iterator[list[Text] | Table]:
        lines: list[Text] = []
        for column in page:
            right = max(box.right for box in column)
            for at, box in enumerate(column):
                goes_on = lines and isinstance(box, Text) and (
                    _same_paragraph(lines, box, right) if at else _same_sentence(lines[-1], box)
                )  # fmt: skip
                if lines and not goes_on:
                    yield lines
                    lines = []
                if isinstance(box, Table):
                    yield box
                else:
                    lines.append(box)
        if lines:
            yield lines

    def _table(self, table: Table, earlier_header: Sequence[Sequence[Cell]], place: str) -> None:
        """A table that goes on from the page before, with no header of its own, takes the one that it had there."""
        rows = [GridRow(cells, place) for cells in table.rows]
        names_over_values = [row.has_values() for row in rows[:2]] == [False, True]
        headed = names_over_values or all(cell.header for cell in rows[0].filled())
        if earlier_header and len(earlier_header[0]) == len(rows[0].cells) and not headed:
            rows[:0] = [GridRow(cells, place) for cells in earlier_header]
        self._header = [row.cells for row in rows[: count_header_rows(rows) if rows[1:] else 1]]
        add_table(self._outline, rows)

    def _text(self, lines: Sequence[Text], unfinished: str, place: str) -> None:
        first, text = lines[0], "\n".join(line.text for line in lines)
        stands_out = first.size > 1.15 * self._size or (first.bold and first.size > 0.85 * self._size)
        if stands_out and re.search(r"[A-Za-z]{3}", text) and not _NO_HEADING.match(text) and text[-1] not in ".,;":
            self._outline.heading(self._unwrapped(text), place, -round(first.size) + 0.5 * (not first.bold))
            return
        if unfinished and (text[0].islower() or text[0].isdigit()):
            text = f"{unfinished}\n{text}"  # said again, so that the sentence is whole on the page where it ends
        self._outline.paragraph(text := self._unwrapped(text.lstrip("".join(BULLETS))), place)
        if not _ENDED.search(text) and len(lines[-1].text.split()) > 3:
            self._unfinished = re.split(r"(?<=[a-z]{4}[.!?]) (?=[A-Z])", text)[-1]

    def _unwrapped(self, text: str) -> str:
        """A hyphen at a line's end is dropped where the rest of the document suggests that it only broke a word."""

        def mend(broken: re.Match[str]) -> str:
            start, end = broken[1].lower(), broken[2]
            compound = f"{start}-{end}" in self._words or {start, end} <= self._words or not self._hyphenates
            return broken[1] + "-" * (compound and start + end not in self._words) + end

        return re.sub(r"(?<=\w-)\n", "", _BROKEN.sub(mend, text)).replace("\n", " ")


def _same_paragraph(lines: Sequence[Text], line: Text, right: float) -> bool:
    last = lines[-1]
    gap, overlap = line.middle - last.middle, min(last.right, line.right) - max(last.left, line.left)
    if not 0.8 < line.size / last.size < 1.25 or gap > 2.3 * line.size or overlap < 0 or _opens_item(line, last):
        return False
    if line.text[0].islower() and not _ENDED.search(last.text):
        return True
    spacing = last.middle - lines[max(len(lines) - 2, 0)].middle
    if line.bold != last.bold or gap > max(1.65 * line.size, 1.15 * spacing):
        return False
    # A line that stops short of the margin, with room for the next word, was ended on purpose.
    next_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    wrapped = right - last.right < next_word + 0.2 * (right - last.left)
    return (wrapped and not _LABEL.match(line.text)) or (line.text[0].isdigit() and last.text[-1].islower())


def _opens_item(line: Text, last: Text) -> bool:
    first = line.text.split()[0]
    marked = (is_marker(first) or first == "-") and first != line.text
    return line.text[0] in BULLETS or (marked and line.left <= last.left + 3 * line.size)


def _same_sentence(last: Text, line: Text) -> bool:
    """From the foot of one column to the head of the next."""
    starts_small = line.text[0].islower() or (line.text[0].isdigit() and not is_marker(line.text.split()[0]))
    return starts_small and not _ENDED.search(last.text) and len(last.text.split()) > 3 and last.bold == line.bold
