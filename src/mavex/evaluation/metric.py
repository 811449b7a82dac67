"""How right an answer is, and how sure a mean score is."""

from collections.abc import Sequence

import numpy as np

from mavex.core.records import Question
from mavex.core.sameness import answer_key
from mavex.core.vqa_spelling import normalise, stem

RESAMPLES = 2000


def vqa_accuracy(
    prediction: str, answers: Sequence[str], raw_answers: Sequence[str] = (), *, stemmed: bool = False
) -> float:
    """The VQA benchmark's rule: three agreeing annotators give full marks, averaged over leaving each one out.

    OK-VQA's labels are stemmed, so a prediction also matches an annotator's raw answer, and "riding" matches "ride".
    A prediction that is already `stemmed` is not stemmed again.
    """
    said = normalise(prediction)
    labels = [normalise(answer) for answer in answers]
    raw = [normalise(answer) for answer in raw_answers] or labels
    matches = [said in forms for forms in zip(labels, raw, strict=True)]
    if not stemmed and said not in labels:
        matches = [matched or _inflects(said, label) for matched, label in zip(matches, labels, strict=True)]
    return _count_votes(matches)


def same_answer_accuracy(prediction: str, answers: Sequence[str]) -> float:
    """The rule for a team's own questions: an answer matches only if a person would call it the same."""
    return _count_votes([answer_key(prediction) == answer_key(answer) for answer in answers])


def direct_answer_accuracy(prediction: str, answers: Sequence[str]) -> float:
    """A-OKVQA's rule: exact matches, of which three give full marks."""
    return min(1.0, list(answers).count(prediction) / 3)


def soft_score(prediction: str, question: Question) -> float:
    """The paper's s(a): the training label, and what confidence estimates."""
    if question.dataset.startswith("own/"):
        return same_answer_accuracy(prediction, question.answers)
    return vqa_accuracy(prediction, question.answers, question.raw_answers)


def benchmark_score(prediction: str, question: Question) -> float:
    """The score under the rule of the question's own data set."""
    if question.dataset.startswith("aokvqa/"):
        return direct_answer_accuracy(prediction, question.answers)
    return soft_score(prediction, question)


def interval(scores: Sequence[float]) -> tuple[float, float]:
    """The mean's 95% bootstrap interval. Given differences between two systems, it is the paired interval."""
    generator, values = np.random.default_rng(0), np.asarray(scores)
    low, high = np.quantile([generator.choice(values, len(values)).mean() for _ in range(RESAMPLES)], [0.025, 0.975])
    return float(low), float(high)


def _count_votes(matches: Sequence[bool]) -> float:
    if len(matches) < 4:  # with so few answers, each is an accepted one rather than a vote
        return float(any(matches))
    return sum(min(1.0, (sum(matches) - left_out) / 3) for left_out in matches) / len(matches)


def _inflects(said: str, label: str) -> bool:
    """OK-VQA stems plurals and "-ing" only: "baked" and "bake" stay two answers."""
    return stem(said) == stem(label) and all(
        word == base or (word.endswith(("s", "ing")) and len(word) > len(base))
        for word, base in zip(said.split(), label.split(), strict=True)
    )
