"""From signals to an answer, by weights fitted on the calibration split."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from mavex.answers import Answer, Evidence, ScoredCandidate
from mavex.records import Array, CandidateKnowledge, Case, PhraseKnowledge
from mavex.validator.confidence import confidences, fit_confidence, fit_threshold
from mavex.validator.consistency import paper_scores
from mavex.validator.fusion import fit_fusion, fused_shares
from mavex.validator.settings import DecisionSettings
from mavex.validator.signals import Signals


class Calibration(Struct, frozen=True):
    rule: Literal["fusion", "paper"]
    cues: tuple[float, ...]
    fusion: tuple[float, ...]
    confidence: tuple[float, ...]
    threshold: float

    def shares(self, signals: Signals) -> Array:
        if self.rule == "fusion":
            return fused_shares(signals, self.cues, self.fusion)
        scores = paper_scores(signals.p, signals.j)
        return scores / float(scores.sum())

    def choose(self, signals: Signals) -> tuple[int, float]:
        """The chosen candidate's place, and its confidence."""
        best = int(self.shares(signals).argmax())
        return best, float(confidences(signals, self.confidence)[best])


def calibrate(
    signals: Sequence[Signals], labels: Sequence[Array], cues: tuple[float, ...], settings: DecisionSettings
) -> Calibration:
    """`cues` are the cues' weights, from the training split."""
    fusion = fit_fusion(signals, labels, cues)
    fitted = Calibration(settings.rule, cues, fusion, fit_confidence(signals, labels), threshold=1.0)
    places, estimates = zip(*map(fitted.choose, signals), strict=True)
    scores = np.array([own[place] for own, place in zip(labels, places, strict=True)])
    return structs.replace(fitted, threshold=fit_threshold(np.array(estimates), scores, settings.risk))


def decide(case: Case, signals: Signals, calibration: Calibration, release: str) -> Answer:
    best, confidence = calibration.choose(signals)
    parts = case.proposal.candidates, case.knowledge.candidates, signals.j.diagonal(), calibration.shares(signals)
    scored = [
        ScoredCandidate(candidate.text, candidate.generator_score, float(support), float(share), _evidence([knowledge]))
        for candidate, knowledge, support, share in zip(*parts, strict=True)
    ]
    return Answer(
        answer=scored[best].answer,
        confidence=confidence,
        confident=confidence >= calibration.threshold,
        release=release,
        candidates=tuple(sorted(scored, key=lambda candidate: -candidate.probability)),
        question_evidence=_evidence(case.knowledge.phrases),
    )


def _evidence(owners: Sequence[PhraseKnowledge | CandidateKnowledge]) -> tuple[Evidence, ...]:
    return tuple(
        dict.fromkeys(item for owner in owners for found in owner.findings.values() for item in found.evidence)
    )
