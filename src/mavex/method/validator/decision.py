"""From signals to an answer, by weights fitted on the calibration split."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from mavex.api.answers import Answer, Evidence, ScoredCandidate
from mavex.core.records import Array, CandidateKnowledge, Case, PhraseKnowledge
from mavex.method.validator.confidence import confidences, fit_confidence, fit_threshold
from mavex.method.validator.fusion import fit_fusion, fused_shares
from mavex.method.validator.settings import DecisionSettings
from mavex.method.validator.signals import PAPER_RULE, SUPPORT
from mavex.method.weights import Signals, Weights


class Calibration(Struct, frozen=True):
    rule: Literal["fusion", "paper"]
    cues: Weights
    fusion: Weights
    confidence: Weights
    threshold: float

    def shares(self, signals: Signals) -> Array:
        if self.rule == "fusion":
            return fused_shares(signals, self.cues, self.fusion)
        return signals[PAPER_RULE] / float(signals[PAPER_RULE].sum())

    def choose(self, signals: Signals) -> tuple[int, float]:
        """The chosen candidate's place, and its confidence."""
        best = int(self.shares(signals).argmax())
        return best, float(confidences(signals, self.confidence)[best])


def calibrate(
    signals: Sequence[Signals], labels: Sequence[Array], cues: Weights, settings: DecisionSettings
) -> Calibration:
    """`cues` are the cues' weights, from the training split."""
    fusion = fit_fusion(signals, labels, cues)
    fitted = Calibration(settings.rule, cues, fusion, fit_confidence(signals, labels), threshold=1.0)
    places, estimates = zip(*map(fitted.choose, signals), strict=True)
    scores = np.array([earned[place] for earned, place in zip(labels, places, strict=True)])
    return structs.replace(fitted, threshold=fit_threshold(np.array(estimates), scores, settings.risk))


def decide(case: Case, signals: Signals, calibration: Calibration, release: str) -> Answer:
    best, confidence = calibration.choose(signals)
    parts = case.proposal.candidates, case.knowledge.candidates, signals[SUPPORT], calibration.shares(signals)
    scored = []
    for one, knowledge, support, share in zip(*parts, strict=True):
        evidence = _evidence([knowledge], one.passage)
        scored.append(
            ScoredCandidate(one.text, one.generator_score, float(support), float(share), evidence, one.origin)
        )
    return Answer(
        answer=scored[best].answer,
        confidence=confidence,
        confident=confidence >= calibration.threshold,
        release=release,
        candidates=tuple(sorted(scored, key=lambda candidate: -candidate.probability)),
        question_evidence=_evidence(case.knowledge.phrases),
    )


def _evidence(
    owners: Sequence[PhraseKnowledge | CandidateKnowledge], first: Evidence | None = None
) -> tuple[Evidence, ...]:
    found = (item for owner in owners for finding in owner.findings.values() for item in finding.evidence)
    return tuple(dict.fromkeys(filter(None, (first, *found))))
