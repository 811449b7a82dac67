"""What callers get back. As JSON, an `Answer` is the `DETAILS` tensor."""

from msgspec import Struct


class Evidence(Struct, frozen=True):
    """A sentence, region or pool image that the validator read. `score` is its retrieval score."""

    source: str
    text: str
    reference: str
    score: float


class ScoredCandidate(Struct, frozen=True):
    """`support` is J(a, a), or 0 without evidence. `probability` is the candidate's share among the candidates.

    `origin` says who proposed it: a generator from the `photo`, one from the `documents`, or the `caller`.
    """

    answer: str
    generator_score: float
    support: float
    probability: float
    evidence: tuple[Evidence, ...]
    origin: str = "photo"


class Answer(Struct, frozen=True):
    """`confidence` estimates the answer's VQA accuracy. `question_evidence` was read for all candidates alike.

    `absent_sources` are those that the release has no knowledge of, and so gave no evidence.
    """

    answer: str
    confidence: float
    confident: bool
    release: str
    candidates: tuple[ScoredCandidate, ...]
    question_evidence: tuple[Evidence, ...]
    absent_sources: tuple[str, ...] = ()
