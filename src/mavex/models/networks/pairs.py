"""Encoders of the BERT and RoBERTa families that read a question and a passage together."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification

from mavex.core.records import Array
from mavex.models.networks.module import NetworkModule, load, run_bert
from mavex.models.sample_texts import SAMPLES
from mavex.models.tokens import load_tokenizer


class PairEncoder(NetworkModule):
    """Takes `tokens` and `parts` [pair, token]. A part is 0 in the question, 1 in the passage, and -1 in padding."""

    def __init__(self, kind: Any, folder: Path) -> None:
        super().__init__()
        self.model, self.tokenizer = load(kind, folder), load_tokenizer(folder)

    def samples(self) -> list[tuple[Array, ...]]:
        """Each question with its own passage, and with another's."""
        passages = list(SAMPLES.values())
        pairs = [(question, passages[at - shift]) for at, question in enumerate(SAMPLES) for shift in (0, 1)]
        return [(np.array([one.ids]), np.array([one.type_ids])) for one in self.tokenizer.encode_batch(pairs)]

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.full((size, size + 2), 5), torch.zeros(size, size + 2, dtype=torch.int64)

    def encode(self, tokens: Tensor, parts: Tensor) -> Tensor:
        base = self.model.base_model
        mask = parts.clamp(max=0)[:, None, None].float() * 1e9
        states: Tensor = base.embeddings(tokens, token_type_ids=parts.clamp(0, base.config.type_vocab_size - 1))
        return run_bert(base, states, mask)


class Ranker(PairEncoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(AutoModelForSequenceClassification, folder)

    def forward(self, tokens: Tensor, parts: Tensor) -> tuple[Tensor]:
        """Returns the logit that each passage answers its question [pair]."""
        states, pooler = self.encode(tokens, parts), self.model.base_model.pooler
        return (self.model.classifier(pooler(states) if pooler else states)[:, 0],)


class SpanFinder(PairEncoder):
    def __init__(self, folder: Path) -> None:
        super().__init__(AutoModelForQuestionAnswering, folder)

    def forward(self, tokens: Tensor, parts: Tensor) -> tuple[Tensor]:
        """Returns the logits that the answer starts, and that it ends, at each token [pair, token, 2]."""
        head = self.model.qa_outputs  # not as a linear layer, so that it is never rounded
        return ((self.encode(tokens, parts)[:, :, None] * head.weight).sum(-1) + head.bias,)
