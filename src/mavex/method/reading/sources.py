"""Finds the passages to read: those that fit the question best, and for each given answer the best that says it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mavex.api.answers import Evidence
from mavex.core.records import DOCUMENTS, IMAGES, Printed, region_fragment
from mavex.method.catalogue.index import CatalogueIndex
from mavex.method.catalogue.networks import RANKER
from mavex.method.catalogue.passages import Passage
from mavex.method.reading.mentions import Mention, spelling_of
from mavex.method.reading.pairs import PairRunner
from mavex.method.reading.settings import ReadingSettings
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

SOUGHT_PER_ANSWER = 2


class Source(NamedTuple):
    """A passage that is read. `path` is its file, and is empty for text in the photo. `score` is the ranker's logit."""

    passage: Passage
    path: str
    score: float
    about_item: bool

    def evidence(self, offset: int = 0) -> Evidence:
        """It cites the place of the sentence at `offset`."""
        reference = f"{self.path}#{self.passage.place_of(offset)}"
        return Evidence(DOCUMENTS if self.path else IMAGES, self.passage.text, reference, self.score)


class PassageFinder:
    def __init__(self, engine: Engine, models: Models, index: CatalogueIndex, settings: ReadingSettings) -> None:
        self._index, self._settings, self._rank = index, settings, PairRunner(engine, models, RANKER)

    def find(self, question: str, item: str | None, given: Sequence[str] = ()) -> list[Source]:
        """Best first."""
        index, listing = self._index.passages, self._index.listing
        if not len(rows := index.rows_of(self._index.documents_about(item))):
            return []
        rough = index.relevance(question).of(rows)
        order = np.argsort(-rough, kind="stable").tolist()
        saying = [
            [at for at in order if spelling_of(answer).search(index.passages[rows[at]].text)][:SOUGHT_PER_ANSWER]
            for answer in given
        ]
        # Manuals repeat themselves, and a copy would take the place of another passage.
        shortlist = [*order[: self._settings.ranked], *(at for found in saying for at in found)]
        distinct = {index.passages[rows[at]].text: at for at in reversed(shortlist)}
        scores = {
            at: float(score)
            for at, (_, score) in zip(distinct.values(), self._rank(question, [*distinct]), strict=True)
        }
        ranked = sorted(scores, key=lambda at: -scores[at] - rough[at])
        kept = {
            *ranked[: self._settings.passages],
            *(next((at for at in ranked if at in found), -1) for found in saying),
        }
        documents = {at: index.document_of(rows[at]) for at in ranked if at in kept}
        return [
            Source(index.passages[rows[at]], listing.documents[place].path, scores[at], place not in listing.general)
            for at, place in documents.items()
        ]

    def rank_sentences(
        self, question: str, sources: Sequence[Source], mentions: Iterable[Mention]
    ) -> dict[Mention, float]:
        """The ranker's logit for the sentence or row of each mention alone, as a passage may hold rival values."""
        said = {mention: sources[mention.passage].passage.around(mention.start, mention.end) for mention in mentions}
        texts = list(dict.fromkeys(said.values()))
        scores = {text: float(score) for text, (_, score) in zip(texts, self._rank(question, texts), strict=True)}
        return {mention: scores[text] for mention, text in said.items()}


def printed_source(lines: Sequence[Printed]) -> Source:
    """The photo's text as a passage, whose places are regions of the photo."""
    text, places = "Printed on it, from top to bottom: ", []
    for line in lines:
        places.append((len(text), region_fragment(line.box)))
        text += f"{line.text}, "
    return Source(Passage(text.removesuffix(", ") + ".", tuple(places)), "", 0.0, about_item=False)
