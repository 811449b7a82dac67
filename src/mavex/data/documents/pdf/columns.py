"""Reading order: down one column and then the next, and across the page where there are none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median

from mavex.data.documents.pdf.shapes import BULLETS, Box, Rule, Table, Text, bounds, lines_of, strips_of, usual_size
from mavex.data.documents.pdf.unruled import find_unruled_tables

# A column of prose has at least this many letters in a typical line. A table's column seldom has.
PROSE_LETTERS = 18


def in_reading_order(boxes: Sequence[Text | Table], rules: Sequence[Rule]) -> Iterator[list[Text | Table]]:
    """The lines and tables of each column, or of each stretch of the page that has no columns."""
    if not boxes:
        return
    strips = strips_of(boxes)
    if split := _best_split(strips, rules):
        gutter, start, end = split
        above, beside, below = (
            [box for strip in part for box in strip] for part in (strips[:start], strips[start:end], strips[end:])
        )
        for part in (above, *_sides(beside, gutter), below):
            yield from in_reading_order(part, rules)
        return
    flow: list[Text | Table] = []
    for is_table, group in groupby(sorted(boxes, key=lambda box: box.top), lambda box: isinstance(box, Table)):
        run = list(group)
        flow += run if is_table else find_unruled_tables(lines_of(box for box in run if isinstance(box, Text)), rules)
    yield flow


def _best_split(strips: Sequence[Sequence[Text | Table]], rules: Sequence[Rule]) -> tuple[float, int, int] | None:
    """The gutter with the most text beside it, and the strips that it runs through."""
    boxes = [box for strip in strips for box in strip]
    left, _, right, _ = bounds(boxes)
    size = usual_size([box for box in boxes if isinstance(box, Text)])
    starts = Counter(round(box.left) for box in boxes if 0.25 < (box.left - left) / (right - left + 1) < 0.75)
    found: list[tuple[int, float, float, int, int]] = []
    for gutter in (start - 0.5 * size for start, _ in starts.most_common(12)):
        first = last = -1
        for start, end in _open_stretches(strips, gutter, size):
            if _are_columns(*_sides([box for strip in strips[start:end] for box in strip], gutter), gutter, rules):
                first, last = first if start == last else start, end  # columns go on below figures that lie level
                # Of two gutters that run as far, the one nearer the middle is the page's, and the other a table's.
                found.append((sum(map(len, strips[first:end])), -abs(2 * gutter - left - right), gutter, first, end))
    return max(found)[2:] if found else None


def _open_stretches(strips: Sequence[Sequence[Box]], gutter: float, size: float) -> Iterator[tuple[int, int]]:
    """The runs of strips that nothing crosses the gutter in, and that no wide blank band divides."""
    start, reach = 0, 0.0
    for at, strip in enumerate(strips):
        _, top, _, bottom = bounds(strip)
        crossed = any(box.left < gutter < box.right for box in strip)
        if crossed or top - reach > 3 * size:
            yield start, at
            start = at + crossed
        reach = bottom
    yield start, len(strips)


def _sides(boxes: Sequence[Text | Table], gutter: float) -> tuple[list[Text | Table], list[Text | Table]]:
    return [box for box in boxes if box.left < gutter], [box for box in boxes if box.left >= gutter]


def _are_columns(
    left: Sequence[Text | Table], right: Sequence[Text | Table], gutter: float, rules: Sequence[Rule]
) -> bool:
    """Otherwise they are a table's, and are read across."""
    if not (left and right):
        return False
    (start, left_top, _, left_bottom), (_, right_top, end, right_bottom) = bounds(left), bounds(right)
    top, bottom = max(left_top, right_top), min(left_bottom, right_bottom)
    if top >= bottom:
        return False
    if any(isinstance(box, Table) for box in (*left, *right)):
        return True
    if sum(top < rule.at < bottom and rule.start < gutter - 20 and rule.end > gutter + 20 for rule in rules) > 1:
        return False
    sides = [[box for box in side if isinstance(box, Text)] for side in (left, right)]
    if min(map(len, sides)) < 2:
        return False
    if all(map(_is_prose, sides)) and 0.28 < (gutter - start) / (end - start) < 0.72:
        return True
    # A table's cells are level with each other, and the lines of two columns drift apart.
    middles = [[line[0].middle for line in lines_of(side) if top < line[0].middle < bottom] for side in sides]
    fewer, more = sorted(middles, key=len)
    level = sum(any(abs(middle - other) < 1.5 for other in more) for middle in fewer)
    between = sum(any(abs(middle - other) < 1.5 for other in fewer) for middle in more)
    return (
        len(fewer) >= 4
        and level < 0.6 * len(fewer)
        and between < 0.6 * len(more)
        and gutter - start > 0.3 * (end - start)
    )


def _is_prose(texts: Sequence[Text]) -> bool:
    listed = sum(text.text[0] in BULLETS for text in texts) >= max(2, len(texts) / 3)
    length = median(len(text.text) for text in texts)
    # Each name in a table's first column starts with a capital, and a wrapped line seldom does.
    wrapped = sum(not text.text[0].isupper() for text in texts) >= len(texts) / 4
    return listed or length >= (PROSE_LETTERS if wrapped else 2 * PROSE_LETTERS)
