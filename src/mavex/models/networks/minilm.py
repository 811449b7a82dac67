"""MiniLM's token vectors, which give both BERTScore and the sentence features."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import BertModel

from mavex.models.networks.module import NetworkModule, load


class MiniLm(NetworkModule):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = load(BertModel, folder)

    def example(self, size: int) -> tuple[Tensor, ...]:
        return (torch.ones(size, size + 2, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Returns unit vectors of the tokens [text, token, 384] and of the texts [text, 384]. Id 0 is padding."""
        present = (tokens != 0).float()
        mask = (present[:, None, None] - 1) * 1e9
        states = self.model.embeddings(tokens, token_type_ids=torch.zeros_like(tokens))
        for layer in self.model.encoder.layer:
            states = layer(states, mask)
        return normalize(states, dim=-1), normalize((states * present[..., None]).sum(1), dim=-1)
