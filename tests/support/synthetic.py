"""Small made-up cases, in which the right candidate's knowledge is marked."""

import numpy as np

from mavex.api.answers import Evidence
from mavex.core.records import (
    SOURCES,
    Backbone,
    Candidate,
    CandidateKnowledge,
    Case,
    Finding,
    Knowledge,
    PhraseKnowledge,
    Proposal,
)

WIDTH = 8


def make_case(random, answers=3, phrases=2, tokens=5, slots=2, right=0):
    def vectors(*shape):
        return random.normal(size=(*shape, WIDTH)).astype(np.float16)

    def findings(mark=0.0):
        shift = np.eye(WIDTH, dtype=np.float16)[0] * mark
        return {
            name: Finding(vectors(slots) + shift, (Evidence(name, "A fact.", "a:b", 0.5),) * slots) for name in SOURCES
        }

    backbone = Backbone(vectors(tokens), np.array([(0, 0), *((place, place + 1) for place in range(tokens - 1))]))
    candidates = tuple(Candidate(f"answer {place}", {"blip": -1.0 - place}) for place in range(answers))
    return Case(
        Proposal("What?", candidates, backbone),
        Knowledge(
            tuple(PhraseKnowledge((place, place + 2), (), (), findings()) for place in range(phrases)),
            tuple(
                CandidateKnowledge("", vectors(), vectors(), (), findings(3.0 if place == right else -3.0))
                for place in range(answers)
            ),
            vectors(),
        ),
    )
