"""When two answers are the same answer: only if a person would say so.

The key forgives what is listed here, and keeps everything else. So a mark that no rule knows tells two answers apart.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from mavex.core.units import unit_symbol

_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_COUNTING.split())}
# These end in "s", and mean something else without it.
_NO_PLURALS = frozenset("news goods shorts glasses arms lens means customs".split())
_RAISED = "\u2070\u00b9\u00b2\u00b3\u2074-\u207b"
_FRACTIONS = "\u00bc-\u00be\u2150-\u215e"
# Unicode's compatibility forms would turn 10³ into 103, 1½ into 11/2, and the degree sign's look-alike into "o".
_BEFORE_FOLDING = [
    (re.compile(rf"(?<=\d)(?=[{_RAISED}])"), "^"),
    (re.compile(rf"(?<=\d)(?=[{_FRACTIONS}])"), " "),
    (re.compile("[\u00ba\u02da]"), "°"),
    (re.compile("\u2033"), '"'),
]
_MARKS = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | {"\u2044": "/", "\u00d7": "x", "\u00ad": None, "\u200b": None}
)
_LETTER = r"[^\W\d_]"
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"(?<=[^.!?\s])\s*(?:\.+|[!?]+)$": "",
        r"""^(["'])([^"']+)\1$""": r"\2",
        # An opening "A" is an article in "A dog", and a name in "A or B" and "A OUT".
        rf"(?i:\bthe\s+(?=\w))|^(?:(?i:an)|a|A(?= .[a-z]))\s+(?!(?:and|or|to)\b)(?={_LETTER})": "",
        r"&": " and ",
        r"\+\s*/\s*-|(?i:\bplus or minus\b)": "±",
        r"<=": "≤",
        r">=": "≥",
        r"(?i:^less than\b)": "<",
        r"(?i:^(?:more|greater) than\b)": ">",
        r"(?i:^minus\s+(?=\d))": "-",
        r"(?i:(?:°|deg(?:rees?)?\b)\s*(?:c|celsius|centigrade)\b)": "°C",
        r"(?i:(?:°|deg(?:rees?)?\b)\s*(?:f|fahrenheit)\b)": "°F",
        r"(?<![\w.])\.(?=\d)": "0.",
        r"(?<=\d)(?<!\b0)[xX](?=\d)": " x ",
        # The marks of "McDonald's", "U.S.A", "St. Louis" and "red, white".
        rf"(?<={_LETTER})(?:['.](?={_LETTER})|[.,'](?= )|'$)": "",
    }.items()
]
_TOKEN = re.compile(
    rf"(?P<hex>\b0[xX][0-9a-fA-F]+\b)|(?P<number>\d+(?:[.,:]\d+)*(?:[eE][-+]\d+)?)|(?P<word>°?{_LETTER}+)|\S"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
# Both forms of a noun lose the ending, so that "cookie" meets "cookies" and "horse" meets "horses".
_PLURALS = [
    (re.compile(r"(?<=\w\w)ies?$"), "y"),
    (re.compile(r"(?:(?<=\w\w[sxzo])|(?<=\w[cs]h))es?$"), ""),
    (re.compile(r"^(?=\w{4})(\w*[aeiouy]\w*)(?<!s)s$"), r"\1"),  # with no vowel it is a name, as "HTTPS" is
]
_RANGE_UNIT = re.compile(r"(\[[^]]+\]) (to (?:[-+] )?[\d.]+ \1)")


@lru_cache(maxsize=4096)
def answer_key(answer: str) -> str:
    """Equal for "Hot-dogs." and "a hotdog", or "1.7 L" and "1.7 litres", but not for "-18 °C" and "18 °C"."""
    text = answer
    for pattern, replacement in _BEFORE_FOLDING:
        text = pattern.sub(replacement, text)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_MARKS).split())
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    key = _RANGE_UNIT.sub(r"\2", " ".join(_parts(text)))  # "3 V to 5 V" is "3 to 5 V"
    # Zeros after the point change no amount, though they do change version 3.10.
    key = re.sub(r"(?<![\d.])(\d+)(?:\.0+|(\.\d*[1-9])0+)(?= \[)", r"\1\2", key)
    # Only digits need the spaces between them: "hot dog" is "hotdog", but "1 2" is not "12".
    return re.sub(r"(?<=\D) | (?=\D)", "", key) or answer.strip()


def _parts(text: str) -> Iterator[str]:
    """Numbers, words and marks, each in one spelling. A unit is its symbol in square brackets."""
    last = ""  # "amount" for a number that stands by itself, "unit" for its unit, and "name" for the digits of "K2"
    for token in _TOKEN.finditer(text):
        part, before, after = token[0], text[: token.start()], text[token.end() :]
        if token["number"] or part.lower() in _NUMBERS:
            in_name = last not in ("amount", "unit", "range") and re.search(rf"{_LETTER}-?$", before)
            last = "name" if in_name else "amount"
            yield part.replace(",", "") if _THOUSANDS.fullmatch(part) else _NUMBERS.get(part.lower(), part.lower())
        elif part == "-":
            spaced = before.endswith(" ") + after.startswith(" ")
            if last in ("amount", "unit", "name") and spaced != 1 and re.match(r" ?[-+]?\d", after):
                last = "range"
                yield "to"
            elif not (before[-1:].isalnum() and after[:1].isalnum()):  # within a word, a hyphen only joins
                last = ""
                yield part
        elif last == "amount" and not (token["word"] and after[:1].isdigit()) and (symbol := unit_symbol(part)):
            last = "unit"
            yield f"[{symbol}]"
        else:
            last = ""
            yield _singular(part) if token["word"] and not before[-1:].isdigit() else part.casefold()


def _singular(word: str) -> str:
    if (lower := word.casefold()) not in _NO_PLURALS:
        for ending, replacement in _PLURALS:
            if ending.search(lower):
                return ending.sub(replacement, lower)
    return lower
