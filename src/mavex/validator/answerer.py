"""A release's validator and calibration, loaded. The server and offline evaluation both answer through it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from mavex.answers import Answer
from mavex.candidates.proposer import generator_names
from mavex.records import Case
from mavex.release import WEIGHTS, read_release
from mavex.validator.batch import collate
from mavex.validator.cues import read_cues
from mavex.validator.decision import decide
from mavex.validator.dimensions import Dimensions
from mavex.validator.model import Validator
from mavex.validator.settings import TrainingSettings
from mavex.validator.signals import Signals

BATCH = 64


def load_validator(weights: Mapping[str, Tensor], dimensions: Dimensions, settings: TrainingSettings) -> Validator:
    validator = Validator(dimensions, settings)
    validator.load_state_dict(weights)
    return validator.eval()


def read_signals(validator: Validator, cases: Sequence[Case], generators: Sequence[str]) -> list[Signals]:
    """A generator that sat out a question is taken to agree with the others."""
    signals = []
    for start in range(0, len(cases), BATCH):
        with torch.inference_mode():
            logits = validator(collate(part := cases[start : start + BATCH]))
        for case, p, j in zip(part, logits.p().double().numpy(), logits.j().double().numpy(), strict=True):
            candidates = case.proposal.candidates
            scores = [[one.log_likelihoods.get(name, one.generator_score) for name in generators] for one in candidates]
            own = slice(len(candidates))
            signals.append(Signals(np.array(scores), p[own], j[own, own], read_cues(case)))
    return signals


class Answerer:
    def __init__(self, folder: Path, version: str) -> None:
        self.release = read_release(folder)
        self._version = version
        config = self.release.recipe.config
        self._generators = generator_names(config.candidates)
        self._validator = load_validator(load_file(folder / WEIGHTS), self.release.dimensions, config.training)

    def signals(self, cases: Sequence[Case]) -> list[Signals]:
        return read_signals(self._validator, cases, self._generators)

    def answer(self, cases: Sequence[Case]) -> list[Answer]:
        return [
            decide(case, signals, self.release.calibration, self._version)
            for case, signals in zip(cases, self.signals(cases), strict=True)
        ]
