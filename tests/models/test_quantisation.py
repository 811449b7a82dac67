import numpy as np
import openvino as ov
import openvino.opset15 as ops
import pytest

from mavex.models.quantisation import MAX_ERROR, quantise

WIDTH = 64


@pytest.fixture
def random():
    return np.random.default_rng(0)


def quantised(random, draw):
    """Whether a linear layer went to int8, and its rows' mean relative error on new inputs."""
    weights, bias = (random.normal(size=shape).astype(np.float32) for shape in ((32, WIDTH), (1, 32)))
    weights -= weights.mean(1, keepdims=True)
    states = ops.parameter([-1, WIDTH], np.float32)
    model = ov.Model([ops.add(ops.matmul(states, weights, False, True), bias)], [states])
    quantise(model, [(draw().astype(np.float32),) for _ in range(8)], bits=7)  # which every processor can run
    new = draw().astype(np.float32)
    exact = new @ weights.T + bias
    result = ov.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(new)[0]
    changed = any(node.get_type_name() == "FakeQuantize" for node in model.get_ops())
    return changed, np.mean(
        np.linalg.norm(result - exact, axis=1) / np.linalg.norm(exact - np.median(exact, 0), axis=1)
    )


def test_a_layer_with_a_wide_channel_and_a_far_one_goes_to_int8_within_the_limit(random):
    widths, centres = np.ones(WIDTH), np.zeros(WIDTH)
    widths[0], centres[1] = 8, 500
    changed, error = quantised(random, lambda: random.normal(size=(200, WIDTH)) * widths + centres)
    assert changed
    assert 0 < error < MAX_ERROR[7]


def test_one_huge_token_costs_the_other_tokens_no_precision(random):
    sizes = np.where(np.arange(200) == 7, 300, 1)[:, None]
    changed, error = quantised(random, lambda: random.normal(size=(200, WIDTH)) * sizes + 3)
    assert changed
    assert 0 < error < MAX_ERROR[7]


def test_a_layer_that_rounding_would_spoil_is_left_alone(random):
    """Its channels move together, and its weights read only their small differences."""
    found = quantised(random, lambda: random.normal(size=(200, WIDTH)) + 100 * random.normal(size=(200, 1)))
    assert found == (False, pytest.approx(0, abs=1e-5))


def test_a_head_that_sees_few_rows_is_left_alone(random):
    assert not quantised(random, lambda: random.normal(size=(2, WIDTH)))[0]
