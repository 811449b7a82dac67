"""The VQA benchmark's clean-up of words. It drops signs and units, so it must not decide whether two answers are the
same: `sameness.py` does that."""

import re
import unicodedata

import Stemmer

_COUNTING = "zero one two three four five six seven eight nine ten".split()
_NUMBERS = {word: str(number) for number, word in enumerate(_COUNTING)} | {"none": "0"}
_ARTICLES = {"a", "an", "the"}
_JOINERS = re.compile(r"(?<=\d),(?=\d)|\.(?!\d)")
_WORDS = re.compile(r"[\w.:$%&']+")
_STEMMER = Stemmer.Stemmer("english")


def normalise(answer: str) -> str:
    """The VQA benchmark's clean-up: lower case, digits for numbers, no articles and no punctuation."""
    plain = unicodedata.normalize("NFC", answer).lower().replace("\u2019", "'")
    words = [_NUMBERS.get(word, word) for word in _WORDS.findall(_JOINERS.sub("", plain))]
    return " ".join([word for word in words if word not in _ARTICLES] or words) or answer.strip()


def stem(answer: str) -> str:
    return " ".join(_STEMMER.stemWords(normalise(answer).split()))
