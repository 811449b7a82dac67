"""OWL-ViT's two towers, so that a photo's regions are computed once for any number of phrases."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import OwlViTForObjectDetection

from mavex.models.networks.module import ImageNetwork, NetworkModule, load


class OwlVitVision(ImageNetwork):
    def __init__(self, folder: Path) -> None:
        model = load(OwlViTForObjectDetection, folder)
        super().__init__(folder, model.config.vision_config.image_size)
        del model.owlvit.text_model
        self.model = model

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns each region's unit vector [576, 512], logit shift, logit scale, and box as centre and size."""
        grid = self.model.image_embedder(self.normalise(pixels))[0]
        regions, head = grid.flatten(1, 2)[0], self.model.class_head
        return (
            normalize(head.dense0(regions), dim=-1),
            head.logit_shift(regions),
            head.elu(head.logit_scale(regions)) + 1,
            (self.model.box_head(regions) + self.model.box_bias).sigmoid(),
        )


class OwlVitText(NetworkModule):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = load(OwlViTForObjectDetection, folder).owlvit
        self.model = model.text_model
        self.projection = model.text_projection

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.ones(size, size + 2, dtype=torch.int64), torch.zeros(1, 1, size + 2, size + 2)

    def forward(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor]:
        """Returns unit vectors [text, 512], read at the end token, whose id is the highest. `mask` is causal."""
        states = self.model.embeddings(tokens)
        for layer in self.model.encoder.layers:
            states = layer(states, mask)
        ends = (tokens == tokens.amax(1, keepdim=True))[..., None]
        return (normalize(self.projection(self.model.final_layer_norm((states * ends).sum(1))), dim=-1),)
