"""SigLIP's two towers. Both return unit vectors [item, 768]."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import SiglipModel

from mavex.models.networks.module import ImageNetwork, NetworkModule, load


class SiglipVision(ImageNetwork):
    def __init__(self, folder: Path) -> None:
        model = load(SiglipModel, folder).vision_model
        super().__init__(folder, model.config.image_size)
        self.model = model

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        return (normalize(self.model(self.normalise(pixels)).pooler_output, dim=-1),)


class SiglipText(NetworkModule):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model = load(SiglipModel, folder).text_model

    def example(self, size: int) -> tuple[Tensor, ...]:
        return (torch.ones(size, self.model.config.max_position_embeddings, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        states = self.model.embeddings(tokens)
        for layer in self.model.encoder.layers:
            states = layer(states, None)
        return (normalize(self.model.head(self.model.final_layer_norm(states[:, -1])), dim=-1),)
