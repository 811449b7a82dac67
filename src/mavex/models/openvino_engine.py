"""Runs networks in OpenVINO on a CPU. Each is converted from torch and compiled once, and kept on disk."""

import gc
import mmap
import os
import re
import threading
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import openvino as ov

from mavex.core.digests import digest, digest_file
from mavex.core.records import Array
from mavex.models import quantisation, sample_texts
from mavex.models.engine import Network, Run
from mavex.storage.home import Home
from mavex.storage.store import Store

# These decide every converted network, beside its own source.
SHARED = quantisation, sample_texts
CONVERTED, COMPILED = "model.xml", "model.blob"
# OpenVINO sets up its kernels in a first call, and has crashed when two threads made theirs at once.
_FIRST_CALL = threading.Lock()


class OpenVinoEngine:
    batch = stride = 1
    device = "cpu"

    def __init__(self, home: Home, reduced: bool, workers: int) -> None:
        self._home = home
        self._core = ov.Core()
        self._workers = workers
        self._compiled: dict[tuple[Network, Path], tuple[ov.CompiledModel, mmap.mmap]] = {}
        self._reduced = reduced
        # This variable keeps OpenVINO's kernels to AVX2, though it goes on listing what the processor has.
        capped = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() == "AVX2"
        self._bfloat16 = (
            reduced and not capped and "BF16" in self._core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        )
        flags = re.findall(r"\b(?:avx|amx)\w*", Path("/proc/cpuinfo").read_text())
        self._instructions = ["avx2"] if capped else sorted(set(flags))
        self._bits = 8 if any(flag.endswith("_vnni") for flag in self._instructions) else 7

    @property
    def precision(self) -> str:
        return f"openvino-{f'int{self._bits}-' * self._reduced}{'bfloat16' if self._bfloat16 else 'float32'}"

    def prepare(self, network: Network, folder: Path) -> Path:
        # With VNNI, OpenVINO itself rounds the inputs of a compact network's layers.
        bits = self._bits * (self._reduced and (network.least == "int8" or (network.compact and self._bits == 7)))
        halved = self._reduced and network.least != "float32"
        compressed = halved and (network.compact or not self._bfloat16)
        sources = [network.source, network.source.with_name("module.py"), *(Path(one.__file__ or "") for one in SHARED)]
        key = digest(
            folder.name, list(map(digest_file, sources)), bits, compressed or "halved" * halved, ov.get_version()
        )
        converted = self._home.cache / "openvino" / f"{network.name}-{key}"
        self._home.store.build_once(converted, lambda draft: _convert(network, folder, bits, halved, compressed, draft))
        return converted / CONVERTED

    def load(self, network: Network, folder: Path) -> Run:
        if (network, folder) not in self._compiled:
            self._compiled[network, folder] = self._open(network, folder)
        compiled, weights = self._compiled[network, folder]
        request, first, turn = compiled.create_infer_request(), True, threading.Lock()

        def run(*inputs: Array) -> tuple[Array, ...]:
            nonlocal first
            with turn, _FIRST_CALL if first else nullcontext():
                outputs = tuple(request.infer(inputs, share_inputs=True).to_tuple())
            if first:
                # OpenVINO has now repacked the weights. The few pages that it still reads come back by themselves.
                weights.madvise(mmap.MADV_DONTNEED)
                first = False
            return outputs

        return run

    def _open(self, network: Network, folder: Path) -> tuple[ov.CompiledModel, mmap.mmap]:
        options = self._options(network)
        compiled = self._compile_once(self.prepare(network, folder), options)
        if self._workers > 1:
            options |= {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": str(self._workers)}
        with compiled.open("rb") as file:
            weights = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        mapped = ov.Tensor(np.frombuffer(weights, np.uint8), shared_memory=True)
        return self._core.import_model(mapped, "CPU", options), weights

    def _compile_once(self, converted: Path, options: dict[str, Any]) -> Path:
        """Reading the result takes a quarter of the time. It stays in the home, as a server may not write the store."""

        def write(draft: Path) -> None:
            exported = self._core.compile_model(converted, "CPU", options).export_model()
            (draft / COMPILED).write_bytes(exported.getbuffer())

        name = f"{converted.parent.name}-{digest(options, self._instructions)}"
        return Store().build_once(self._home.cache / "compiled" / name, write) / COMPILED

    def _options(self, network: Network) -> dict[str, Any]:
        options: dict[str, Any] = {
            "INFERENCE_PRECISION_HINT": "bf16" if self._bfloat16 and network.least != "float32" else "f32",
            # Several processes share the cores, and would all pin their first thread to the same one.
            "ENABLE_CPU_PINNING": False,
            # Every new input shape leaves kernels in this cache. A decoder's shapes seldom come again.
            "CPU_RUNTIME_CACHE_CAPACITY": 25 if network.name.endswith("Decoder") else 100,
        }
        if self._bits == 7:
            options["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = 0  # it needs VNNI
        return options


def _convert(network: Network, folder: Path, bits: int, halved: bool, compressed: bool, target: Path) -> None:
    module = network.build(folder)
    example = module.example(3)
    # An axis is dynamic if it differs between two examples.
    shapes = [
        ov.PartialShape([a if a == b else -1 for a, b in zip(one.shape, other.shape, strict=True)])
        for one, other in zip(example, module.example(4), strict=True)
    ]
    with warnings.catch_warnings(action="ignore"):
        model = ov.convert_model(module, example_input=example, input=shapes, dynamo=True)
    if bits:
        quantisation.quantise(model, module.samples(), bits)
    if compressed:
        quantisation.compress(model)
    # int8's scales are too small for float16.
    ov.save_model(model, target / CONVERTED, compress_to_fp16=halved and not (bits or compressed))
    del model, module
    gc.collect()
