"""Cues: plain features of a candidate, from its solved examples and from its shape beside the question.

They are too few to overfit, so their weights come from the whole training split. The fusion takes their weighted sum.
"""

import re

import numpy as np

from mavex.records import SOLVED, SOLVED_FEATURES, Array, Case
from mavex.spelling import normalise, stem

_OPEN_QUESTION = re.compile(r"\b(what|which|where|when|who|whom|whose|why|how|name|or)\b")
_EVASION = re.compile(r"(none|nothing|unknown|not|no \w+|(i )?(can|don)'?t)\b")


def read_cues(case: Case) -> Array:
    """[answer, cue]"""
    rows = []
    for candidate, known in zip(case.proposal.candidates, case.knowledge.candidates, strict=True):
        solved = known.findings[SOLVED].features.sum(0) if SOLVED in known.findings else np.zeros(SOLVED_FEATURES)
        rows.append([*solved, *shape(case.proposal.question, candidate.text)])
    return np.array(rows, float)


def shape(question: str, answer: str) -> tuple[bool, ...]:
    """Whether it repeats the question, is one of its options, borrows some of its words, says yes or no to an open
    question, or declines to answer."""
    asked = stem(question).split()
    borrowed = [word in asked for word in stem(answer).split()]
    return (
        all(borrowed) and "or" not in asked,
        all(borrowed) and "or" in asked,
        any(borrowed) and not all(borrowed),
        normalise(answer) in ("yes", "no") and bool(_OPEN_QUESTION.search(question.lower())),
        bool(_EVASION.match(answer.lower())),
    )
