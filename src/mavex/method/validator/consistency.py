"""The paper's consistency criteria. `p` is [answer], and `j` is [answer, knowledge]."""

import numpy as np

from mavex.core.records import Array


def consistent(j: Array) -> Array:
    """Whether each answer's knowledge supports it at least as well as it supports any other answer, and as well as
    any other knowledge supports it. An answer without knowledge is not consistent."""
    diagonal = j.diagonal()
    passes: Array = (diagonal >= j.max(axis=0)) & (diagonal >= j.max(axis=1)) & (diagonal > 0)
    return passes


def paper_scores(p: Array, j: Array) -> Array:
    """J(a, a) P(a) for the consistent answers and for P's best, and 0 for the rest. With no support at all, P."""
    eligible = consistent(j) | (np.arange(len(p)) == p.argmax())
    scores: Array = np.where(eligible, j.diagonal() * p, 0)
    return scores if scores.any() else p
