"""Tables whose columns are held apart by blank paper alone."""

from bisect import bisect
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from mavex.data.documents.pdf.shapes import BULLETS, Rule, Table, Text, bounds, cell_of, join, usual_size
from mavex.data.documents.tables import Cell, looks_like_value


def find_unruled_tables(lines: Sequence[Sequence[Text]], rules: Sequence[Rule]) -> Iterator[Text | Table]:
    """The lines, each given as its phrases, with tables in place of those that form one."""
    at = 0
    while at < len(lines):
        end = _table_end(lines, at)
        if sum(len(line) > 1 for line in lines[at:end]) >= 2 and (table := _table(lines[at:end], rules)):
            yield table
            at = end
        else:
            yield replace(join(lines[at]), phrases=lines[at])
            at += 1


def adopt_stray_rows(pages: Sequence[list[list[Text | Table]]]) -> None:
    """A page break may leave a table's header, or its last row, alone on a page, where it passed for a line of text."""
    for before, after in pairwise(page for page in pages if page):
        last, first = before[-1][-1], after[0][0]
        if isinstance(last, Table) and isinstance(first, Text) and len(first.phrases) == len(last.rows[0]):
            after[0][0] = Table(*bounds([first]), [_as_row(first)])
        elif isinstance(last, Text) and isinstance(first, Table) and len(last.phrases) == len(first.rows[0]):
            before[-1][-1] = Table(*bounds([last]), [_as_row(last)]) if last.bold else last


def _as_row(line: Text) -> list[Cell]:
    return [cell_of([phrase]) for phrase in line.phrases]


def rows_of_lines[K: Hashable](
    lines: Sequence[Mapping[K, Text]], first: K, ruled: Sequence[bool] = ()
) -> list[dict[K, Cell]]:
    """Joins each wrapped line to its row. `ruled` says of each line whether a rule lies above it, if rules part rows.

    A row with values and no name, such as a second reading, takes the name above it.
    """
    rows: list[dict[K, list[Text]]] = []
    for at, line in enumerate(lines):
        if rows and (not ruled[at] if ruled else _goes_on(line, rows[-1], first)):
            for column, text in line.items():
                rows[-1].setdefault(column, []).append(text)
        else:
            rows.append({column: [text] for column, text in line.items()})
    named: list[dict[K, Cell]] = []
    for row in rows:
        cells = {column: cell_of(texts) for column, texts in row.items()}
        above = {first: named[-1][first]} if named and first in named[-1] and not named[-1][first].header else {}
        named.append(above | cells)
    return named


def _goes_on[K: Hashable](line: Mapping[K, Text], row: Mapping[K, Sequence[Text]], first: K) -> bool:
    if first in line:
        starts_small = line[first].text[0].islower() and first in row and not row[first][0].text[0].islower()
        return (starts_small or line[first].text[0] == "(") and not any(looks_like_value(t.text) for t in line.values())
    repeats = [column for column in line if column in row and looks_like_value(row[column][0].text)]
    return not any(looks_like_value(line[column].text) for column in repeats) or len(line) < len(row) - 2


def _columns(lines: Sequence[Sequence[Text]]) -> list[float]:
    """Where each column starts: after each gap that runs through all the lines."""
    starts: list[float] = []
    reach = 0.0
    for text in sorted((text for line in lines for text in line), key=lambda text: text.left):
        if not starts or text.left > reach + 0.3 * text.size:
            starts.append(text.left)
        reach = max(reach, text.right)
    return starts


def _with_stray_names_joined(starts: list[float], lines: Sequence[Sequence[Text]]) -> list[float]:
    """A centred name may lie wholly beside its column's values, as if each had a column of its own."""
    named, valued = (
        {bisect(starts, text.left) - 1 for line in part for text in line} for part in (lines[:1], lines[1:])
    )
    for at in sorted(named - valued):
        if beside := {at - 1, at + 1} & (valued - named):
            valued.remove(other := min(beside))
            starts[max(at, other)] = starts[min(at, other)]
    return list(dict.fromkeys(starts))


def _table_end(lines: Sequence[Sequence[Text]], start: int) -> int:
    if len(lines[start]) < 2:
        return start
    end, columns = start + 1, len(lines[start])
    while end < len(lines):
        line, size = lines[end], usual_size(lines[end - 1])
        gap = min(text.top for text in line) - max(text.bottom for text in lines[end - 1])
        starts = _columns(lines[start : end + 1])
        if gap > 2 * size or len(starts) < columns or usual_size(line) > 1.3 * size:
            break
        # A lone phrase under the first column is the next heading or paragraph, unless it follows as closely as a line.
        if len(line) == 1 and line[0].left < starts[1] and (gap > 0.5 * size or line[0].bold):
            break
        end, columns = end + 1, min(len(starts), max(columns, len(line)))
    return end


def _table(lines: Sequence[Sequence[Text]], rules: Sequence[Rule]) -> Table | None:
    starts, texts = _with_stray_names_joined(_columns(lines), lines), [text for line in lines for text in line]
    # The labels of a drawing are scattered, and leave most places of such a grid empty.
    if 3 * len(texts) < len(starts) * len(lines) or all(line[0].text in BULLETS for line in lines if len(line) > 1):
        return None
    placed = []
    for line in lines:
        columns = [bisect(starts, text.left) - 1 for text in line]
        placed.append(
            {at: join([t for t, column in zip(line, columns, strict=True) if column == at]) for at in columns}
        )
    left, top, right, bottom = bounds(texts)
    across = sorted(rule.at for rule in rules if rule.start < starts[1] - 5 and rule.end > starts[-1] + 5)
    bands = [bisect(across, line[0].middle) for line in lines]
    # Rules around the header alone say nothing of the rows.
    parted = len(set(bands)) > max(2, sum(0 in line and len(line) > 1 for line in placed) / 2)
    ruled = [band != before for before, band in zip([-1, *bands], bands, strict=False)] if parted else []
    rows = rows_of_lines(placed, 0, ruled)
    return Table(left, top, right, bottom, [[row.get(at) or Cell() for at in range(len(starts))] for row in rows])
