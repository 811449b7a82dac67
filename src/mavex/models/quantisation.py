"""Moves a network's linear layers to int8, each only if its output hardly changes.

A transformer's activations have a few very wide channels, and one scale for all of them rounds the rest away. So each
channel gets its own range, and the weights take over part of the difference (SmoothQuant, Xiao et al., 2023).
Where a few tokens are very large too, each token is scaled as it comes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
    """Rounds each channel from `low` to `high` onto 0 to 255, then applies `weights * scales` and adds `shift`.

    With a `centre`, each row has that taken off, and is scaled to fit. Its output is scaled back, and gets `restored`.
    """

    low: Array
    high: Array
    weights: Array
    scales: Array
    shift: Array
    error: float
    centre: Array | None = None
    restored: Array | None = None


def quantise(model: ov.Model, samples: Sequence[Sequence[Array]], bits: int = 8) -> None:
    """Rewrite `model` in place. Layers that see too few rows to be judged, such as heads, are left alone.

    Without VNNI, two products are summed in 16 bits, which only weights of 7 `bits` cannot overflow.
    """
    highest = 2 ** (bits - 1) - 1
    for node, seen in zip(_linear_layers(model), _observe(model.clone(), samples), strict=True):
        if len(seen.rows) >= ROWS_KEPT * len(samples):
            weights = node.input_value(1).get_node().get_data()
            layer = _round(weights, seen, highest)
            if bits == 7 and layer.error > MAX_ERROR[bits]:  # with VNNI, the fallback is quick enough
                layer = _round_by_row(weights, seen, highest)
            if layer.error <= MAX_ERROR[bits]:
                _replace(node, layer, as_convolution=bits == 7)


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
        and len(node.input_value(1).get_shape()) == 2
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
    rounded, scales = _round_weights(weights * step, highest)
    # Makes the mean input give exactly the mean output.
    mean = seen.rows.mean(0)
    shift = weights @ mean - (rounded * scales) @ ((mean - low) / step)
    found = np.round((seen.rows - low) / step) @ (rounded * scales).T + shift
    return _Int8Layer(low, low + width, rounded, scales, shift, _error(found, seen.rows @ weights.T))


def _round_by_row(weights: Array, seen: _Inputs, highest: int) -> _Int8Layer:
    rows = seen.rows - (centre := np.median(seen.rows, 0))
    reach = np.abs(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12)).max(0)
    # A channel that was quiet in the samples may not be so in use.
    width = np.sqrt(reach.clip(np.median(reach) / 2 + 1e-6) / np.linalg.norm(weights, axis=0).clip(1e-6))
    step, sizes = width / 127, np.abs(rows / width).max(1, keepdims=True).clip(1e-12)
    rounded, scales = _round_weights(weights * step, highest)
    error = _error(np.round(rows / sizes / step) @ (rounded * scales).T * sizes, rows @ weights.T)
    shift = -128 * (rounded * scales).sum(1)
    return _Int8Layer(-128 * step, 127 * step, rounded, scales, shift, error, centre, weights @ centre)


def _round_weights(weights: Array, highest: int) -> tuple[Array, Array]:
    scales = np.abs(weights).max(1, keepdims=True).clip(1e-12) / highest
    return np.round(weights / scales).astype(np.int8), scales.astype(np.float32)


def _error(found: Array, exact: Array) -> float:
    spread = np.sum((exact - np.median(exact, 0)) ** 2, 1)
    return float(np.sqrt(np.mean(np.sum((found - exact) ** 2, 1) / (spread + 1e-9))))


def _replace(node: ov.Node, layer: _Int8Layer, as_convolution: bool) -> None:
    """In the pattern that OpenVINO compiles to one integer kernel, which has room for one bias."""
    inputs, bias = node.input_value(0), np.zeros_like(layer.shift)

    def by_channel(values: Array | float) -> ov.Node:
        return ops.constant(np.array(values, np.float32, ndmin=len(inputs.get_partial_shape())))

    user, *others = node.output(0).get_target_inputs()
    if not others and user.get_node().get_type_name() == "Add":
        added = user.get_node().input_value(1 - user.get_index()).get_node()
        if isinstance(added, ov.op.Constant) and added.get_data().size == bias.size:
            node, bias = user.get_node(), added.get_data().ravel()

    def apply(rows: ov.Node | ov.Output, layer: _Int8Layer) -> ov.Node:
        if as_convolution:
            return _convolve(rows, layer)
        levels = ops.fake_quantize(rows, by_channel(layer.low), by_channel(layer.high), *map(by_channel, (0, 255)), 256)
        weights = ops.multiply(ops.convert(ops.constant(layer.weights), "f32"), layer.scales)
        return ops.add(ops.matmul(levels, weights, False, True), by_channel(layer.shift))

    if layer.centre is None or layer.restored is None:
        outputs = apply(inputs, replace(layer, shift=layer.shift + bias))
    else:
        rows = ops.multiply(ops.subtract(inputs, by_channel(layer.centre)), by_channel(1 / layer.high))
        sizes = ops.maximum(ops.reduce_max(ops.absolute(rows), [-1], True), by_channel(1e-12))
        unit = replace(layer, low=np.array(-128 / 127), high=np.array(1))
        scaled = ops.multiply(apply(ops.divide(rows, sizes), unit), sizes)
        outputs = ops.add(scaled, by_channel(layer.restored + bias))
    node.output(0).replace(outputs.output(0))


def _convolve(rows: ov.Node | ov.Output, layer: _Int8Layer) -> ov.Node:
    """Without VNNI, OpenVINO's integer convolutions are nearly twice as fast as its integer matrix products.

    So the rows become the pixels of a picture, one pixel high.
    """
    outputs, channels = layer.weights.shape
    picture = ops.transpose(ops.reshape(rows, [1, 1, -1, channels], False), [0, 3, 1, 2])
    ranges = (np.array(one, np.float32).reshape(1, -1, 1, 1) for one in (layer.low, layer.high, 0, 255))
    levels = ops.fake_quantize(picture, *map(ops.constant, ranges), 256)
    kernels = ops.convert(ops.constant(layer.weights[..., None, None]), "f32")
    summed = ops.convolution(
        levels, ops.multiply(kernels, layer.scales[..., None, None]), [1, 1], [0, 0], [0, 0], [1, 1]
    )
    shifted = ops.transpose(ops.add(summed, layer.shift.astype(np.float32).reshape(1, -1, 1, 1)), [0, 2, 3, 1])
    *leading, _ = (rows if isinstance(rows, ov.Output) else rows.output(0)).get_partial_shape()
    return ops.reshape(shifted, [*(one.get_length() if one.is_static else -1 for one in leading), outputs], False)
