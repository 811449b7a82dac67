"""A release's validator and calibration, loaded. The server and offline evaluation both answer through it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from msgspec import structs
from safetensors.torch import load_file
from torch import Tensor

from mavex.answers import Answer
from mavex.candidates.proposer import generator_names
from mavex.records import DOCUMENTS, SOLVED, SOURCES, Case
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


def unvalidated_signals(case: Case, generators: Sequence[str]) -> Signals:
    """P and J are zero. A generator that sat out the question is taken to agree with the others."""
    candidates, count = case.proposal.candidates, len(case.proposal.candidates)
    scores = [[one.log_likelihoods.get(name, one.generator_score) for name in generators] for one in candidates]
    return Signals(np.array(scores), np.zeros(count), np.zeros((count, count)), read_cues(case))


def read_signals(validator: Validator, cases: Sequence[Case], generators: Sequence[str]) -> list[Signals]:
    signals = []
    for start in range(0, len(cases), BATCH):
        with torch.inference_mode():
            logits = validator(collate(part := cases[start : start + BATCH]))
        for case, p, j in zip(part, logits.p().double().numpy(), logits.j().double().numpy(), strict=True):
            own = slice(len(case.proposal.candidates))
            signals.append(replace(unvalidated_signals(case, generators), p=p[own], j=j[own, own]))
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
        absent = tuple(source for source in (*SOURCES, SOLVED, DOCUMENTS) if source not in self.release.recipe.snapshot)
        return [
            structs.replace(decide(case, signals, self.release.calibration, self._version), absent_sources=absent)
            for case, signals in zip(cases, self.signals(cases), strict=True)
        ]
