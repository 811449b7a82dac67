"""The plain generators, `stock` or on another runtime: `python peer.py RUNTIME BLIP SMOLVLM INSTRUCTION CACHE`.

It reads a JSON line of a photo's path and a question, and writes a JSON line of answers. optimum-intel holds
transformers back, so all but `stock` run in an environment of their own.

optimum-intel exports SmolVLM but not BLIP-VQA, and Optimum exports neither to ONNX. So the encoders that have no
exporter are converted as a user would convert them, and their decoders stay in torch, at its fastest precision.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from plain import PlainGenerators
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

BFLOAT16 = "_bf16" in Path("/proc/cpuinfo").read_text()
Convert = Callable[[nn.Module, tuple[Tensor, ...], Path], Callable[..., Any]]


class Exported(nn.Module):
    """Stands in for an encoder, and converts it on first use. Of the encoder's arguments, `names` are passed on."""

    def __init__(self, encoder: nn.Module, names: tuple[str, ...], convert: Convert, path: Path) -> None:
        super().__init__()
        self._convert = lambda inputs: convert(Positional(encoder, names).eval(), inputs, path)
        self._names, self._run = names, None

    def forward(self, **arguments: Any) -> BaseModelOutput:
        inputs = tuple(arguments[name].float() if name != "input_ids" else arguments[name] for name in self._names)
        self._run = self._run or self._convert(inputs)
        states = torch.from_numpy(self._run(*(tensor.numpy() for tensor in inputs)))
        return BaseModelOutput(states.bfloat16() if BFLOAT16 else states)


class Positional(nn.Module):
    def __init__(self, encoder: nn.Module, names: tuple[str, ...]) -> None:
        super().__init__()
        self.encoder, self._names = encoder.float(), names

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.encoder(**dict(zip(self._names, inputs, strict=True)))[0]


def to_openvino(module: nn.Module, inputs: tuple[Tensor, ...], path: Path) -> Callable[..., Any]:
    import openvino as ov

    if not (path := path.with_suffix(".xml")).exists():
        shapes = [tensor.shape if tensor.is_floating_point() else [1, -1] for tensor in inputs]
        ov.save_model(ov.convert_model(module, example_input=inputs, input=shapes), path)
    compiled = ov.compile_model(path, "CPU")
    return lambda *arrays: compiled(arrays)[0]


def to_onnx(module: nn.Module, inputs: tuple[Tensor, ...], path: Path) -> Callable[..., Any]:
    import onnxruntime

    names = [f"input{place}" for place in range(len(inputs))]
    if not (path := path.with_suffix(".onnx")).exists():
        axes = {name: [1] for name, tensor in zip(names, inputs, strict=True) if not tensor.is_floating_point()}
        torch.onnx.export(module, inputs, path, input_names=names, dynamic_axes=axes, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # torch needs the cores next
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))[0]


def load(runtime: str, blip: Path, smolvlm: Path, instruction: str, cache: Path) -> PlainGenerators:
    if runtime == "stock":
        return PlainGenerators(blip, smolvlm, instruction, "cuda" if torch.cuda.is_available() else "cpu")
    generators = PlainGenerators(blip, smolvlm, instruction, "cpu")
    convert = to_onnx if runtime == "onnxruntime" else to_openvino
    encoders = [
        (generators.blip, "vision_model", ("pixel_values",)),
        (generators.blip, "text_encoder", ("input_ids", "encoder_hidden_states")),
    ]
    if runtime == "onnxruntime":
        encoders.append((generators.smolvlm.model.vision_model, "encoder", ("inputs_embeds",)))
    else:
        from optimum.intel import OVModelForVisualCausalLM

        if not (exported := cache / runtime).exists():
            halved = runtime.endswith("int8")
            OVModelForVisualCausalLM.from_pretrained(smolvlm, export=True, load_in_8bit=halved).save_pretrained(
                exported
            )
        generators.smolvlm = OVModelForVisualCausalLM.from_pretrained(exported)
    for owner, name, arguments in encoders:
        path = cache / f"{type(owner).__name__}-{name}"
        setattr(owner, name, Exported(getattr(owner, name), arguments, convert, path))
    for model in (generators.blip, generators.smolvlm):
        if BFLOAT16 and isinstance(model, nn.Module):
            model.bfloat16()
    return generators


def main() -> None:
    runtime, blip, smolvlm, instruction, cache = sys.argv[1:]
    answers, sys.stdout = sys.stdout, sys.stderr  # the exporters print
    generators = load(runtime, Path(blip), Path(smolvlm), instruction, Path(cache))
    for line in sys.stdin:
        print(json.dumps(generators.propose(*json.loads(line))), file=answers, flush=True)


if __name__ == "__main__":
    main()
