"""S1: the search queries of each phrase."""

from collections.abc import Sequence
from dataclasses import dataclass

from mavex.core.records import LinkedObject
from mavex.method.retrieval.phrases import Phrase
from mavex.method.retrieval.vocabulary import KINDS


@dataclass(frozen=True)
class Query:
    """A `narrow` query joins two things, such as an attribute and an object."""

    text: str
    narrow: bool = False


def question_queries(phrase: Phrase, objects: Sequence[LinkedObject], limit: int, subject: str = "") -> list[Query]:
    """The head, what the photo shows it to be, and the head as the question and the photo describe it.

    If it is known to stand for a `subject`, that alone is sought: other birds say nothing about a pelican.
    """
    if subject:
        return [Query(subject)]
    seen = [Query(linked.name) for linked in objects[:1]]
    return _first([Query(phrase.head), *seen, Query(phrase.described, narrow=True), *_grounded(objects)], limit)


def topic_of(phrases: Sequence[Phrase], objects: Sequence[Sequence[LinkedObject]]) -> str:
    """What the question is about: what "this animal" turned out to be, its first noun, or what "this" is."""
    linked = [(phrase, found[0].name) for phrase, found in zip(phrases, objects, strict=True) if found]
    kinds = [name for phrase, name in linked if phrase.points and phrase.head in KINDS]
    return next(filter(None, [*kinds, *(phrase.head for phrase in phrases), *(name for _, name in linked)]), "")


def answer_queries(phrase: Phrase, objects: Sequence[LinkedObject], topic: str, limit: int) -> list[Query]:
    """The answer, the answer with what the question is about, and its head."""
    joined = "" if topic in phrase.described else f"{phrase.described} {topic}"
    head = phrase.head if " " in phrase.described else ""
    return _first([Query(phrase.described), Query(joined, narrow=True), *_grounded(objects), Query(head)], limit)


def _grounded(objects: Sequence[LinkedObject]) -> list[Query]:
    return [Query(f"{linked.attribute} {linked.name}", narrow=True) for linked in objects[:1] if linked.attribute]


def _first(queries: Sequence[Query], limit: int) -> list[Query]:
    distinct: dict[str, Query] = {}
    for query in queries:
        if query.text:
            distinct.setdefault(query.text, query)
    return list(distinct.values())[:limit]
