"""Cues: plain features of a candidate, such as its solved examples' vote, or its shape beside the question.

They are too few to overfit, so their weights come from the whole training split. The fusion takes their weighted sum.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from mavex.core.plugins import load_plugin
from mavex.core.records import SOLVED, SOLVED_FEATURES, Case
from mavex.core.vqa_spelling import normalise, stem

_OPEN_QUESTION = re.compile(r"\b(what|which|where|when|who|whom|whose|why|how|name|or)\b")
_EVASION = re.compile(r"(none|nothing|unknown|not|no \w+|(i )?(can|don)'?t)\b")


class Cues:
    def read(self, case: Case) -> Mapping[str, Sequence[float]]:
        """Each cue's name, and its value for each candidate."""
        raise NotImplementedError


class SolvedCues(Cues):
    def read(self, case: Case) -> Mapping[str, Sequence[float]]:
        found = (known.findings.get(SOLVED) for known in case.knowledge.candidates)
        rows = [finding.features.sum(0) if finding else np.zeros(SOLVED_FEATURES) for finding in found]
        return dict(zip(("solved_vote", "solved_best", "solved_frequency"), zip(*rows, strict=True), strict=True))


class ShapeCues(Cues):
    def read(self, case: Case) -> Mapping[str, Sequence[float]]:
        shapes = [shape(case.proposal.question, candidate.text) for candidate in case.proposal.candidates]
        return {name: [found[name] for found in shapes] for name in shapes[0]}


@cache
def load_cues(extra: tuple[str, ...]) -> list[Cues]:
    return [SolvedCues(), ShapeCues(), *(load_plugin(name, Cues)() for name in extra)]


def shape(question: str, answer: str) -> dict[str, bool]:
    asked = stem(question).split()
    borrowed = [word in asked for word in stem(answer).split()]
    return {
        "repeats_question": all(borrowed) and "or" not in asked,
        "is_an_option": all(borrowed) and "or" in asked,
        "borrows_words": any(borrowed) and not all(borrowed),
        "yes_or_no_unasked": normalise(answer) in ("yes", "no") and bool(_OPEN_QUESTION.search(question.lower())),
        "declines": bool(_EVASION.match(answer.lower())),
    }
