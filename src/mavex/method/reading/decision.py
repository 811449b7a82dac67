"""From a reading to an answer, or to the reason why there is none."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from mavex.api.answers import Answer, Doubt, Evidence, ScoredCandidate
from mavex.core.probability import log_softmax, sigmoid
from mavex.core.records import CATALOGUE, Array, Reading, Recognition
from mavex.core.sameness import answer_key
from mavex.method.defaults import ReadingWeights
from mavex.method.weights import Signals, fit_choice, fit_logistic, weigh

# With less support than this for the best answer, the documents are taken to have none.
STATED = 0.4
# Below this confidence in the item, that is the doubt to name, whatever its documents say.
KNOWN_ITEM = 0.5
# How many more times the chosen answer counts when support is fitted. Rivals are mostly wrong, and would drag it down.
REPEATS = 30


def decide_reading(reading: Reading, recognition: Recognition, weights: ReadingWeights, release: str) -> Answer:
    """The confidence is the chance that the item is the right one, and that its documents say the answer."""
    shares, supports = np.exp(log_softmax(weigh(reading.signals, weights.ranking))), support(reading.signals, weights)
    order = np.argsort(-shares, kind="stable")
    merged: dict[str, ScoredCandidate] = {}  # two spans may have been completed to one answer
    for at in order:
        one = reading.answers[at]
        scored = ScoredCandidate(one.text, one.log_likelihood, float(supports[at]), 0.0, one.evidence, one.origin)
        scored = merged.get(key := answer_key(one.text), scored)
        merged[key] = replace(scored, probability=scored.probability + float(shares[at]))
    candidates = tuple(sorted(merged.values(), key=lambda one: -one.probability))
    about_item = next(
        reading.answers[at].about_item for at in order if reading.answers[at].text == candidates[0].answer
    )
    best, item = candidates[0], recognition.items[0].confidence if recognition.items else 1.0
    confidence = best.support * (item if about_item else 1)
    if not recognition.items:
        confidence *= _share_of_files(best.evidence, reading.passages)
    doubt: Doubt = "unknown_item" if item < KNOWN_ITEM else "not_in_documents" if best.support < STATED else "unsure"
    return _answer(candidates, confidence, doubt, weights, release, reading.passages)


def decide_name(recognition: Recognition, given: Sequence[str], weights: ReadingWeights, release: str) -> Answer:
    """The answer to "What is this?". The `given` names are supported as far as they are likely items."""
    items = {answer_key(item.name): item for item in reversed(recognition.items)}
    names = list(dict.fromkeys(given)) or [item.name for item in recognition.items]
    chances = np.array([items[key].confidence if key in items else 0 for key in map(answer_key, names)]).clip(1e-9)
    candidates = []
    for at in np.argsort(-chances, kind="stable"):
        item, chance = items.get(answer_key(names[at])), float(chances[at])
        evidence = (Evidence(CATALOGUE, item.name, f"{CATALOGUE}/{item.name}", chance),) if item else ()
        scores = float(np.log(chance)), chance, chance / float(chances.sum())
        candidates.append(ScoredCandidate(names[at], *scores, evidence, "caller" if given else "photo"))
    doubt: Doubt = "unknown_item" if recognition.items[0].confidence < KNOWN_ITEM else "unsure"
    return _answer(tuple(candidates), candidates[0].support, doubt, weights, release, ())


def support(signals: Signals, weights: ReadingWeights) -> Array:
    return sigmoid(weigh(signals, weights.support))


def fit_reading(
    signals: Sequence[Signals], labels: Sequence[Array], start: ReadingWeights, ridge: float
) -> ReadingWeights:
    ranking = fit_choice(signals, labels, start.ranking, ridge)
    # Support is learnt from all candidates, as a caller may give any. It must be most exact for those that get chosen.
    scores = [weigh(one, ranking) for one in signals]
    counts = np.concatenate([1 + REPEATS * np.eye(len(one))[one.argmax()] for one in scores])
    return replace(
        start, ranking=ranking, support=fit_logistic(signals, labels, start.support, ridge * REPEATS, counts)
    )


def _share_of_files(cited: Sequence[Evidence], passages: Sequence[Evidence]) -> float:
    """With no catalogue, nothing says which manual is about the photo. Another that fits the question is a rival."""
    best: dict[str, float] = {}
    for passage in sorted(passages, key=lambda one: one.score):
        best[passage.reference.rpartition("#")[0]] = passage.score
    files = {one.reference.rpartition("#")[0] for one in cited}
    shares = np.exp(log_softmax(np.array(list(best.values()))))
    return 1.0 if "" in files else float(shares @ [file in files for file in best])


def _answer(
    candidates: tuple[ScoredCandidate, ...],
    confidence: float,
    doubt: Doubt,
    weights: ReadingWeights,
    release: str,
    passages: tuple[Evidence, ...],
) -> Answer:
    sure = confidence >= weights.threshold
    return Answer(candidates[0].answer, confidence, sure, release, candidates, passages, doubt=None if sure else doubt)
