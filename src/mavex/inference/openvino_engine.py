"""Runs networks in OpenVINO on a CPU. Each is converted from torch once and kept on disk."""

import gc
import warnings
from pathlib import Path
from typing import Any

import openvino as ov

from mavex.atomic import build_once
from mavex.digests import digest, digest_file
from mavex.inference.engine import Network, Run
from mavex.records import Array


class OpenVinoEngine:
    def __init__(self, cache: Path, reduced: bool, workers: int) -> None:
        self._cache = cache
        self._core = ov.Core()
        self._workers = workers
        self._compiled: dict[tuple[Network, Path], ov.CompiledModel] = {}
        self._reduced = reduced
        self._bfloat16 = reduced and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")

    @property
    def precision(self) -> str:
        return "openvino-bfloat16" if self._bfloat16 else "openvino-float32"

    def prepare(self, network: Network, folder: Path) -> Path:
        halved = self._reduced and not network.exact
        key = digest(folder.name, digest_file(network.source), halved, ov.get_version())
        converted = self._cache / f"{network.name}-{key}"
        return build_once(converted, lambda draft: _convert(network, folder, halved, draft)) / "model.xml"

    def load(self, network: Network, folder: Path) -> Run:
        options: dict[str, Any] = {
            "INFERENCE_PRECISION_HINT": "bf16" if self._bfloat16 and not network.exact else "f32",
            # Several processes share the cores, and would all pin their first thread to the same one.
            "ENABLE_CPU_PINNING": False,
            # Every new input shape leaves kernels in this cache; the default of 5,000 grows to gigabytes.
            "CPU_RUNTIME_CACHE_CAPACITY": 500,
        }
        if self._workers > 1:
            options |= {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": str(self._workers)}
        if (network, folder) not in self._compiled:
            self._compiled[network, folder] = self._core.compile_model(self.prepare(network, folder), "CPU", options)
        request = self._compiled[network, folder].create_infer_request()

        def run(*inputs: Array) -> tuple[Array, ...]:
            return tuple(request.infer(inputs, share_inputs=True).to_tuple())

        return run


def _convert(network: Network, folder: Path, halved: bool, target: Path) -> None:
    module = network.build(folder)
    example = module.example(3)
    # An axis is dynamic if it differs between two examples.
    shapes = [
        ov.PartialShape([a if a == b else -1 for a, b in zip(one.shape, other.shape, strict=True)])
        for one, other in zip(example, module.example(4), strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        model = ov.convert_model(module, example_input=example, input=shapes)
    ov.save_model(model, target / "model.xml", compress_to_fp16=halved)
    del model, module
    gc.collect()
