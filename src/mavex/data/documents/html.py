"""HTML, parsed as a browser does. Markdown, Word and reStructuredText files are read through it too."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from mavex.data.documents.limits import MAX_CELLS, MAX_DEPTH, TOO_DEEP, TOO_MANY_CELLS
from mavex.data.documents.scripts import raised
from mavex.data.documents.structure import Outline, UnreadableError
from mavex.data.documents.tables import Cell, GridRow, add_table

LINE, LABEL = "data-mavex-line", "data-mavex-label"
_HEADINGS = {f"h{level}": level for level in range(7)}  # a Word file's title is "h0"
_BLOCKS = frozenset(
    "address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form header hr legend li main menu ol option p pre section summary table tbody td tfoot th thead tr "
    "ul".split()
).union(_HEADINGS)
_UNREAD = {
    "-comment": "comment",
    "nav": "navigation menu",
    "script": "script",
    "template": "template",
    "style": "",
    "svg": "picture",
} | dict.fromkeys(("del", "s", "strike"), "struck-out text")
_UNREAD |= dict.fromkeys(("iframe", "video", "audio", "embed", "object", "canvas"), "embedded media")
_START_TAG = re.compile(r"\n|<[a-zA-Z][^\s/<>]*(?=[\s/>])")
_NESTING = re.compile(r"<(/?)(?:div|span|section|article|blockquote|center|ul|ol|dl|table)[\s>]", re.IGNORECASE)
_MARK = re.compile(rf" {LINE}=\d+ ")


def read_html(path: Path, outline: Outline) -> None:
    _check_nesting((content := path.read_bytes()).decode("latin-1"))
    try:
        source = LexborHTMLParser(content, encoding=True).raw_html.decode()
    except UnicodeDecodeError:
        raise UnreadableError("is not UTF-8, and names no other encoding; save it as UTF-8") from None
    add_html(outline, mark_lines(source))


def mark_lines(source: str, line: int = 1) -> str:
    """Writes each start tag's line into it, since the parser keeps no positions."""

    def mark(found: re.Match[str]) -> str:
        nonlocal line
        line += found[0] == "\n"
        return found[0] if found[0] == "\n" else f"{found[0]} {LINE}={line} "

    return _START_TAG.sub(mark, source)


def add_html(outline: Outline, source: str, unit: str = "line") -> None:
    """`unit` says what the numbers that its tags were marked with count."""
    _check_nesting(source)
    tree = LexborHTMLParser(source)
    if title := tree.css_first("head > title"):
        outline.heading(title.text(), f"line={title.attributes.get(LINE, 1)}", 0)
    if tree.body:
        _Walk(outline, unit).block(tree.body, 0)


def _check_nesting(source: str) -> None:
    """The parser's time grows with the square of the depth, so a file far past the limit must not reach it."""
    if max(accumulate(-1 if closes else 1 for closes in _NESTING.findall(source)), default=0) > 25 * MAX_DEPTH:
        raise UnreadableError(TOO_DEEP)


