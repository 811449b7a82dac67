"""Runs networks in torch: the engine for a GPU, and the float32 reference on a CPU."""

from pathlib import Path

import torch

from mavex.inference.engine import Network, Run
from mavex.records import Array


class TorchEngine:
    def __init__(self, device: str, reduced: bool) -> None:
        self._device = torch.device(device)
        self._bfloat16 = reduced and device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        self.batch = 16 if device == "cuda" else 1
        self._modules: dict[tuple[Network, Path], torch.nn.Module] = {}

    @property
    def precision(self) -> str:
        return "torch-bfloat16" if self._bfloat16 else "torch-float32"

    def prepare(self, network: Network, folder: Path) -> None:
        """Torch reads the stored weights as they are."""

    def load(self, network: Network, folder: Path) -> Run:
        if (network, folder) not in self._modules:
            self._modules[network, folder] = network.build(folder).to(self._device)
        module = self._modules[network, folder]
        reduced = self._bfloat16 and network.least != "float32"

        def run(*inputs: Array) -> tuple[Array, ...]:
            with torch.inference_mode(), torch.autocast(self._device.type, torch.bfloat16, enabled=reduced):
                outputs = module(*(torch.tensor(array, device=self._device) for array in inputs))
            return tuple(output.float().cpu().numpy() for output in outputs)

        return run
