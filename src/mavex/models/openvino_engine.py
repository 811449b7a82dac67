"""Runs networks in OpenVINO on a CPU. Each is converted from torch once and kept on disk."""

import gc
import mmap
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from mavex.core.digests import digest, digest_file
from mavex.core.records import Array
from mavex.models import quantisation
from mavex.models.engine import Network, Run
from mavex.storage.home import Home


class OpenVinoEngine:
    batch = stride = 1

    def __init__(self, home: Home, reduced: bool, workers: int) -> None:
        self._home = home
        self._core = ov.Core()
        self._workers = workers
        self._compiled: dict[tuple[Network, Path], tuple[ov.CompiledModel, mmap.mmap]] = {}
        self._reduced = reduced
        self._bfloat16 = reduced and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        # OpenVINO offers int8 on any processor, but without VNNI its sums overflow.
        self._int8 = reduced and "_vnni" in Path("/proc/cpuinfo").read_text()

    @property
    def precision(self) -> str:
        return f"openvino-{'int8-' if self._int8 else ''}{'bfloat16' if self._bfloat16 else 'float32'}"

    def prepare(self, network: Network, folder: Path) -> Path:
        int8 = self._int8 and network.least == "int8"
        halved = self._reduced and network.least != "float32"
        sources = [network.source, network.source.with_name("module.py"), *[Path(quantisation.__file__)] * int8]
        key = digest(folder.name, list(map(digest_file, sources)), halved, ov.get_version())
        converted = self._home.cache / "openvino" / f"{network.name}-{key}"
        self._home.store.build_once(converted, lambda draft: _convert(network, folder, int8, halved, draft))
        return converted / "model.xml"

    def load(self, network: Network, folder: Path) -> Run:
        if (network, folder) not in self._compiled:
            self._compiled[network, folder] = self._compile(network, folder)
        compiled, weights = self._compiled[network, folder]
        request, first = compiled.create_infer_request(), True

        def run(*inputs: Array) -> tuple[Array, ...]:
            nonlocal first
            outputs = tuple(request.infer(inputs, share_inputs=True).to_tuple())
            if first:
                # OpenVINO has now repacked the weights. The few pages that it still reads come back by themselves.
                weights.madvise(mmap.MADV_DONTNEED)
                first = False
            return outputs

        return run

    def _compile(self, network: Network, folder: Path) -> tuple[ov.CompiledModel, mmap.mmap]:
        options: dict[str, Any] = {
            "INFERENCE_PRECISION_HINT": "bf16" if self._bfloat16 and network.least != "float32" else "f32",
            # Several processes share the cores, and would all pin their first thread to the same one.
            "ENABLE_CPU_PINNING": False,
            # Every new input shape leaves kernels in this cache. A decoder's shapes seldom come again.
            "CPU_RUNTIME_CACHE_CAPACITY": 25 if network.name.endswith("Decoder") else 100,
        }
        if self._workers > 1:
            options |= {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": str(self._workers)}
        path = self.prepare(network, folder)
        with path.with_suffix(".bin").open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        model = self._core.read_model(
            path.read_bytes(), ov.Tensor(np.frombuffer(weights, np.uint8), shared_memory=True)
        )
        return self._core.compile_model(model, "CPU", options), weights


def _convert(network: Network, folder: Path, int8: bool, halved: bool, target: Path) -> None:
    module = network.build(folder)
    example = module.example(3)
    # An axis is dynamic if it differs between two examples.
    shapes = [
        ov.PartialShape([a if a == b else -1 for a, b in zip(one.shape, other.shape, strict=True)])
        for one, other in zip(example, module.example(4), strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        model = ov.convert_model(module, example_input=example, input=shapes)
    if int8:
        quantisation.quantise(model, module.samples())
    # An int8 layer's scales are too small for float16.
    ov.save_model(model, target / "model.xml", compress_to_fp16=halved and not int8)
    del model, module
    gc.collect()
