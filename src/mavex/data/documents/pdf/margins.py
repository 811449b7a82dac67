"""Running headers and footers: what stands in the same place at the edge of several pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mavex.data.documents.pdf.shapes import Text, lines_of

MARGIN = 0.14
_NUMBER = re.compile(r"(?<![\w.])\d{1,4}(?![\w.]\w)")
_PAGE_NUMBER = re.compile(r"(?i)\W*(page\s*)?\d{1,4}(\s*(of|/)\s*\d{1,4})?\W*")


def running_text(pages: Sequence[tuple[float, Sequence[Text]]]) -> set[Text]:
    """Each page is its height and its phrases. A number may differ between pages only by counting them."""
    places: dict[object, dict[int, list[Text]]] = defaultdict(lambda: defaultdict(list))
    for at, (height, phrases) in enumerate(pages):
        for phrase in phrases:
            if not MARGIN < phrase.middle / height < 1 - MARGIN:
                edge = phrase.middle if phrase.middle < height / 2 else phrase.middle - height
                for key in _keys(phrase.text, at):
                    for level in (edge // 8, edge // 8 + 1):  # so that two near places always share one
                        places[key, level, round(phrase.size / 3)][at].append(phrase)
    # A chapter's header runs over its own pages only, and those of left and right pages differ.
    least = 2 if len(pages) <= 4 else 3
    running = {phrase for _, phrases in pages for phrase in phrases}
    # The second round counts only what stood apart: a line of the body may recur, and once be alone on its page.
    for _ in range(2):
        groups = ([same for same in found.values() if running.intersection(same)] for found in places.values())
        repeated = {text for group in groups if len(group) >= least for same in group for text in same}
        running = {text for height, phrases in pages for text in _outermost(phrases, height, repeated)}
    return running


def _keys(text: str, page: int) -> Iterator[object]:
    yield text
    for number in _NUMBER.finditer(text):
        yield text[: number.start()], int(number[0]) - page, text[number.end() :]


def _outermost(phrases: Sequence[Text], height: float, repeated: set[Text]) -> Iterator[Text]:
    """From each edge inwards, up to the first line of the page's own, and only if blank paper lies before that line.

    So a table's header, which is also repeated but stands close above its rows, stays.
    """
    lines = lines_of(phrases)
    for inwards in (lines, lines[::-1]):
        waiting: list[Text] = []
        for line, following in zip(inwards, [*inwards[1:], None], strict=False):
            if MARGIN < line[0].middle / height < 1 - MARGIN:
                break
            running = [text for text in line if text in repeated or (len(line) == 1 and _is_page_number(text, height))]
            if not running:
                break
            waiting += running
            if not following or abs(following[0].middle - line[0].middle) > 1.9 * min(line[0].size, following[0].size):
                yield from waiting
                waiting = []


def _is_page_number(text: Text, height: float) -> bool:
    return text.middle > 0.92 * height and bool(_PAGE_NUMBER.fullmatch(text.text))
