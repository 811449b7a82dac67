"""What a release must reach whatever the champion does, and even if there is none."""

from collections.abc import Iterator, Sequence

import numpy as np

from mavex.api.answers import Answer
from mavex.core.records import Array, Question
from mavex.evaluation.gates.quality import Scored
from mavex.evaluation.gates.verdict import Check, Result
from mavex.evaluation.metric import soft_score
from mavex.method.gate_settings import QualitySettings

# On fewer answers than this, one unlucky question decides, so a person is asked.
ENOUGH = 10
NAMED = 5


def judge_floors(questions: Sequence[Question], scored: Scored, settings: QualitySettings) -> Iterator[Check]:
    answerable = np.array([bool(question.answers) for question in questions])
    for name, scores, floor in (
        ("accuracy", scored.scores[answerable], settings.min_accuracy),
        ("precision", scored.scores[scored.confident > 0], settings.min_precision),
    ):
        if len(scores):
            yield _floor(name, scores, floor)


def judge_must_pass(questions: Sequence[Question], answers: Sequence[Answer]) -> Check:
    pairs = zip(questions, answers, strict=True)
    if not (failed := [f"{asked.text!r} got {got.answer!r}" for asked, got in pairs if not _passes(asked, got)]):
        return Check("must pass", "pass", f"all {len(questions)} did")
    return Check("must pass", "refuse", f"{len(failed)} of {len(questions)} failed: {'; '.join(failed[:NAMED])}")


def _floor(name: str, scores: Array, floor: float) -> Check:
    points = 100 * float(scores.mean())
    result: Result = "pass" if points >= floor else "refuse" if len(scores) >= ENOUGH else "inconclusive"
    return Check(name, result, f"{points:.1f} points on {len(scores)} answers, and the floor is {floor:g}")


def _passes(question: Question, answer: Answer) -> bool:
    """A question that has no answer passes by being doubted."""
    if not question.answers:
        return not answer.confident
    return soft_score(answer.answer, question) >= 0.5 and question.item in ("", answer.item and answer.item.name)
