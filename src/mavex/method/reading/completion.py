"""Gives an answer the bounds that a person would: a whole list and not its first member, and no condition tacked on."""

import re

from mavex.api.limits import MAX_CANDIDATE_CHARACTERS

_WORD = r"(?!(?:and|or|but|which|where|while|when|with|as|is|are|it|they|in|\w+ing)\b)[^\W\d_][\w'-]*"
_MEMBER = rf"{_WORD}(?: {_WORD}){{0,2}}"
_REST_OF_LIST = re.compile(rf"(?:, {_MEMBER})+,? (?:and|or) {_MEMBER}(?=[.,;)]|$)")
_CONDITION = re.compile(r" ?@ ?\d.*")


def complete(text: str, start: int, end: int) -> str:
    """The answer that `text` has from `start` to `end`."""
    answer = text[start:end]
    if answer[:1].isdigit():
        return _CONDITION.sub("", answer)
    rest = None if " and " in answer else _REST_OF_LIST.match(text, end)
    return text[start : rest.end()] if rest and rest.end() - start <= MAX_CANDIDATE_CHARACTERS else answer
