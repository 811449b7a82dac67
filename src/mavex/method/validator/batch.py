"""Cases as padded tensors. Every padded axis has a mask."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mavex.core.records import SOURCES, Array, CandidateKnowledge, Case, PhraseKnowledge
from mavex.method.validator.signals import LOWEST_LOG_LIKELIHOOD


@dataclass(frozen=True)
class Slots:
    features: Tensor  # [question, phrase or answer, slot, feature]
    mask: Tensor  # [question, phrase or answer, slot]


@dataclass(frozen=True)
class Batch:
    tokens: Tensor  # [question, token, feature]; token 0 is z
    spans: Tensor  # [question, phrase, token]; phrase 0 is the target
    statements: Tensor  # [question, answer, feature]
    words: Tensor  # [question, answer, feature]
    prior: Tensor  # [question, answer]; the backbone's log-likelihood
    answers: Tensor  # [question, answer], false for padding
    phrase_slots: dict[str, Slots]
    answer_slots: dict[str, Slots]


def collate(cases: Sequence[Case], device: str = "cpu") -> Batch:
    phrases, candidates = [case.knowledge.phrases for case in cases], [case.knowledge.candidates for case in cases]

    def slots(owners: Sequence[Sequence[PhraseKnowledge | CandidateKnowledge]], source: str) -> Slots:
        found = [[owner.findings[source].features for owner in of_case] for of_case in owners]
        masks = [_pad([np.ones(len(features), bool) for features in of_case]) for of_case in found]
        return Slots(stack([_pad(of_case) for of_case in found], device), stack(masks, device))

    return Batch(
        tokens=stack([case.proposal.backbone.tokens for case in cases], device),
        spans=stack([_spans(case) for case in cases], device),
        statements=stack([np.stack([one.statement_vector for one in of_case]) for of_case in candidates], device),
        words=stack([np.stack([one.word_vector for one in of_case]) for of_case in candidates], device),
        prior=stack([_prior(case) for case in cases], device),
        answers=stack([np.ones(len(of_case), bool) for of_case in candidates], device),
        phrase_slots={source: slots(phrases, source) for source in SOURCES},
        answer_slots={source: slots(candidates, source) for source in SOURCES},
    )


def stack(arrays: Sequence[Array], device: str) -> Tensor:
    tensor = torch.from_numpy(_pad(arrays)).to(device)
    return tensor if tensor.dtype == torch.bool else tensor.float()


def _pad(arrays: Sequence[Array]) -> Array:
    """Stack with zeros as padding. No axis is left empty, so that attention always has a slot to mask."""
    shape = [max(1, *sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
    padded = np.zeros((len(arrays), *shape), arrays[0].dtype)
    for target, array in zip(padded, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return padded


def _prior(case: Case) -> Array:
    scores = [candidate.log_likelihoods[case.proposal.backbone_name] for candidate in case.proposal.candidates]
    return np.array(scores).clip(LOWEST_LOG_LIKELIHOOD)


def _spans(case: Case) -> Array:
    starts, ends = case.proposal.backbone.offsets.T
    return np.stack([(starts < phrase.span[1]) & (ends > phrase.span[0]) for phrase in case.knowledge.phrases])
