"""DINOv2, which tells whether two photos show the same kind of thing."""

from pathlib import Path

from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import Dinov2Model

from mavex.models.networks.module import ImageNetwork, load

SIDE = 224


class Dino(ImageNetwork):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SIDE)
        self.model = load(Dinov2Model, folder)
        # It was trained on larger photos. Its positions are resampled once here, and not on every call.
        embeddings, patches = self.model.embeddings, (SIDE // self.model.config.patch_size) ** 2
        shaped = embeddings.position_embeddings[:, : patches + 1]
        self.positions = nn.Parameter(embeddings.interpolate_pos_encoding(shaped, SIDE, SIDE).detach())

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """Returns unit vectors [photo, feature]."""
        patches = self.model.embeddings.patch_embeddings.projection(self.normalise(pixels)).flatten(2).transpose(1, 2)
        states = nn.functional.pad(patches, (0, 0, 1, 0)) + self.positions
        states = states + nn.functional.pad(self.model.embeddings.cls_token, (0, 0, 0, patches.shape[1]))
        for layer in self.model.encoder.layer:
            states = layer(states)
        return (normalize(self.model.layernorm(states[:, 0]), dim=-1),)