class _Walk:
    def __init__(self, outline: Outline, unit: str) -> None:
        self._outline, self._unit = outline, unit
        self._line = self._first_line = "1"
        self._pending: list[str] = []  # the text of the paragraph that is open
        self._number = ""  # of the list item whose first paragraph is still to come

    def block(self, node: LexborNode, depth: int) -> None:
        self._children(node, depth)
        self._end_paragraph()

    def _children(self, node: LexborNode, depth: int) -> None:
        start = node.attributes.get("start", "1") if node.tag == "ol" and "type" not in node.attributes else None
        number = int(start) if start and re.fullmatch("[0-9]{1,9}", start) else None
        for child in self._read_children(node, depth):
            if child.tag == "li" and number is not None:
                self._end_paragraph()
                self._number, number = f"{number}. ", number + 1
            self._visit(child, depth + 1)

    def _visit(self, node: LexborNode, depth: int) -> None:
        tag, place = node.tag or "", f"{self._unit}={self._line}"
        if tag in ("-text", "sup", "img", "br"):
            self._add_text(self._text(node, depth))
        elif tag not in _BLOCKS:
            self._children(node, depth)
        else:
            self._end_paragraph()
            if tag in _HEADINGS:
                self._outline.heading(self._text(node, depth), place, _HEADINGS[tag])
            elif tag == "pre":
                self._outline.paragraph(self._text(node, depth), place, "code")
            elif tag == "table" and _holds_data(node):
                self._table(node, depth)
            elif label := node.attributes.get(LABEL) or self._take_summary(node, depth):
                with self._outline.labelled(label, place):
                    self.block(node, depth)
            else:
                self.block(node, depth)
            self._number = ""

    def _read_children(self, node: LexborNode, depth: int) -> Iterator[LexborNode]:
        if depth > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        for child in node.iter(include_text=True):
            if child.tag in _UNREAD:
                self._outline.omit(_UNREAD[child.tag], bool(_UNREAD[child.tag]))
                continue
            if child.is_element_node:
                self._line = child.attributes.get(LINE) or self._line
            yield child

    def _text(self, node: LexborNode, depth: int) -> str:
        """All that is inside, on one line."""
        if node.is_text_node:
            return _MARK.sub("", node.text_content or "")  # what looked like a tag in a text area was marked too
        if node.tag == "img":
            self._outline.omit("picture")
            return f" {node.attributes.get('alt') or ''} "
        text = "".join([self._text(child, depth + 1) for child in self._read_children(node, depth)])
        if node.tag == "sup":
            return raised(text)
        return f" {node.attributes.get(LABEL) or ''} {text} " if node.tag in _BLOCKS or node.tag == "br" else text

    def _take_summary(self, node: LexborNode, depth: int) -> str:
        summary = next((child for child in node.iter() if child.tag in ("summary", "caption")), None)
        if not summary:
            return ""
        text = self._text(summary, depth + 1)
        summary.remove()
        return text

    def _add_text(self, text: str) -> None:
        if self._pending or text.strip():
            self._first_line = self._first_line if self._pending else self._line
            self._pending.append(text)

    def _end_paragraph(self) -> None:
        if self._pending:
            self._outline.paragraph(self._number + "".join(self._pending), f"{self._unit}={self._first_line}")
            self._pending, self._number = [], ""

    def _table(self, table: LexborNode, depth: int) -> None:
        with self._outline.labelled(self._take_summary(table, depth), f"{self._unit}={self._line}"):
            groups = [group for group in self._read_children(table, depth) if group.tag in ("thead", "tbody", "tfoot")]
            add_table(self._outline, [row for group in groups for row in self._rows(group, depth + 1)])

    def _rows(self, group: LexborNode, depth: int) -> list[GridRow]:
        rows = [row for row in self._read_children(group, depth) if row.tag == "tr"]
        covered: list[dict[int, Cell]] = [{} for _ in rows]
        grid, count, empty = [], 0, Cell()
        for at, row in enumerate(rows):
            column, line = 0, row.attributes.get(LINE)
            for node in self._read_children(row, depth + 1):
                if node.tag in ("td", "th"):
                    line = line or self._line
                    cell = Cell(self._text(node, depth + 2), node.tag == "th" or group.tag == "thead")
                    cell.header |= _is_bold(node) and at == 0 and group.tag == "tbody"
                    while column in covered[at]:
                        column += 1
                    below, columns = covered[at : at + _span(node, "rowspan")], _span(node, "colspan")
                    if (count := count + len(below) * columns) > MAX_CELLS:
                        raise UnreadableError(TOO_MANY_CELLS)
                    for cells in below:
                        cells.update(dict.fromkeys(range(column, column + columns), cell))
            cells_of_row = [covered[at].get(place, empty) for place in range(max(covered[at], default=-1) + 1)]
            grid.append(GridRow(cells_of_row, f"{self._unit}={line or self._line}"))
        return grid


def _holds_data(table: LexborNode) -> bool:
    """Some tables only lay out a page."""
    inner = [node for node in table.css(f"table, {', '.join(_HEADINGS)}") if node != table]
    headed = inner and any(cell.tag == "th" for group in table.iter() for row in group.iter() for cell in row.iter())
    return table.attributes.get("role") != "presentation" and bool(headed or not inner)


def _is_bold(cell: LexborNode) -> bool:
    return "".join(node.text() for node in cell.css("b, strong")).split() == cell.text().split()


def _span(cell: LexborNode, attribute: str) -> int:
    given = re.match(r"\s*(\d{1,4})", cell.attributes.get(attribute) or "")
    return max(int(given[1]), 1) if given else 1
