"""Trains the validator and calibrates it into a release. Neither step reads the test split."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from safetensors.torch import load, save

from mavex.candidates.proposer import generator_names
from mavex.digests import digest
from mavex.feature_repo.offline import read_cases
from mavex.home import Home
from mavex.inference.engine import choose_device
from mavex.metric import soft_score
from mavex.recipe import Recipe
from mavex.records import Question, Split, digest_questions, in_split
from mavex.release import Lineage, write_release
from mavex.validator.answerer import load_validator, read_signals
from mavex.validator.decision import calibrate
from mavex.validator.dimensions import Dimensions
from mavex.validator.training import Epoch, Examples, read_finished, train

FORMAT = 1
FITTED: tuple[Split, ...] = ("train", "calibration")


def train_validator(home: Home, recipe: Recipe, questions: Sequence[Question]) -> tuple[bytes, list[Epoch]]:
    """Returns the weights as safetensors, and the curve. With nothing changed, the checkpoint is already finished."""
    splits = [in_split(questions, split) for split in FITTED]
    inputs = [[(recipe.knowledge_key(one), one.answers, one.raw_answers) for one in own] for own in splits]
    checkpoint = home.training / f"{digest(FORMAT, inputs, recipe.config.training)}.safetensors"
    settings = recipe.config.training
    weights, curve = read_finished(checkpoint, settings) or train(
        _examples(home, recipe, splits[0]), _examples(home, recipe, splits[1]), settings, choose_device(), checkpoint
    )
    return save(weights), curve


def calibrate_release(
    home: Home, recipe: Recipe, questions: Sequence[Question], weights: bytes, starter: bool, folder: Path
) -> None:
    config, examples = recipe.config, _examples(home, recipe, in_split(questions, "calibration"))
    dimensions = Dimensions.of(examples.cases[0])
    validator = load_validator(load(weights), dimensions, config.training)
    signals = read_signals(validator, examples.cases, generator_names(config.candidates))
    splits: dict[str, list[Question]] = {split: in_split(questions, split) for split in FITTED}
    lineage = Lineage(
        {split: digest_questions(own) for split, own in splits.items()},
        {split: len(own) for split, own in splits.items()},
        starter,
        version("mavex"),
    )
    write_release(folder, weights, recipe, dimensions, calibrate(signals, examples.labels, config.decision), lineage)


def _examples(home: Home, recipe: Recipe, questions: Sequence[Question]) -> Examples:
    cases = read_cases(home, recipe, questions)
    labels = [
        np.array([soft_score(candidate.text, question) for candidate in case.proposal.candidates])
        for question, case in zip(questions, cases, strict=True)
    ]
    return Examples(cases, labels)
