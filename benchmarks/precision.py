"""What the tuned path costs in accuracy on the calibration split, against the same release run by torch in float32."""

import numpy as np
from msgspec.structs import replace
from subject import Subject
from timing import row

from mavex.core.records import in_split
from mavex.evaluation.metric import benchmark_score, soft_score
from mavex.evaluation.report import Score
from mavex.models.settings import InferenceSettings
from mavex.release.answerer import Answerer
from mavex.training.features import compute_features, load_inquiries


def score_precision(subject: Subject) -> None:
    questions, answerer = in_split(subject.questions, "calibration"), Answerer(subject.folder, subject.version)
    reference = replace(subject.recipe.config, inference=InferenceSettings("torch", "float32"))
    answered = [
        load_inquiries(subject.home, compute_features(subject.home, recipe, questions), questions)
        for recipe in (subject.recipe, replace(subject.recipe, config=reference))
    ]
    tuned, exact = answers = [answerer.answer(side) for side in answered]
    chosen = [[answer.answer for answer in side] for side in answers]
    first = [[one.proposal.candidates[0].text for one in side] for side in answered]
    everything, easy = np.ones(len(questions), bool), np.array([not question.difficult for question in questions])
    for name, sides, score, counted in (
        ("The release, by the VQA rule", chosen, soft_score, everything),
        ("The release, by A-OKVQA's rule", chosen, benchmark_score, easy),
        ("Its averaged generators, by the VQA rule", first, soft_score, everything),
    ):
        ours, theirs = (np.array(list(map(score, side, questions, strict=False)))[counted] for side in sides)
        means = f"{100 * ours.mean():.1f} against {100 * theirs.mean():.1f} in float32"
        row(f"{name} ({len(ours)} questions)", f"{means}; paired difference {Score.of(ours - theirs)}")
    gap = np.mean([abs(one.confidence - other.confidence) for one, other in zip(tuned, exact, strict=True)])
    row("The same answer", f"{np.mean(np.equal(*chosen)):.1%}; confidence differs by {gap:.3f} on average")
