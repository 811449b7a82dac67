"""The figures of a release that reads documents, with recognition, retrieval and reading apart."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from mavex.core.records import Question, digest_questions
from mavex.evaluation.metric import soft_score
from mavex.evaluation.report import FEW, Score
from mavex.method.catalogue.listing import Listing
from mavex.method.inquiry import Inquiry
from mavex.method.reading.kinds import Kind, kind_of
from mavex.method.reading.mentions import spelling_of
from mavex.method.reading.signals import SPAN, WRITER

FIGURES = {
    "item": "Recognition: the right item comes first",
    "item_listed": "Recognition: it is among the likeliest five",
    "retrieval": "Retrieval: with the right item, a passage has the answer",
    "reading": "Reading: with such a passage, the answer is right",
    "accuracy": "Accuracy",
    "writing_reader": "The writing reader alone",
    "span_reader": "The span reader alone",
    "confident": "Confident",
    "right_when_confident": "Right when confident",
    "confident_without_an_answer": "Confident where there is no answer",
    "references": "A reference photo, left out, is recognised",
}
NAMED = 10
CAVEAT = "The pretrained models may have seen any published photo or text. Intervals take questions as independent."


class Figure(Struct, frozen=True):
    questions: int
    score: Score


class Confusion(Struct, frozen=True):
    item: str
    taken_for: str
    photos: int


class ReadingReport(Struct, frozen=True):
    """`figures` has those of `FIGURES` that there are questions for. `confused` also counts left-out references.

    `unchecked` items have one reference photo, so none can be left out.
    """

    split: str
    data: str
    questions: int
    figures: dict[str, Figure]
    doubts: dict[str, int]
    confused: list[Confusion]
    without_photos: list[str]
    without_documents: list[str]
    unchecked: list[str]
    caveat: str

    def lines(self) -> Iterator[str]:
        yield f"{self.questions} labelled {self.split} questions; points, with 95% intervals"
        for name, figure in self.figures.items():
            yield f"  {FIGURES[name]:<58}  {figure.score}, of {figure.questions}"
        if self.doubts:
            yield f"  Doubts: {', '.join(f'{doubt} {count}' for doubt, count in self.doubts.items())}"
        for title, names in {
            "Confused": [f"{one.item} taken for {one.taken_for} ({one.photos})" for one in self.confused],
            "Items without a photo": self.without_photos,
            "Items without a document": self.without_documents,
            "Items with one photo, which are unchecked": self.unchecked,
        }.items():
            if names:
                yield f"{title}: {'; '.join(names[:NAMED])}" + f"; and {len(names) - NAMED} more" * (len(names) > NAMED)
        yield self.caveat


def build_reading_report(
    split: str, questions: Sequence[Question], answered: Sequence[Inquiry], listing: Listing
) -> ReadingReport:
    scores: dict[str, list[float]] = {name: [] for name in FIGURES}
    mistaken = {(trial.item, trial.taken_for, trial.photo) for trial in listing.trials}
    scores["references"] = [trial.item == trial.taken_for for trial in listing.trials]
    doubts: Counter[str] = Counter()
    for question, inquiry in zip(questions, answered, strict=True):
        assert inquiry.answer
        for name, score in _judge(question, inquiry):
            scores[name].append(score)
        doubts.update(filter(None, [inquiry.answer.doubt]))
        if question.item and inquiry.answer.item:
            mistaken.add((question.item, inquiry.answer.item.name, question.photo_digest))
    pairs = Counter((item, other) for item, other, _ in sorted(mistaken) if item != other)
    return ReadingReport(
        split,
        digest_questions(questions),
        len(questions),
        {name: Figure(len(earned), Score.of(np.array(earned, float))) for name, earned in scores.items() if earned},
        dict(doubts.most_common()),
        [Confusion(*pair, count) for pair, count in pairs.most_common()],
        [item.name for item in listing.items if not item.photos],
        [item.name for item in listing.items if not item.documents],
        [item.name for item in listing.items if len(set(item.photos)) == 1],
        CAVEAT + f" With fewer than {FEW} questions, none is shown." * (0 < len(questions) < FEW),
    )


def reader_alone(inquiry: Inquiry, signal: str) -> str:
    """The answer that one reader likes best; or the release's, where nothing was read."""
    assert inquiry.answer
    if not (inquiry.reading and inquiry.reading.answers):
        return inquiry.answer.answer
    return inquiry.reading.answers[int(inquiry.reading.signals[signal].argmax())].text


def _judge(question: Question, inquiry: Inquiry) -> Iterator[tuple[str, float]]:
    answer = inquiry.answer
    assert answer
    earned, recognised = soft_score(answer.answer, question), bool(answer.item and answer.item.name == question.item)
    if question.item:
        yield "item", recognised
        yield "item_listed", question.item in [item.name for item in answer.items]
    if answer.confident:
        yield "right_when_confident", earned
    if not question.answers:
        yield "confident_without_an_answer", answer.confident
        return
    yield from {"accuracy": earned, "confident": answer.confident}.items()
    yield "writing_reader", soft_score(reader_alone(inquiry, WRITER), question)
    yield "span_reader", soft_score(reader_alone(inquiry, SPAN), question)
    if inquiry.reading and (recognised or not question.item) and kind_of(question.text) is not Kind.YES_OR_NO:
        passages = inquiry.reading.passages
        found = earned > 0 or any(spelling_of(label).search(one.text) for label in question.answers for one in passages)
        yield "retrieval", found
        if found:
            yield "reading", earned
