"""SmolVLM on one tile, in two parts."""

from pathlib import Path

import torch
from torch import Tensor
from transformers import AutoModelForImageTextToText

from mavex.models.networks.module import ImageNetwork, NetworkModule, attend, decoder_example, load, split_heads


class SmolVlmVision(ImageNetwork):
    def __init__(self, folder: Path) -> None:
        model = load(AutoModelForImageTextToText, folder).model
        super().__init__(folder, model.vision_model.config.image_size)
        self.model = model.vision_model
        self.connector = model.connector

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """Returns the photo as input embeddings of the language model [64, 960]."""
        embeddings = self.model.embeddings
        states = embeddings.patch_embedding(self.normalise(pixels)).flatten(2).transpose(1, 2)
        states = states + embeddings.position_embedding.weight
        for layer in self.model.encoder.layers:
            states = layer(states, None)
        return (self.connector(self.model.post_layernorm(states))[0],)


class SmolVlmDecoder(NetworkModule):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        model = load(AutoModelForImageTextToText, folder)
        self.model = model.model.text_model
        self.head = model.lm_head
        self.image_token: int = model.config.image_token_id
        config = self.model.config
        self.hidden: int = config.hidden_size
        self.heads: int = config.num_attention_heads
        self.groups: int = config.num_key_value_heads
        self.width: int = config.head_dim

    def example(self, size: int) -> tuple[Tensor, ...]:
        return *decoder_example(size, len(self.model.layers), self.groups, self.width), torch.zeros(size, self.hidden)

    def forward(
        self, tokens: Tensor, positions: Tensor, mask: Tensor, past: Tensor, wanted: Tensor, photo: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the `wanted` rows' logits, and the new tokens' keys and values.

        An image token takes its embedding from the same row of `photo` [token, 960].
        """
        states = torch.where((tokens == self.image_token)[:, None], photo, self.model.embed_tokens(tokens))
        angles = positions[:, None].float() * self.model.rotary_emb.inv_freq
        cos, sin = torch.cat([angles.cos(), angles.cos()], -1), torch.cat([-angles.sin(), angles.sin()], -1)
        # The query heads that share a key head are stacked as rows, so no key is copied.
        mask = mask.repeat(self.heads // self.groups, 1)

        def rotate(projected: Tensor, heads: int) -> Tensor:
            split = split_heads(projected, heads, self.width)
            half = self.width // 2
            return split * cos + torch.cat([split[..., half:], split[..., :half]], -1) * sin

        earlier, added = past.unbind(), []
        for place, layer in enumerate(self.model.layers):
            attention, normed = layer.self_attn, layer.input_layernorm(states)
            query = rotate(attention.q_proj(normed), self.heads).reshape(self.groups, -1, self.width)
            key = rotate(attention.k_proj(normed), self.groups)
            value = split_heads(attention.v_proj(normed), self.groups, self.width)
            added += [key, value]
            keys, values = torch.cat([earlier[2 * place], key], 1), torch.cat([earlier[2 * place + 1], value], 1)
            mixed = attend(query, keys, values, mask, self.width**-0.5).reshape(self.heads, -1, self.width)
            states = states + attention.o_proj(mixed.transpose(0, 1).reshape(-1, self.heads * self.width))
            states = states + layer.mlp(layer.post_attention_layernorm(states))
        return self.head(self.model.norm(states.index_select(0, wanted))), torch.stack(added)
