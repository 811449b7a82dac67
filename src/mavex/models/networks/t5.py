"""T5 in two parts, so that the passages are encoded once for any number of answers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import T5ForConditionalGeneration

from mavex.core.records import Array
from mavex.models.networks.module import NetworkModule, attend, decoder_example, load, split_heads
from mavex.models.sample_texts import SAMPLES
from mavex.models.tokens import load_tokenizer

SAMPLE_ANSWERS, SAMPLE_TOKENS = 12, 4


class T5Part(NetworkModule):
    distances: Tensor

    def __init__(self, stack: Any) -> None:
        super().__init__()
        self.stack = stack
        config, attention = stack.config, stack.block[0].layer[0].SelfAttention
        self.heads: int = config.num_heads
        self.width: int = config.d_kv
        # Beyond this distance, all positions have one bias.
        self.reach: int = config.relative_attention_max_distance
        buckets = attention._relative_position_bucket(
            torch.arange(-self.reach, self.reach + 1),
            not config.is_decoder,
            config.relative_attention_num_buckets,
            self.reach,
        )
        self.register_buffer("distances", attention.relative_attention_bias(buckets).detach().T.contiguous())

    def bias(self, rows: Tensor, columns: Tensor) -> Tensor:
        """From the positions of the tokens that attend and of those attended to, [head, row, column]."""
        apart = (columns[None] - rows[:, None]).clamp(-self.reach, self.reach) + self.reach
        return self.distances.index_select(1, apart.flatten()).reshape(self.heads, rows.shape[0], -1)

    def split(self, states: Tensor) -> Tensor:
        return split_heads(states, self.heads, self.width)

    def mix(self, attention: Any, normed: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
        mixed = attend(self.split(attention.q(normed)), keys, values, bias, 1.0)
        out: Tensor = attention.o(mixed.transpose(0, 1).reshape(-1, self.heads * self.width))
        return out


class T5Encoder(T5Part):
    def __init__(self, folder: Path) -> None:
        super().__init__(load(T5ForConditionalGeneration, folder).encoder)
        self.tokenizer = load_tokenizer(folder)

    def example(self, size: int) -> tuple[Tensor, ...]:
        return torch.arange(size), torch.arange(size)

    def samples(self) -> list[tuple[Array, ...]]:
        passages = list(SAMPLES.values())
        texts = [f"{passages[at]} {passages[at - 3]} Answer from this article. {one}" for at, one in enumerate(SAMPLES)]
        return [(np.array(one.ids), np.arange(len(one))) for one in self.tokenizer.encode_batch(texts)]

    def forward(self, tokens: Tensor, positions: Tensor) -> tuple[Tensor]:
        """Returns the states [token, feature]."""
        states, bias = self.stack.embed_tokens(tokens), self.bias(positions, positions)
        for block in self.stack.block:
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            keys, values = self.split(attention.k(normed)), self.split(attention.v(normed))
            states = states + self.mix(attention, normed, keys, values, bias)
            states = block.layer[1](states)
        return (self.stack.final_layer_norm(states),)


class T5Decoder(T5Part):
    def __init__(self, folder: Path) -> None:
        model = load(T5ForConditionalGeneration, folder)
        super().__init__(model.decoder)
        self.head, self.folder = model.lm_head, folder
        # The first T5 shares these weights, and scales for it. Flan-T5 does neither.
        shared = torch.equal(model.lm_head.weight, model.shared.weight)
        self.scale: float = model.config.d_model**-0.5 if shared else 1.0

    def example(self, size: int) -> tuple[Tensor, ...]:
        step = decoder_example(size, len(self.stack.block), self.heads, self.width)
        return *step, torch.arange(2 * size + 2), torch.zeros(size + 5, self.stack.config.d_model)

    def samples(self) -> list[tuple[Array, ...]]:
        """Runs of a passage's tokens, each as an answer. One row is wanted, so that the head is not rounded."""
        encoder, rows = T5Encoder(self.folder).eval(), np.arange(1 + SAMPLE_ANSWERS * SAMPLE_TOKENS)
        answers, positions = (rows - 1) // SAMPLE_TOKENS, np.where(rows, (rows - 1) % SAMPLE_TOKENS + 1, 0)
        mask = np.where((rows == 0) | ((answers[:, None] == answers) & (rows[:, None] >= rows)), 0, -1e9)
        past = np.zeros((2 * len(self.stack.block), self.heads, 0, self.width), np.float32)
        samples: list[tuple[Array, ...]] = []
        for read, places in encoder.samples():
            with torch.inference_mode():
                (states,) = encoder(torch.from_numpy(read), torch.from_numpy(places))
            tokens = np.array([self.stack.config.decoder_start_token_id, *read[: len(rows) - 1]])
            samples.append((tokens, positions, mask.astype(np.float32), past, rows[:1], positions, states.numpy()))
        return samples

    def forward(
        self, tokens: Tensor, positions: Tensor, mask: Tensor, past: Tensor, wanted: Tensor, seen: Tensor, read: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Returns the `wanted` rows' logits, and the new tokens' keys and values.

        `seen` has the positions of the past tokens and the new ones, and `read` the encoder's states.
        """
        states, bias = self.stack.embed_tokens(tokens), self.bias(positions, seen) + mask
        earlier, added = past.unbind(), []
        for place, block in enumerate(self.stack.block):
            attention, normed = block.layer[0].SelfAttention, block.layer[0].layer_norm(states)
            added += [key := self.split(attention.k(normed)), value := self.split(attention.v(normed))]
            keys, values = torch.cat([earlier[2 * place], key], 1), torch.cat([earlier[2 * place + 1], value], 1)
            states = states + self.mix(attention, normed, keys, values, bias)
            states = states + self._look_back(block.layer[1].EncDecAttention, block.layer[1].layer_norm(states), read)
            states = block.layer[2](states)
        return self.head(self.stack.final_layer_norm(states.index_select(0, wanted)) * self.scale), torch.stack(added)

    def _look_back(self, attention: Any, normed: Tensor, read: Tensor) -> Tensor:
        """Attention to the passages. An answer has few tokens and the passages have many, so the key and value
        weights are applied on the answer's side, and the passages' keys and values are never made."""
        keys, values = (layer.weight.reshape(self.heads, self.width, -1) for layer in (attention.k, attention.v))
        asked = (self.split(attention.q(normed)) @ keys).flatten(0, 1)
        found = ((asked @ read.T).softmax(-1) @ read).reshape(self.heads, -1, read.shape[1])
        mixed = found @ values.transpose(1, 2)
        out: Tensor = attention.o(mixed.transpose(0, 1).reshape(-1, self.heads * self.width))
        return out
