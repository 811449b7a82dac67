"""The reader that marks its answers in the passages. It keeps their spelling, but cannot say yes or no."""

from collections.abc import Sequence

import numpy as np

from mavex.core.records import Array
from mavex.method.catalogue.networks import SPAN_FINDER
from mavex.method.reading.mentions import Mention, whole_value
from mavex.method.reading.pairs import PairRunner
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

MAX_TOKENS, PER_PASSAGE = 30, 8
UNMARKED = -15.0


class Marks:
    """The reader's logits for one question. A span's score is its lead over "this passage has no answer"."""

    def __init__(self, passages: Sequence[str], offsets: Sequence[Array], logits: Sequence[Array]) -> None:
        self._passages, self._offsets, self._logits = passages, offsets, logits

    def best(self) -> dict[str, float]:
        """The likeliest answers and their scores, best first."""
        scores: dict[str, float] = {}
        for text, offsets, logits in zip(self._passages, self._offsets, self._logits, strict=True):
            spans = logits[:, 0, None] + logits[None, :, 1]
            lengths = np.arange(len(spans))[None] - np.arange(len(spans))[:, None]
            spans[(lengths < 0) | (lengths >= MAX_TOKENS)] = -np.inf
            for place in np.argsort(-spans, axis=None, kind="stable")[: min(PER_PASSAGE, len(spans))]:
                first, last = divmod(int(place), len(spans))
                answer = text[slice(*whole_value(text, offsets[first, 0], offsets[last, 1]))]
                scores[answer] = max(scores.get(answer, UNMARKED), float(spans[first, last]))
        return dict(sorted(((text, score) for text, score in scores.items() if text), key=lambda pair: -pair[1]))

    def score(self, mention: Mention) -> float:
        offsets, logits = self._offsets[mention.passage], self._logits[mention.passage]
        inside = np.flatnonzero((offsets[:, 1] > mention.start) & (offsets[:, 0] < mention.end))
        return max(float(logits[inside[0], 0] + logits[inside[-1], 1]), UNMARKED) if len(inside) else UNMARKED


class SpanReader:
    def __init__(self, engine: Engine, models: Models) -> None:
        self._run = PairRunner(engine, models, SPAN_FINDER)

    def read(self, question: str, passages: Sequence[str]) -> Marks:
        offsets, logits = [], []
        for pair, found in self._run(question, passages):
            rows = [row for row, part in enumerate(pair.sequence_ids) if part == 1]
            offsets.append(np.array(pair.offsets)[rows])
            logits.append(found[rows] - found[0])
        return Marks(passages, offsets, logits)
