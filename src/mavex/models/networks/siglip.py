"""SigLIP's two towers. Both return unit vectors [item, 768]."""

import json
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import SiglipModel

from mavex.core.records import Array
from mavex.models.networks.module import ImageNetwork, NetworkModule, attend_within, load
from mavex.models.sample_texts import SAMPLE_NAMES, SAMPLES
from mavex.models.tokens import load_tokenizer, pad, token_id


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
        self.model, self.folder = load(SiglipModel, folder).text_model, folder

    def samples(self) -> list[tuple[Array, ...]]:
        tokenizer, length = load_tokenizer(self.folder), self.model.config.max_position_embeddings
        padding = json.loads((self.folder / "tokenizer_config.json").read_bytes())["pad_token"]
        texts = [*SAMPLES, *(f"a photo of a {name}." for name in SAMPLE_NAMES)]
        rows = [one.ids for one in tokenizer.encode_batch([text.lower() for text in texts])]
        return [(pad([row], token_id(tokenizer, padding), length),) for row in rows]

    def example(self, size: int) -> tuple[Tensor, ...]:
        return (torch.ones(size, self.model.config.max_position_embeddings, dtype=torch.int64),)

    def forward(self, tokens: Tensor) -> tuple[Tensor]:
        rows = self.model.embeddings(tokens).flatten(0, 1)
        for layer in self.model.encoder.layers:
            attention = layer.self_attn
            linears = attention.q_proj, attention.k_proj, attention.v_proj
            shape = *tokens.shape, attention.num_heads, attention.head_dim
            rows = rows + attention.out_proj(attend_within(layer.layer_norm1(rows), linears, shape, None))
            rows = rows + layer.mlp(layer.layer_norm2(rows))
        states = rows.reshape(*tokens.shape, self.model.config.hidden_size)
        return (normalize(self.model.head(self.model.final_layer_norm(states[:, -1])), dim=-1),)
