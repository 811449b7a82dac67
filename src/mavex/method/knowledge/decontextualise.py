"""S2: makes an article's sentence name its subject, so that it can be read alone.

The rules read the title and the sentence's opening. They use no parse: at 2 ms a sentence, a parser would turn a
minute of indexing into an hour.
"""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[^\s.,:;!?]+")
_QUALIFIER = re.compile(r"\s*\(.*\)$")
_OPENING_PRONOUN = re.compile(r"^((?:[^,\"]{1,40}, )?)(?:(it|he|she|they)|(its|his|her|their)) (?=\w)", re.IGNORECASE)
# In "It is hard to say" and "It was thought that", the pronoun stands for nothing.
_EMPTY_IT = re.compile(
    r"it (?:is|was|has been|can be|may be) (?:\w+ )?"
    r"(?:\w+ (?:that|whether|if|how|why)|(?:hard|easy|difficult|possible|impossible|important|necessary|best) to)\b",
    re.IGNORECASE,
)


def subject_of(title: str) -> str:
    """The title without a qualifier: "Mouse" for "Mouse (computing)"."""
    return _QUALIFIER.sub("", title) or title


def _names(sentence: str, subject: str) -> bool:
    """Whether a word starts with the subject: "dogs" names "dog", and "plants" does not name "ant"."""
    return any(not before[-1:].isalnum() for before in sentence.split(subject)[:-1]) if subject else True


def under_headings(sentence: str, headings: Sequence[str]) -> str:
    """For a document, where a pronoun may stand for any of the headings above it."""
    words = f" {' '.join(_WORD.findall(sentence.lower()))} "  # whole words: "Fan F10" does not name "Fan F1"
    unnamed = [heading for heading in headings if f" {' '.join(_WORD.findall(heading.lower()))} " not in words]
    return f"{', '.join(unnamed)}: {sentence}" if unnamed else sentence


def decontextualise(sentence: str, title: str) -> str:
    subject = subject_of(title)
    if _names(sentence.lower(), subject.lower()):
        return sentence
    opening = _OPENING_PRONOUN.match(sentence)
    # "They" is often about others than the title, and would not agree with a singular one.
    if opening and not _EMPTY_IT.match(sentence, opening.end(1)):
        plural = (opening[2] or opening[3]).lower() in ("they", "their")
        if not plural or subject.endswith("s"):
            possessive = "" if opening[2] else "'" if plural else "'s"
            return f"{opening[1]}{subject}{possessive} {sentence[opening.end() :]}"
    return f"{subject}: {sentence}"
