"""Fits the weights of the readers' signals to a team's labels."""

from collections.abc import Sequence

import numpy as np

from mavex.core.records import Array, Question, Split, in_split, labelled
from mavex.evaluation.metric import soft_score
from mavex.method.defaults import ReadingWeights, default_weights
from mavex.method.reading.decision import fit_reading, support
from mavex.method.recipe import Recipe
from mavex.method.weights import RIDGE, Signals, weigh
from mavex.storage.home import Home
from mavex.training.features import load_inquiries

# With fewer, the calibration split could show a gain by luck.
MIN_QUESTIONS = 10


def reading_weights(home: Home, recipe: Recipe, questions: Sequence[Question]) -> ReadingWeights:
    """The defaults, moved towards the training split if that does better on the calibration split."""
    defaults = default_weights().reading

    def examples(split: Split) -> tuple[list[Signals], list[Array]]:
        asked, signals, labels = in_split(labelled(questions), split), list[Signals](), []
        for question, one in zip(asked, load_inquiries(home, recipe, asked, "proposal"), strict=True):
            # Another item's documents teach nothing about reading.
            read = one.recognition.items[0].name if one.recognition and one.recognition.items else question.item
            if one.reading and one.reading.answers and question.item in ("", read):
                signals.append(one.reading.signals)
                labels.append(np.array([soft_score(answer.text, question) for answer in one.reading.answers]))
        return signals, labels

    training, held_out = examples("train"), examples("calibration")
    return better_weights(defaults, training, held_out)


def better_weights(
    defaults: ReadingWeights,
    training: tuple[Sequence[Signals], Sequence[Array]],
    held_out: tuple[Sequence[Signals], Sequence[Array]],
) -> ReadingWeights:
    if min(len(training[0]), len(held_out[0])) < MIN_QUESTIONS:
        return defaults

    def merit(weights: ReadingWeights) -> tuple[float, float]:
        """The score of the chosen answers, and then how near their support is to it."""
        chosen = [(one, earned, weigh(one, weights.ranking).argmax()) for one, earned in zip(*held_out, strict=True)]
        missed = sum((support(one, weights)[best] - earned[best]) ** 2 for one, earned, best in chosen)
        return sum(earned[best] for _, earned, best in chosen), -missed

    return max(defaults, fit_reading(*training, defaults, RIDGE), key=merit)
