"""Trains the validator and calibrates it into a release. Neither step reads the test split."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from safetensors.torch import load, save
from torch import Tensor

from mavex.candidates.proposer import generator_names
from mavex.digests import digest
from mavex.home import Home
from mavex.inference.engine import choose_device
from mavex.metric import soft_score
from mavex.recipe import Recipe
from mavex.records import Case, Question, Split, digest_questions, in_split
from mavex.release import Lineage, write_release
from mavex.steps.cases import load_cases
from mavex.validator.answerer import load_validator, read_signals, unvalidated_signals
from mavex.validator.decision import calibrate
from mavex.validator.dimensions import Dimensions
from mavex.validator.fusion import fit_cues
from mavex.validator.training import Epoch, Examples, read_finished, train

FORMAT = 2
FITTED: tuple[Split, ...] = ("train", "calibration")


def train_validator(home: Home, recipe: Recipe, questions: Sequence[Question]) -> tuple[bytes, list[Epoch]]:
    """Returns the weights as safetensors, and the curve. With nothing changed, the checkpoint is already finished."""
    weights, curve = train_once(home, recipe, questions, lambda: _examples(home, recipe, questions))
    return save(weights), curve


def train_once(
    home: Home,
    recipe: Recipe,
    questions: Sequence[Question],
    examples: Callable[[], tuple[Examples, Examples]],
    control: Sequence[object] = (),
) -> tuple[dict[str, Tensor], list[Epoch]]:
    """`control` names whatever `examples` changes in the stored cases."""
    splits, settings = [in_split(questions, split) for split in FITTED], recipe.config.training
    inputs = [[(recipe.knowledge_key(one), one.answers, one.raw_answers) for one in own] for own in splits]
    checkpoint = home.training / f"{digest(FORMAT, inputs, settings, control)}.safetensors"
    return read_finished(checkpoint, settings) or train(*examples(), settings, choose_device(), checkpoint)


def calibrate_release(
    home: Home, recipe: Recipe, questions: Sequence[Question], weights: bytes, starter: bool, folder: Path
) -> None:
    splits: dict[str, list[Question]] = {split: in_split(questions, split) for split in FITTED}
    training, held_out = _examples(home, recipe, questions)
    dimensions, generators = Dimensions.of(training.cases[0]), generator_names(recipe.config.candidates)
    validator = load_validator(load(weights), dimensions, recipe.config.training)
    signals = read_signals(validator, held_out.cases, generators)
    calibration = calibrate(signals, held_out.labels, cue_weights(training, generators), recipe.config.decision)
    lineage = Lineage(
        {split: digest_questions(own) for split, own in splits.items()},
        {split: len(own) for split, own in splits.items()},
        starter,
        version("mavex"),
    )
    write_release(folder, weights, recipe, dimensions, calibration, lineage)


def label(questions: Sequence[Question], cases: Sequence[Case]) -> Examples:
    pairs = zip(questions, cases, strict=True)
    return Examples(
        cases, [np.array([soft_score(one.text, asked) for one in case.proposal.candidates]) for asked, case in pairs]
    )


def cue_weights(training: Examples, generators: Sequence[str]) -> tuple[float, ...]:
    return fit_cues([unvalidated_signals(case, generators) for case in training.cases], training.labels)


def _examples(home: Home, recipe: Recipe, questions: Sequence[Question]) -> tuple[Examples, Examples]:
    """Those of the training split and those of the calibration split, in one read of the store."""
    training, held_out = (in_split(questions, split) for split in FITTED)
    cases = load_cases(home, recipe, training + held_out)
    return label(training, cases[: len(training)]), label(held_out, cases[len(training) :])
