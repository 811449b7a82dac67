"""Plain text. No character in it is markup, so none is removed."""

import re
from itertools import groupby
from pathlib import Path

from mavex.data.documents.structure import Outline
from mavex.data.documents.tables import Cell, GridRow, add_table
from mavex.data.table import read_text

_RULE = re.compile(r"\s*([-=~_*#+])(?:\s*[-=~_*#+|]){2,}\s*")
# Other lines go on from the one before, as they do in wrapped text.
_ITEM = re.compile(r"\s*(?:[-*•]\s|\d{1,2}[.)]\s|[A-Z][^\n:.]{0,30}:\s)")
_COLUMN_GAP = re.compile(r" *\t *| {2,}")
MAX_TITLE_WORDS = 6


def read_plain_text(path: Path, outline: Outline) -> None:
    lines = enumerate(read_text(path).split("\n"), 1)
    groups = [list(group) for filled, group in groupby(lines, lambda line: bool(line[1].strip())) if filled]
    for at, group in enumerate(groups):
        number, first = group[0]
        underlined = len(group) > 1 and _RULE.fullmatch(group[1][1]) and not _COLUMN_GAP.search(first.strip())
        alone = len(group) == 1 and len(first.split()) <= MAX_TITLE_WORDS and not re.search(r"[.:!?]", first)
        if not _RULE.fullmatch(first) and (underlined or (alone and at == 0)):
            outline.heading(first, f"line={number}", 1 if at == 0 else 2)
            group = group[1:]
        _add_lines(outline, [(f"line={number}", line) for number, line in group if not _RULE.fullmatch(line)])


def _add_lines(outline: Outline, lines: list[tuple[str, str]]) -> None:
    grid = [GridRow([Cell(text) for text in _COLUMN_GAP.split(line.strip(" "))], place) for place, line in lines]
    widths = {len(row.cells) for row in grid}
    # Typists put two spaces after a full stop, and that makes no table.
    if len(grid) > 1 and len(widths) == 1 and widths != {1} and not all(".  " in line for _, line in lines):
        add_table(outline, grid)
        return
    paragraphs: list[tuple[str, list[str]]] = []
    for place, line in lines:
        if not paragraphs or _ITEM.match(line):
            paragraphs.append((place, []))
        paragraphs[-1][1].append(line)
    for place, parts in paragraphs:
        outline.paragraph(" ".join(parts), place)
