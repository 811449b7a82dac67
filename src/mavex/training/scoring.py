"""Scores a release on the calibration split, with no weight that has seen the answer's own label."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import structs

from mavex.core.records import Array, Question
from mavex.evaluation.gates.quality import Scored
from mavex.evaluation.metric import soft_score
from mavex.evaluation.reading_report import reader_alone
from mavex.method.inquiry import Inquiry
from mavex.method.reading.signals import WRITER
from mavex.method.validator.decision import Calibration, calibrate
from mavex.method.validator.settings import DecisionSettings
from mavex.method.weights import Signals
from mavex.release.answerer import Answerer
from mavex.storage.home import Home
from mavex.training.features import compute_features, load_cases, stream_inquiries
from mavex.training.fit import label

FOLDS = 5


def score_release(home: Home, folder: Path, questions: Sequence[Question]) -> Scored:
    """The readers' weights come from the training split, so only the validator's are fitted again."""
    answerer = Answerer(folder, "")
    recipe, shipped = compute_features(home, answerer.release.recipe, questions), answerer.release.calibration
    fitted: Sequence[tuple[Signals | None, Calibration]] = [(None, shipped)] * len(questions)
    if recipe.parts.validator:
        cases = load_cases(home, recipe, questions)
        signals, labels = answerer.signals(cases), label(questions, cases).labels
        fitted = list(zip(signals, cross_fit(questions, signals, labels, shipped, recipe.config.decision), strict=True))
    rows = []
    for asked, inquiry, weights in zip(questions, stream_inquiries(home, recipe, questions), fitted, strict=True):
        answer = answerer.answer_by(inquiry, *weights)
        plain = _unvalidated(structs.replace(inquiry, answer=answer), recipe.parts.validator)
        rows.append((soft_score(answer.answer, asked), answer.confidence, soft_score(plain, asked), answer.confident))
    return Scored(*np.transpose(rows))


def cross_fit(
    questions: Sequence[Question],
    signals: Sequence[Signals],
    labels: Sequence[Array],
    shipped: Calibration,
    settings: DecisionSettings,
) -> list[Calibration]:
    """For each question, weights from the other folds of photos. `shipped` gives the cues and the threshold."""
    photos = [question.photo_digest for question in questions]
    if len(set(photos)) == 1:  # there is no other fold, and the gate finds so small a sample inconclusive
        return [shipped] * len(photos)
    folds, fitted = np.unique(photos, return_inverse=True)[1] % FOLDS, {}
    for fold in np.unique(folds):
        rest = np.flatnonzero(folds != fold).tolist()
        weights = calibrate([signals[row] for row in rest], [labels[row] for row in rest], shipped.cues, settings)
        fitted[fold] = structs.replace(weights, threshold=shipped.threshold)
    return [fitted[fold] for fold in folds]


def _unvalidated(inquiry: Inquiry, has_validator: bool) -> str:
    """The writing reader's own answer where the documents settle the question, and else the generators'."""
    if inquiry.is_settled(has_validator) or not inquiry.proposal:
        return reader_alone(inquiry, WRITER)
    return max(inquiry.proposal.candidates, key=lambda one: one.generator_score).text
