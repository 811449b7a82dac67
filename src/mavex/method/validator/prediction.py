"""Runs a trained validator on cases."""

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from mavex.core.records import Array, Case
from mavex.method.config import Config
from mavex.method.validator.batch import collate
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.model import Validator
from mavex.method.validator.settings import TrainingSettings
from mavex.method.validator.signals import unvalidated_signals, validated_signals
from mavex.method.weights import Signals

BATCH = 64


def load_validator(weights: Mapping[str, Tensor], dimensions: Dimensions, settings: TrainingSettings) -> Validator:
    validator = Validator(dimensions, settings)
    validator.load_state_dict(weights)
    return validator.eval()


def predict(validator: Validator, cases: Sequence[Case]) -> Iterator[tuple[Array, Array]]:
    """Each case's P [answer] and J [answer, knowledge]."""
    for start in range(0, len(cases), BATCH):
        with torch.inference_mode():
            logits = validator(collate(part := cases[start : start + BATCH]))
        for case, p, j in zip(part, logits.p().double().numpy(), logits.j().double().numpy(), strict=True):
            count = len(case.proposal.candidates)
            yield p[:count], j[:count, :count]


def read_signals(validator: Validator, cases: Sequence[Case], config: Config) -> list[Signals]:
    predicted = zip(cases, predict(validator, cases), strict=True)
    return [unvalidated_signals(case, config) | validated_signals(p, j) for case, (p, j) in predicted]
