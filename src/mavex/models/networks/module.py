"""What the networks share."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mavex.core.photos import Photo
from mavex.core.records import Array
from mavex.core.sample_photos import starter_photo

# A person, a vehicle, food, an animal, a night scene, greyscale, print and a drawing.
SAMPLE_PHOTOS = (
    "astronaut.png motorcycle_left.png coffee.png chelsea.png rocket.jpg camera.png page.png logo.png".split()
)


class NetworkModule(nn.Module):
    """Built from a model's folder. `forward` takes tensors and returns a tuple of them."""

    def example(self, size: int) -> tuple[Tensor, ...]:
        """Inputs to trace with. Every axis whose length may vary depends on `size`."""
        raise NotImplementedError

    def samples(self) -> list[tuple[Array, ...]]:
        """Real inputs, which set the ranges of a network that runs in int8."""
        raise NotImplementedError


class ImageNetwork(NetworkModule):
    """Takes uint8 pixels [1, side, side, 3], and normalises them as the model's preprocessor config says."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, folder: Path, side: int) -> None:
        super().__init__()
        self.side = side
        config = json.loads((folder / "preprocessor_config.json").read_bytes())
        self.register_buffer("mean", 255 * torch.tensor(config["image_mean"]))
        self.register_buffer("deviation", 255 * torch.tensor(config["image_std"]))

    def normalise(self, pixels: Tensor) -> Tensor:
        return ((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def example(self, size: int) -> tuple[Tensor, ...]:
        return (torch.zeros(1, self.side, self.side, 3, dtype=torch.uint8),)

    def samples(self) -> list[tuple[Array, ...]]:
        return [(Photo(starter_photo(name).read_bytes()).pixels(self.side),) for name in SAMPLE_PHOTOS]


def load(kind: Any, folder: Path) -> Any:
    return kind.from_pretrained(folder, dtype=torch.float32, use_safetensors=True, local_files_only=True)


def split_heads(states: Tensor, heads: int, width: int) -> Tensor:
    """[token, heads * width] to [heads, token, width]."""
    return states.reshape(-1, heads, width).transpose(0, 1)


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scale: float) -> Tensor:
    scores = (query * scale) @ key.transpose(-1, -2)
    return (scores if mask is None else scores + mask).softmax(-1) @ value


def attend_within(rows: Tensor, linears: Sequence[Any], shape: Sequence[int], mask: Tensor | None) -> Tensor:
    """Self-attention of texts whose tokens are laid out as `rows`. `shape` is text, token, head and width.

    OpenVINO rounds to int8 by channel only along the second axis, so the linear layers must see rows.
    """
    query, key, value = (linear(rows).reshape(shape).transpose(1, 2) for linear in linears)
    return attend(query, key, value, mask, shape[3] ** -0.5).transpose(1, 2).reshape(-1, shape[2] * shape[3])


def run_bert(model: Any, states: Tensor, mask: Tensor) -> Tensor:
    """The layers of a BERT or RoBERTa, on embeddings [text, token, feature]."""
    rows = states.flatten(0, 1)
    for layer in model.encoder.layer:
        attention = layer.attention.self
        shape = *states.shape[:2], attention.num_attention_heads, attention.attention_head_size
        mixed = attend_within(rows, (attention.query, attention.key, attention.value), shape, mask)
        rows = layer.attention.output(mixed, rows)
        rows = layer.output(layer.intermediate(rows), rows)
    return rows.reshape(*states.shape[:2], model.config.hidden_size)


def decoder_example(size: int, layers: int, heads: int, width: int) -> tuple[Tensor, ...]:
    """`tokens`, `positions`, `mask`, `past` and `wanted`, as `AnswerTree` passes them."""
    rows = torch.arange(size)
    past = torch.zeros(2 * layers, heads, size + 2, width)
    return rows, rows.clone(), torch.zeros(size, 2 * size + 2), past, rows[1:].clone()
