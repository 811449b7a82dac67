"""Replays a network's kernels as one CUDA graph. Launching a decoder's thousand kernels takes longer than they run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from mavex.core.recent import Recent

type Forward = Callable[..., Sequence[Tensor]]
# Of one network's recorded inputs and outputs. Shapes that come after that run without a graph.
MAX_BYTES = 2**29


@dataclass(frozen=True)
class Graph:
    kernels: torch.cuda.CUDAGraph
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]


class Replayer:
    """A graph fits one set of input shapes, and is recorded when they come for the second time."""

    def __init__(self, forward: Forward) -> None:
        self._forward = forward
        self._graphs: dict[tuple[torch.Size, ...], Graph] = {}
        self._met: Recent[tuple[torch.Size, ...], object] = Recent(1000)
        self._pool = torch.cuda.graph_pool_handle()
        self._bytes = 0

    def __call__(self, *inputs: Tensor) -> Sequence[Tensor]:
        """The next call overwrites the outputs."""
        shapes, this_call = tuple(one.shape for one in inputs), object()
        if shapes not in self._graphs:
            if self._bytes > MAX_BYTES or self._met.get(shapes, lambda: this_call) is this_call:
                return self._forward(*inputs)
            self._graphs[shapes] = self._record([one.cuda() for one in inputs])
        graph = self._graphs[shapes]
        for recorded, one in zip(graph.inputs, inputs, strict=True):
            recorded.copy_(one)
        graph.kernels.replay()
        return graph.outputs

    def _record(self, inputs: Sequence[Tensor]) -> Graph:
        self._forward(*inputs)  # cuBLAS sets itself up on a thread's first call, which a graph cannot hold
        with torch.cuda.graph(kernels := torch.cuda.CUDAGraph(), self._pool):
            outputs = self._forward(*inputs)
        self._bytes += sum(one.nbytes for one in (*inputs, *outputs))
        return Graph(kernels, inputs, outputs)
