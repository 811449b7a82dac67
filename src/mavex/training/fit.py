"""Trains the validator and calibrates it into a release. Neither step reads the test split."""

import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import save as save_arrays

from mavex.core.code_digest import digest_code
from mavex.core.digests import digest
from mavex.core.records import Case, Question, Split, digest_questions, in_split, labelled
from mavex.evaluation.metric import soft_score
from mavex.method.config import Config
from mavex.method.recipe import Recipe
from mavex.method.validator.confidence import NEVER
from mavex.method.validator.decision import Calibration, calibrate
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.examples import Epoch, Examples
from mavex.method.validator.fusion import fit_cues
from mavex.method.validator.signals import unvalidated_signals
from mavex.method.weights import Weights
from mavex.models.engine import NEEDS_GPU, choose_device
from mavex.release.manifest import Lineage, write_release
from mavex.storage.home import Home
from mavex.training.features import load_cases
from mavex.training.fit_reading import reading_weights

if TYPE_CHECKING:  # a release with no validator need not wait for torch
    from torch import Tensor

FITTED: tuple[Split, ...] = ("train", "calibration")


def train_validator(home: Home, recipe: Recipe, questions: Sequence[Question]) -> tuple[bytes, list[Epoch]]:
    """Returns the weights as safetensors, and the curve. With nothing changed, the checkpoint is already finished."""
    if os.environ.get(NEEDS_GPU):
        choose_device()  # it fails even if there is nothing left to train
    if not recipe.parts.validator:
        return save_arrays({}), []
    from safetensors.torch import save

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
    from mavex.method.validator.training import read_finished, train

    settings, fitted = recipe.config.training, [one for split in FITTED for one in in_split(questions, split)]
    inputs = [(recipe.knowledge_key(one), one.split, one.dataset, one.answers, one.raw_answers) for one in fitted]
    code = digest_code(train.__module__, soft_score.__module__)
    checkpoint = home.training / f"{digest(code, inputs, settings, control)}.safetensors"
    return read_finished(checkpoint, settings) or train(*examples(), settings, choose_device(), checkpoint)


def calibrate_release(
    home: Home, recipe: Recipe, questions: Sequence[Question], weights: bytes, starter: bool, folder: Path
) -> None:
    splits: dict[str, list[Question]] = {split: in_split(labelled(questions), split) for split in FITTED}
    config, dimensions, calibration = recipe.config, None, Calibration("fusion", {}, {}, {}, NEVER)
    if recipe.parts.validator:
        from safetensors.torch import load

        from mavex.method.validator.prediction import load_validator, read_signals

        training, held_out = _examples(home, recipe, questions)
        dimensions = Dimensions.of(training.cases[0])
        signals = read_signals(load_validator(load(weights), dimensions, config.training), held_out.cases, config)
        calibration = calibrate(signals, held_out.labels, cue_weights(training, config), config.decision)
    reading = reading_weights(home, recipe, questions) if recipe.parts.reading else None
    lineage = Lineage(
        {split: digest_questions(asked) for split, asked in splits.items()},
        {split: len(asked) for split, asked in splits.items()},
        starter,
        version("mavex"),
    )
    write_release(folder, weights, recipe, dimensions, calibration, lineage, reading)


def label(questions: Sequence[Question], cases: Sequence[Case]) -> Examples:
    pairs = zip(questions, cases, strict=True)
    return Examples(
        cases, [np.array([soft_score(one.text, asked) for one in case.proposal.candidates]) for asked, case in pairs]
    )


def cue_weights(training: Examples, config: Config) -> Weights:
    return fit_cues([unvalidated_signals(case, config) for case in training.cases], training.labels)


def _examples(home: Home, recipe: Recipe, questions: Sequence[Question]) -> tuple[Examples, Examples]:
    training, held_out = (in_split(questions, split) for split in FITTED)
    return label(training, load_cases(home, recipe, training)), label(held_out, load_cases(home, recipe, held_out))
