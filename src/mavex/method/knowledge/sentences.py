"""Splits English text into sentences.

Two sentences left together do little harm, and a value cut off from its subject does much. So a doubtful full stop ends
nothing.
"""

import re

# The word before a possible end, and the one after it.
_END = re.compile(r"""[.!?]["\u201d)]? +(?=["\u201c(]?([A-Z0-9]\w*))""")
_NEVER_LAST = frozenset(
    "mr mrs ms dr prof st mt vs cf ca approx appr aprox incl excl resp esp viz e.g i.e eg ie".split()
)
_ABBREVIATIONS = frozenset(
    "no nos nr min max typ nom avg est abs rel temp press vol wt qty dia diam dim cap freq spec ref rev ver std tol "
    "fig figs tab eq sec sect chap art para pp ed op mod cat pos ser ext int env alt opt req rec prod mfr mfg dept tel "
    "pcs pkg lbs oz gal in ft yd sq cu hr hrs etc al inc ltd co corp bros jr sr gen col lt sgt capt gov sen rep ave "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
# After an abbreviation or an initial, only a word like these shows that a new sentence has begun.
_OPENERS = frozenset(
    "The This That These Those It Its He She They We You Your There Then If When While However But For In On Do Never "
    "Always Use An".split()
)


def split_sentences(line: str) -> list[str]:
    sentences, start = [], 0
    for end in _END.finditer(line):
        if line[end.start()] != "." or _ends_sentence(line[max(start, end.start() - 40) : end.start()], end[1]):
            sentences.append(line[start : end.end()].rstrip())
            start = end.end()
    return [*sentences, line[start:]]


def _ends_sentence(before: str, following: str) -> bool:
    rest, _, word = before.rpartition(" ")
    word = word.lstrip('("\u201c').lower()
    if word in _NEVER_LAST or (not rest and (len(word) < 3 or not word[-1].isalpha())):  # or the number of a list item
        return False
    if len(word) == 1 and word.isalpha() and rest[-1].isdigit():  # a unit, as in "5 V.", and not an initial
        return not following[0].isdigit()
    initials = word[-1:].isalpha() and word[-2:-1] in ("", ".")
    if initials or word in _ABBREVIATIONS:
        return following in _OPENERS
    # An abbreviation that is not listed here is short, and most often stands before a number.
    return not (following[0].isdigit() and word.isalpha() and len(word) <= 6)
