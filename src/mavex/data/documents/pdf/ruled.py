"""Tables that rules divide into cells."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from mavex.data.documents.pdf.shapes import Page, Rule, Table, Text, cell_of, join, lines_of
from mavex.data.documents.pdf.unruled import rows_of_lines
from mavex.data.documents.tables import Cell, looks_like_value

# Rules this near each other meet, or are one.
SNAP = 3.0
# A page with more is a drawing.
MAX_RULES = 1500


def take_ruled_tables(page: Page) -> list[Table]:
    """Their words are taken out of the page."""
    page.horizontal, page.vertical = _merged(page.horizontal), _merged(page.vertical)
    tables = []
    # The smallest first, since a frame around the page may hold tables.
    for horizontal, vertical in sorted(_grids(page), key=lambda grid: max(rule.end - rule.start for rule in grid[1])):
        xs = _edges([rule.at for rule in vertical], horizontal)
        ys = _edges([rule.at for rule in horizontal], vertical)
        inside = [word for word in page.words if ys[0] < word.middle < ys[-1] and xs[0] < _centre(word) < xs[-1]]
        if len(xs) > 2 and len(inside) >= 4 and (rows := _rows(inside, xs, ys, horizontal, vertical)):
            tables.append(Table(xs[0], ys[0], xs[-1], ys[-1], rows))
            taken = set(inside)
            page.words = [word for word in page.words if word not in taken]
    return tables


def _merged(rules: Sequence[Rule]) -> list[Rule]:
    """Programs draw one rule as a stroke for each cell."""
    levels: list[list[Rule]] = []
    for rule in sorted(rules):
        if levels and rule.at - levels[-1][0].at < SNAP / 2:
            levels[-1].append(rule)
        else:
            levels.append([rule])
    merged: list[Rule] = []
    for level in levels:
        first = len(merged)
        for rule in sorted(level, key=lambda rule: rule.start):
            if len(merged) > first and rule.start - merged[-1].end < SNAP:
                merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
            else:
                merged.append(rule)
    return merged


def _grids(page: Page) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Each group of rules that touch."""
    if not (0 < len(page.horizontal) <= MAX_RULES and 0 < len(page.vertical) <= MAX_RULES):
        return
    (y, left, right), (x, top, bottom) = np.array(page.horizontal).T[:, :, None], np.array(page.vertical).T
    across, down = np.nonzero((left - SNAP < x) & (x < right + SNAP) & (top - SNAP < y) & (y < bottom + SNAP))
    count = len(y) + len(x)
    _, groups = connected_components(coo_array((np.ones(len(across)), (across, len(y) + down)), (count, count)), False)
    for group in np.unique(groups[across]):
        yield (
            [page.horizontal[at] for at in np.flatnonzero(groups[: len(y)] == group)],
            [page.vertical[at] for at in np.flatnonzero(groups[len(y) :] == group)],
        )


def _edges(places: Sequence[float], crossing: Sequence[Rule]) -> list[float]:
    """A table with open sides ends where the crossing rules do."""
    edges: list[float] = []
    for place in sorted([*places, min(rule.start for rule in crossing), max(rule.end for rule in crossing)]):
        if not edges or place - edges[-1] > SNAP:
            edges.append(place)
    return edges


def _centre(word: Text) -> float:
    return (word.left + word.right) / 2


