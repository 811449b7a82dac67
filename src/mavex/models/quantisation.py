"""Moves a network's linear layers to int8, each only if its output hardly changes.

A transformer's activations have a few very wide channels, and one scale for all of them rounds the rest away. So each
channel gets its own range, and the weights take over part of the difference (SmoothQuant, Xiao et al., 2023).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import openvino as ov
import openvino.opset15 as ops

from mavex.core.records import Array

# Of a layer's output, as a root mean square relative to its spread, by the weights' bits. With no limit, BLIP's
# log-likelihoods move five times as far.
MAX_ERROR = {8: 0.03, 7: 0.045}
# The share of a channel's width, on a log scale, that the weights take over.
SMOOTHING = 0.65
# Other photos reach a little further than the samples do.
HEADROOM = 1.2
ROWS_KEPT = 32
# In outputs. A head with fewer takes no room, and each of its outputs counts.
SMALLEST_COMPRESSED = 64


@dataclass(frozen=True)
class _Inputs:
    """What a layer met: each channel's `low` and `high`, and some `rows` [row, channel]."""

    low: Array
    high: Array
    rows: Array


@dataclass(frozen=True)
class _Int8Layer:
    """Rounds each channel from `low` to `high` onto 0 to 255, then applies `weights * scales` and adds `shift`."""

    low: Array
    high: Array
    weights: Array
    scales: Array
    shift: Array
    error: float


def quantise(model: ov.Model, samples: Sequence[Sequence[Array]], bits: int = 8) -> None:
    """Rewrite `model` in place. Layers that see too few rows to be judged, such as heads, are left alone.

    Without VNNI, two products are summed in 16 bits, which only weights of 7 `bits` cannot overflow.
    """
    for node, seen in zip(_linear_layers(model), _observe(model.clone(), samples), strict=True):
        if len(seen.rows) >= ROWS_KEPT * len(samples):
            layer = _round(node.input_value(1).get_node().get_data(), seen, 2 ** (bits - 1) - 1)
            if layer.error <= MAX_ERROR[bits]:
                _replace(node, layer)


def compress(model: ov.Model) -> None:
    """Keeps the other linear layers' weights in int8, and their arithmetic as it is. It halves their memory or more."""
    for node in _linear_layers(model):
        weights = node.input_value(1).get_node().get_data()
        if len(weights) >= SMALLEST_COMPRESSED:
            scales = np.abs(weights).max(-1, keepdims=True).clip(1e-12) / 127
            stored, zero = (np.round(one / scales + 128).astype(np.uint8) for one in (weights, 0))
            centred = ops.subtract(*(ops.convert(ops.constant(one), "f32") for one in (stored, zero)))
            node.input(1).replace_source_output(ops.multiply(centred, scales.astype(np.float32)).output(0))


def _linear_layers(model: ov.Model) -> list[ov.Node]:
    return [
        node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        and node.get_attributes()["transpose_b"]
        and isinstance(node.input_value(1).get_node(), ov.op.Constant)
    ]


def _observe(model: ov.Model, samples: Sequence[Sequence[Array]]) -> list[_Inputs]:
    probe = ov.Model([node.input_value(0) for node in _linear_layers(model)], model.get_parameters())
    # In float32, so that every processor comes to the same network.
    request = ov.compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32"}).create_infer_request()
    seen = []
    for sample in samples:
        tables = [one.reshape(-1, one.shape[-1]) for one in request.infer(sample, share_outputs=True).to_tuple()]
        seen.append([(rows.min(0), rows.max(0), rows[:: max(1, len(rows) // ROWS_KEPT)].copy()) for rows in tables])
    by_layer = (zip(*layer, strict=True) for layer in zip(*seen, strict=True))
    return [_Inputs(np.min(lows, 0), np.max(highs, 0), np.vstack(rows)) for lows, highs, rows in by_layer]


def _round(weights: Array, seen: _Inputs, highest: int) -> _Int8Layer:
    """`weights` are [output, channel]."""
    span = np.maximum(seen.high - seen.low, 1e-3 * np.max(seen.high - seen.low))
    width = span**SMOOTHING / np.linalg.norm(weights, axis=0).clip(1e-6) ** (1 - SMOOTHING)
    width *= HEADROOM * np.max(span / width)
    # Spare width goes to each side of zero in proportion: GELU's outputs, for one, only reach far upwards.
    low, step = seen.low - (width - span) * np.clip(-seen.low / span, 0, 1), width / 255
    scales = np.abs(weights * step).max(1, keepdims=True).clip(1e-12) / highest
    rounded = np.round(weights * step / scales)
    # Makes the mean input give exactly the mean output.
    mean = seen.rows.mean(0)
    shift = weights @ mean - (rounded * scales) @ ((mean - low) / step)
    exact = seen.rows @ weights.T
    missed = np.round((seen.rows - low) / step) @ (rounded * scales).T + shift - exact
    spread = np.sum((exact - np.median(exact, 0)) ** 2, 1)
    error = float(np.sqrt(np.mean(np.sum(missed**2, 1) / (spread + 1e-9))))
    return _Int8Layer(low, low + width, rounded.astype(np.int8), scales, shift, error)


def _replace(node: ov.Node, layer: _Int8Layer) -> None:
    """In the pattern that OpenVINO compiles to one integer kernel, which has room for one bias."""
    inputs, shift = node.input_value(0), layer.shift

    def by_channel(values: Array | float) -> ov.Node:
        return ops.constant(np.array(values, np.float32, ndmin=len(inputs.get_partial_shape())))

    levels = ops.fake_quantize(
        inputs, by_channel(layer.low), by_channel(layer.high), by_channel(0), by_channel(255), 256
    )
    weights = ops.multiply(ops.convert(ops.constant(layer.weights), "f32"), layer.scales.astype(np.float32))
    user, *others = node.output(0).get_target_inputs()
    if not others and user.get_node().get_type_name() == "Add":
        bias = user.get_node().input_value(1 - user.get_index()).get_node()
        if isinstance(bias, ov.op.Constant) and bias.get_data().size == shift.size:
            node, shift = user.get_node(), shift + bias.get_data().ravel()
    node.output(0).replace(ops.add(ops.matmul(levels, weights, False, True), by_channel(shift)).output(0))
