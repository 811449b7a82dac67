"""Runs networks in torch: the engine for a GPU, and the float32 reference on a CPU."""

import threading
from pathlib import Path

import torch
from torch import Tensor, nn

from mavex.core.records import Array
from mavex.models.cuda_graphs import Forward, Replayer
from mavex.models.engine import Network, Run


class TorchEngine:
    def __init__(self, device: str, reduced: bool) -> None:
        self.device, self._gpu = device, device == "cuda"
        self._bfloat16 = reduced and self._gpu and torch.cuda.is_bf16_supported(including_emulation=False)
        self.batch, self.stride = (16, 16) if self._gpu else (1, 1)
        if self._gpu:  # cuDNN would round float32 convolutions to ten bits
            torch.backends.cudnn.allow_tf32 = False
        self._built: dict[tuple[Network, Path], Forward] = {}
        # Threads share the graphs, and none may use the GPU while one is recorded.
        self._turn = threading.Lock()

    @property
    def precision(self) -> str:
        return "torch-bfloat16" if self._bfloat16 else "torch-float32"

    def prepare(self, network: Network, folder: Path) -> None:
        """Torch reads the stored weights as they are."""

    def load(self, network: Network, folder: Path) -> Run:
        if (network, folder) not in self._built:
            self._built[network, folder] = self._build(network, folder)
        forward = self._built[network, folder]

        def run(*inputs: Array) -> tuple[Array, ...]:
            with self._turn, torch.inference_mode():
                return tuple(output.cpu().numpy() for output in forward(*map(_tensor, inputs)))

        return run

    def _build(self, network: Network, folder: Path) -> Forward:
        module, reduced = network.build(folder), self._bfloat16 and network.least != "float32"
        if reduced:
            _halve_linear_layers(module)
        module.to(self.device)

        def forward(*inputs: Tensor) -> list[Tensor]:
            with torch.autocast(self.device, torch.bfloat16, enabled=reduced, cache_enabled=False):
                return [output.float() for output in module(*(one.to(self.device) for one in inputs))]

        return Replayer(forward) if self._gpu else forward


def _tensor(array: Array) -> Tensor:
    return torch.from_numpy(array if array.flags.writeable else array.copy())


def _halve_linear_layers(module: nn.Module) -> None:
    """Once, where autocast would do it on every call. An embedding that shares a layer's weights keeps its own."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            for name, weights in list(layer.named_parameters()):
                setattr(layer, name, nn.Parameter(weights.bfloat16(), requires_grad=False))