def _rows(
    words: Sequence[Text], xs: list[float], ys: list[float], horizontal: Sequence[Rule], vertical: Sequence[Rule]
) -> list[list[Cell]]:
    """Empty if the rules are a chart's or a frame's."""
    if len(xs) * len(ys) > 12 * len(words) + 40:
        return []
    owners = _owners(xs, ys, horizontal, vertical)
    held: dict[tuple[int, int], list[Text]] = defaultdict(list)
    for word in words:
        held[owners[bisect(ys, word.middle) - 1][bisect(xs, _centre(word)) - 1]].append(word)
    if not _are_rectangles(owners, held):
        return []
    lines = {owner: [join(line) for line in lines_of(inside)] for owner, inside in held.items()}
    cells = {owner: cell_of(texts) for owner, texts in lines.items()}
    rows, empty = [], Cell()
    for at, band in enumerate(owners):
        # What lies in this band alone. A cell that spans bands belongs to each of their rows.
        spanning = {*(owners[at - 1] if at else ()), *(owners[at + 1] if at + 1 < len(owners) else ())}
        local = {owner: lines[owner] for owner in band if owner in lines and owner not in spanning}
        if split := _split_band(local):
            rows += [
                [row.get(owner) or (empty if owner in local else cells.get(owner, empty)) for owner in band]
                for row in split
            ]
        elif (set(band) - set(owners[at - 1] if at else ())) & lines.keys():
            rows.append([cells.get(owner, empty) for owner in band])
    # A double or a broken rule leaves a column that no row sets apart.
    apart = [at for at in range(len(xs) - 1) if not at or any(row[at] is not row[at - 1] for row in rows)]
    rows = [[row[at] for at in apart] for row in rows]
    filled = [len({cell for cell in row if cell.text}) for row in rows]
    framed = max((len(cell.text.split()) for row in rows for cell in row), default=0) > max(len(words) / 3, 40)
    framed &= max(map(len, lines.values())) > 12
    is_table = sum(count > 1 for count in filled) >= 2 and not framed
    return rows if is_table and 4 * len(held) >= len({owner for band in owners for owner in band}) else []


def _owners(
    xs: list[float], ys: list[float], horizontal: Sequence[Rule], vertical: Sequence[Rule]
) -> list[list[tuple[int, int]]]:
    """For each place in the grid, the first place of the cell that covers it."""

    def ruled(rules: Sequence[Rule], edges: list[float], steps: list[float]) -> set[tuple[int, int]]:
        middles = [(start + end) / 2 for start, end in pairwise(steps)]
        return {
            (bisect(edges, rule.at + 0.01) - 1, step)
            for rule in rules
            for step in range(bisect(middles, rule.start), bisect(middles, rule.end))
        }

    walls, floors = ruled(vertical, xs, ys), ruled(horizontal, ys, xs)
    owners = [[(row, column) for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        if column and (column, row) not in walls:
            owners[row][column] = owners[row][column - 1]
        elif row and (row, column) not in floors:
            owners[row][column] = owners[row - 1][column]
    return owners


def _split_band(cells: dict[tuple[int, int], list[Text]]) -> list[dict[tuple[int, int], Cell]]:
    """Between two rules may lie one row of wrapped cells, or several rows. A column of short values shows which."""
    tall = [texts for texts in cells.values() if len(texts) > 1]
    if len(tall) < 2 or not (any(map(_are_values, tall)) or all(map(_are_entries, tall))):
        return []
    shared = {owner: cell_of(texts) for owner, texts in cells.items() if len(texts) == 1 and max(map(len, tall)) <= 4}
    owner_of = {text: owner for owner, texts in cells.items() if owner not in shared for text in texts}
    lines = [{owner_of[text]: text for text in line} for line in lines_of(owner_of)]
    if sum(map(len, lines)) < len(owner_of):  # two lines of one cell lie level with one of another
        return []
    return [row | shared for row in rows_of_lines(lines, min(owner_of.values(), key=lambda owner: owner[1]))]


def _are_values(texts: Sequence[Text]) -> bool:
    values = sum(looks_like_value(text.text) and len(text.text.split()) <= 3 for text in texts)
    return values >= max(2, len(texts) / 2)


def _are_entries(texts: Sequence[Text]) -> bool:
    """Short lines that each start anew, as wrapped text does not."""
    short = all(len(text.text.split()) <= 4 and not text.text[0].islower() for text in texts)
    return (
        short
        and not all(text.bold for text in texts)
        and (len(texts) > 2 or re.search(r"\d", texts[-1].text) is not None)
    )


def _are_rectangles(owners: Sequence[Sequence[tuple[int, int]]], filled: Collection[tuple[int, int]]) -> bool:
    """A table's cells are, and the blank paper around a diagram's boxes is not."""
    places = defaultdict(list)
    for row, band in enumerate(owners):
        for column, owner in enumerate(band):
            places[owner].append((row, column))
    odd = sum(len(places[owner]) != np.prod(np.ptp(places[owner], axis=0) + 1) for owner in filled if places[owner][1:])
    return odd <= len(filled) / 5
