"""The training loss: Eq. 4 for each source, and the VQA loss of each prediction head."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from mavex.method.validator.model import Logits

NEGATIVE_WEIGHT = 0.3


def validation_loss(logits: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    """Eq. 4, summed over sources and answers: [question].

    `logits` and `mask` are [question, source, answer, knowledge], and `labels` [question, answer] are soft scores.
    """
    diagonal = _cross_entropy(logits.diagonal(dim1=2, dim2=3), mask.diagonal(dim1=2, dim2=3), labels)
    correct = labels > 0
    both_correct = correct[:, :, None] & correct[:, None, :]
    same = torch.eye(labels.shape[1], dtype=torch.bool, device=labels.device)
    # softplus is the cross-entropy against 0. It rises with the logit, so its maximum is the hardest negative's.
    wrong = softplus(logits) * (mask & ~(same | both_correct)[:, None])
    hardest_answer, hardest_knowledge = wrong.amax(2), wrong.amax(3)
    return diagonal + NEGATIVE_WEIGHT * (hardest_answer + hardest_knowledge).sum((1, 2))


def total_loss(logits: Logits, labels: Tensor) -> Tensor:
    prediction = _cross_entropy(logits.prediction, logits.prediction_mask, labels)
    return (prediction + validation_loss(logits.validation, logits.validation_mask, labels)).mean()


def _cross_entropy(logits: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
    losses = binary_cross_entropy_with_logits(logits, labels[:, None].expand_as(logits), reduction="none")
    return (losses * mask).sum((1, 2))
