"""Logits to probabilities. SciPy has these too, but every task and server member would wait for its import."""

import numpy as np

from mavex.core.records import Array


def sigmoid(logits: Array) -> Array:
    probabilities: Array = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def log_softmax(logits: Array) -> Array:
    """Over the last axis."""
    shifted: Array = logits - logits.max(axis=-1, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
    return shifted
