"""The last step: the answer from the documents or the one from the photo, with the item and the doubt."""

import numpy as np
from msgspec.structs import replace

from mavex.api.answers import Answer, Doubt, Evidence, ScoredCandidate
from mavex.core.probability import log_softmax
from mavex.core.records import Proposal
from mavex.method.defaults import ReadingWeights
from mavex.method.inquiry import Inquiry
from mavex.method.reading.decision import KNOWN_ITEM, decide_name, decide_reading
from mavex.method.reading.mentions import spelling_of

# With no labels there is nothing to fit. The generators must then give what they see better than even odds.
SEEN = 0.5


def conclude(inquiry: Inquiry, validated: Answer | None, weights: ReadingWeights | None, release: str) -> Answer:
    """`validated` is the validator's choice among the generators' candidates, where the release has a validator."""
    recognition, answers = inquiry.recognition, []
    if recognition and weights and inquiry.asks_the_name:
        answers.append(decide_name(recognition, inquiry.given, weights, release))
    elif recognition and weights and inquiry.reading and inquiry.reading.answers:
        answers.append(decide_reading(inquiry.reading, recognition, weights, release))
    if inquiry.proposal and not inquiry.is_settled(validated is not None):
        seen = validated or _unvalidated(inquiry.proposal, release)
        doubt: Doubt | None = None if seen.confident else "unsure"
        if recognition and recognition.linked and inquiry.reading:
            seen = _citing(seen, inquiry.reading.passages)
        if recognition and recognition.linked and validated:
            # An article is about the kind, and the question may be about this one. So only a sure reading counts.
            # The nearest title is no such thing: it is often a related subject, such as "Meow" for a cat.
            answers = [one for one in answers if (one.confident or not recognition.item) and not inquiry.asks_the_name]
        elif recognition and inquiry.asks_the_documents and (recognition.items or not validated):
            unknown = recognition.items and recognition.items[0].confidence < KNOWN_ITEM
            doubt = "unknown_item" if unknown else "not_in_documents"  # it is a guess at a fact
        answers.append(replace(seen, confident=not doubt, doubt=doubt))
    answer = max(answers, key=lambda one: (one.confident, one.confidence))
    return replace(answer, item=recognition.item, items=recognition.items) if recognition else answer


def _citing(answer: Answer, passages: tuple[Evidence, ...]) -> Answer:
    """The passages that were read come first, for the question and for each candidate that they say."""
    candidates = tuple(
        replace(
            one, evidence=(*(said for said in passages if spelling_of(one.answer).search(said.text)), *one.evidence)
        )
        for one in answer.candidates
    )
    return replace(answer, candidates=candidates, question_evidence=(*passages, *answer.question_evidence))


def _unvalidated(proposal: Proposal, release: str) -> Answer:
    scores = np.array([one.generator_score for one in proposal.candidates])
    candidates = tuple(
        ScoredCandidate(one.text, one.generator_score, 0.0, share, (one.passage,) if one.passage else (), one.origin)
        for one, share in zip(proposal.candidates, np.exp(log_softmax(scores)).tolist(), strict=True)
    )
    confidence = min(float(np.exp(scores[0])), 1.0)
    return Answer(candidates[0].answer, confidence, confidence >= SEEN, release, candidates, ())
