"""An engine runs networks. Each network is written once, as a torch module, and every engine runs that module."""

import ctypes
import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from mavex.api.errors import MavexError
from mavex.core.records import Array
from mavex.models.settings import InferenceSettings
from mavex.storage.home import Home

if TYPE_CHECKING:
    from mavex.models.networks.module import NetworkModule

NETWORKS = "mavex.models.networks"
NEEDS_GPU = "MAVEX_NEEDS_GPU"
type Run = Callable[..., tuple[Array, ...]]


@dataclass(frozen=True)
class Network:
    """A class in `networks/<role>.py`, named rather than imported so that a converted network loads without it.

    `least` is the lowest precision that it bears. Hardware that lacks it takes the next higher one. `file` names
    the module where that is not named after the role. A `compact` one has all its weights in int8 on any CPU, and the
    others only on one without bfloat16.
    """

    role: str
    name: str
    least: Literal["int8", "bfloat16", "float32"] = "bfloat16"
    file: str = ""
    compact: bool = False

    @property
    def source(self) -> Path:
        return Path(__file__).parent / "networks" / f"{self.file or self.role}.py"

    def build(self, folder: Path) -> NetworkModule:
        module: NetworkModule = getattr(importlib.import_module(f"{NETWORKS}.{self.source.stem}"), self.name)(folder)
        return module.eval().requires_grad_(False)


class Engine(Protocol):
    @property
    def precision(self) -> str:
        """Names the engine and its number formats. Stored work is keyed by it."""

    @property
    def device(self) -> str:
        """`cpu` or `cuda`."""

    @property
    def batch(self) -> int:
        """How many images, or small groups of sentences, it takes at once to be busy."""

    @property
    def stride(self) -> int:
        """It is fastest if the number of tokens in a decoding step is a multiple of this."""

    def prepare(self, network: Network, folder: Path) -> object:
        """Do the slow one-off work for the model in `folder`, so that `load` is quick."""

    def load(self, network: Network, folder: Path) -> Run:
        """The network as a function from arrays to arrays, for one call at a time. Loads share their weights."""


def choose_engine(home: Home, settings: InferenceSettings, workers: int = 1) -> Engine:
    """`workers` is how many threads will call it at once, each with its own `load` of a network."""
    reduced = settings.precision == "auto"
    if settings.engine == "torch" or (settings.engine == "auto" and choose_device() != "cpu"):
        from mavex.models.torch_engine import TorchEngine

        return TorchEngine(choose_device(), reduced)
    from mavex.models.openvino_engine import OpenVinoEngine

    return OpenVinoEngine(home, reduced, workers)


def choose_device() -> str:
    """A process that was given a GPU must not take the CPU in silence."""
    if _has_gpu():
        return "cuda"
    if os.environ.get(NEEDS_GPU):
        raise MavexError(
            f"{NEEDS_GPU} is set, but torch cannot use a GPU; check the image, the driver and LD_LIBRARY_PATH"
        )
    return "cpu"


def _has_gpu() -> bool:
    try:  # without a driver there is no need to spend a second on importing torch
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()
