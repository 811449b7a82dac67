"""Encoders of the BERT and RoBERTa families that read a question and a passage together."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification

from mavex.models.networks.module import NetworkModule, load


class PairEncoder(NetworkModule):
    """Takes `tokens` and `parts` [pair, token]. A part is 0 in the question, 1 in the passage, and -1 in padding."""

    model: Any

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.full((size, size + 2), 5), torch.zeros(size, size + 2, dtype=torch.int64)

    def encode(self, tokens: Tensor, parts: Tensor) -> Tensor:
        base = self.model.base_model
        mask = parts.clamp(max=0)[:, None, None].float() * 1e9
        states: Tensor = base.embeddings(tokens, token_type_ids=parts.clamp(0, base.config.type_vocab_size - 1))
        for layer in base.encoder.layer:
            states = layer(states, mask)
        return states


class Ranker(PairEncoder):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = load(AutoModelForSequenceClassification, folder)

    def forward(self, tokens: Tensor, parts: Tensor) -> tuple[Tensor]:
        """Returns the logit that each passage answers its question [pair]."""
        states, pooler = self.encode(tokens, parts), self.model.base_model.pooler
        return (self.model.classifier(pooler(states) if pooler else states)[:, 0],)


class SpanFinder(PairEncoder):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = load(AutoModelForQuestionAnswering, folder)

    def forward(self, tokens: Tensor, parts: Tensor) -> tuple[Tensor]:
        """Returns the logits that the answer starts, and that it ends, at each token [pair, token, 2]."""
        return (self.model.qa_outputs(self.encode(tokens, parts)),)
