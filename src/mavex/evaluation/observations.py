"""What metrics, the request log and drift keep of an answered question. It holds no photo, and no whole question."""

import re
from collections.abc import Iterable

from msgspec import Struct

from mavex.api.answers import Answer


class Observation(Struct, frozen=True):
    """`empty` names the sources that gave no evidence. `label` is a labelled question's most frequent answer."""

    release: str
    question: str
    answer: str
    confidence: float
    confident: bool
    empty: tuple[str, ...]
    label: str = ""
    doubt: str = ""


def question_kind(question: str) -> str:
    """Its first two words, such as "what sport"."""
    return " ".join(re.findall(r"\w{1,20}", question.lower())[:2])


def observe(question: str, answer: Answer, sources: Iterable[str], label: str = "") -> Observation:
    evidence = [*answer.question_evidence, *(item for candidate in answer.candidates for item in candidate.evidence)]
    empty = tuple(sorted(set(sources) - {item.source for item in evidence}))
    said = answer.answer, answer.confidence, answer.confident
    return Observation(answer.release, question_kind(question), *said, empty, label, answer.doubt or "")
