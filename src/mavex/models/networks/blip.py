"""BLIP-VQA in three parts, so that a photo is encoded once and a question once."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import BlipForQuestionAnswering

from mavex.models.networks.module import ImageNetwork, NetworkModule, attend, decoder_example, load, split_heads

ADAPTER_RANK = 16


class BlipVision(ImageNetwork):
    def __init__(self, folder: Path) -> None:
        model = load(BlipForQuestionAnswering, folder).vision_model
        super().__init__(folder, model.config.image_size)
        self.model = model

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        """Returns patches [577, 768]."""
        states = self.model.embeddings(self.normalise(pixels))
        for layer in self.model.encoder.layers:
            attention = layer.self_attn
            projected = attention.qkv(layer.layer_norm1(states)).reshape(
                1, -1, 3, attention.num_heads, attention.head_dim
            )
            mixed = torch.nn.functional.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4))
            states = states + attention.projection(mixed.transpose(1, 2).flatten(2))
            states = states + layer.mlp(layer.layer_norm2(states))
        return (self.model.post_layernorm(states)[0],)


class _BlipText(NetworkModule):
    def __init__(self, bert: Any) -> None:
        super().__init__()
        self.bert = bert
        self.hidden: int = bert.config.hidden_size
        self.heads: int = bert.config.num_attention_heads
        self.width = self.hidden // self.heads
        self.scale = self.width**-0.5

    def embed(self, tokens: Tensor, positions: Tensor) -> Any:
        embeddings = self.bert.embeddings
        return embeddings.LayerNorm(embeddings.word_embeddings(tokens) + embeddings.position_embeddings(positions))

    def project(self, states: Tensor, *linears: Any) -> list[Tensor]:
        return [split_heads(linear(states), self.heads, self.width) for linear in linears]

    def merge(self, mixed: Tensor) -> Tensor:
        return mixed.transpose(0, 1).reshape(-1, self.hidden)


class BlipEncoder(_BlipText):
    def __init__(self, folder: Path) -> None:
        model = load(BlipForQuestionAnswering, folder)
        super().__init__(model.text_encoder)
        self.patches = model.vision_model.embeddings.num_positions
        self.readers = torch.nn.ModuleList(_readers(model.text_decoder.bert))

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.arange(size), torch.arange(size), torch.zeros(self.patches, self.hidden)

    def forward(self, tokens: Tensor, positions: Tensor, patches: Tensor) -> tuple[Tensor, Tensor]:
        """Returns U [token, 768], and the decoder's keys and values of it [2 * layer, head, token, 64]."""
        states = self.embed(tokens, positions)
        for layer in self.bert.encoder.layer:
            attention = layer.attention.self
            query, key, value = self.project(states, attention.query, attention.key, attention.value)
            states = layer.attention.output(self.merge(attend(query, key, value, None, self.scale)), states)
            states = layer.crossattention.output(self._look(layer.crossattention.self, states, patches), states)
            states = layer.output(layer.intermediate(states), states)
        return states, torch.stack(self.project(states, *self.readers))

    def _look(self, cross: Any, states: Tensor, patches: Tensor) -> Any:
        """Cross-attention with the key and value weights applied on the question's side.

        A question has far fewer tokens than a photo has patches, so this takes a fifth of the arithmetic. The key's
        bias adds the same to every score of a row, which softmax ignores.
        """
        key, value = (linear.weight.reshape(self.heads, self.width, self.hidden) for linear in (cross.key, cross.value))
        query = (self.project(states, cross.query)[0] @ key).reshape(-1, self.hidden)
        seen = attend(query, patches, patches, None, self.scale).reshape(self.heads, -1, self.hidden)
        return self.merge(seen @ value.transpose(1, 2)) + cross.value.bias


class BlipDecoder(_BlipText):
    def __init__(self, folder: Path) -> None:
        decoder = load(BlipForQuestionAnswering, folder).text_decoder
        super().__init__(decoder.bert)
        self.head = decoder.cls
        self.layers = len(self.bert.encoder.layer)

    def example(self, size: int) -> tuple[Tensor, ...]:
        question = torch.zeros(2 * self.layers, self.heads, size + 4, self.width)
        return *decoder_example(size, self.layers, self.heads, self.width), question

    def read(self, states: Tensor) -> Tensor:
        """The keys and values that `BlipEncoder` returns beside this U."""
        return torch.stack(self.project(states, *_readers(self.bert)))

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        mask: Tensor,
        past: Tensor,
        wanted: Tensor,
        question: Tensor,
        adapter: Tensor | None = None,
        question_mask: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Returns the `wanted` rows' logits, and the new tokens' keys and values.

        `adapter` [layer, down or up, 768, rank] adds a low-rank map of each layer's output to it.
        """
        states = self.embed(tokens, positions)
        earlier, read, added = past.unbind(), question.unbind(), []
        for place, layer in enumerate(self.bert.encoder.layer):
            attention = layer.attention.self
            query, key, value = self.project(states, attention.query, attention.key, attention.value)
            added += [key, value]
            keys, values = torch.cat([earlier[2 * place], key], 1), torch.cat([earlier[2 * place + 1], value], 1)
            states = layer.attention.output(self.merge(attend(query, keys, values, mask, self.scale)), states)
            query = self.project(states, layer.crossattention.self.query)[0]
            mixed = attend(query, read[2 * place], read[2 * place + 1], question_mask, self.scale)
            states = layer.crossattention.output(self.merge(mixed), states)
            states = layer.output(layer.intermediate(states), states)
            if adapter is not None:
                states = states + states @ adapter[place, 0] @ adapter[place, 1].T
        return self.head(states.index_select(0, wanted)), torch.stack(added)


class AdaptedBlipDecoder(BlipDecoder):
    """The adapter is an input, so one converted network serves every fold and every tuning."""

    def example(self, size: int) -> tuple[Tensor, ...]:
        return *super().example(size), torch.zeros(self.layers, 2, self.hidden, ADAPTER_RANK)


def _readers(decoder: Any) -> list[Any]:
    crossings = (layer.crossattention.self for layer in decoder.encoder.layer)
    return [linear for cross in crossings for linear in (cross.key, cross.value)]
