"""Finds the passages to read: those that fit the question best, and for each given answer the best that says it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from mavex.core.records import Printed, region_fragment
from mavex.method.catalogue.networks import RANKER
from mavex.method.catalogue.passages import Located, Passage
from mavex.method.reading.mentions import Mention, spelling_of
from mavex.method.reading.pairs import PairRunner
from mavex.method.reading.settings import ReadingSettings
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

SOUGHT_PER_ANSWER = 2
# From a question and an item, the passages that could be read, each with a rough score.
type Search = Callable[[str, str | None], Sequence[Located]]


class PassageFinder:
    def __init__(self, engine: Engine, models: Models, searches: Sequence[Search], settings: ReadingSettings) -> None:
        self._searches, self._settings, self._rank = searches, settings, PairRunner(engine, models, RANKER)

    def find(self, question: str, item: str | None, given: Sequence[str] = ()) -> list[Located]:
        """Best first, each with the ranker's logit as its score."""
        found = sorted((one for search in self._searches for one in search(question, item)), key=lambda one: -one.score)
        texts = [one.passage.text for one in found]
        saying = [list(islice(filter(spelling_of(answer).search, texts), SOUGHT_PER_ANSWER)) for answer in given]
        # Manuals repeat themselves, and a copy would take the place of another passage.
        shortlist = list(dict.fromkeys([*texts[: self._settings.ranked], *(text for some in saying for text in some)]))
        scores = {
            text: float(score) for text, (_, score) in zip(shortlist, self._rank(question, shortlist), strict=True)
        }
        rough = {text: found[texts.index(text)] for text in shortlist}
        ranked = sorted(shortlist, key=lambda text: -scores[text] - rough[text].score)
        close = [text for text in ranked if scores[text] >= scores[ranked[0]] - self._settings.margin]
        kept = {*close[: self._settings.passages], *(min(some, key=ranked.index) for some in saying if some)}
        return [rough[text]._replace(score=scores[text]) for text in ranked if text in kept]

    def rank_sentences(
        self, question: str, sources: Sequence[Located], mentions: Iterable[Mention]
    ) -> dict[Mention, float]:
        """The ranker's logit for the sentence or row of each mention alone, as a passage may hold rival values."""
        said = {mention: sources[mention.passage].passage.around(mention.start, mention.end) for mention in mentions}
        texts = list(dict.fromkeys(said.values()))
        scores = {text: float(score) for text, (_, score) in zip(texts, self._rank(question, texts), strict=True)}
        return {mention: scores[text] for mention, text in said.items()}


def printed_source(lines: Sequence[Printed]) -> Located:
    """The photo's text as a passage, whose places are regions of the photo."""
    text, places = "Printed on it, from top to bottom: ", []
    for line in lines:
        places.append((len(text), region_fragment(line.box)))
        text += f"{line.text}, "
    return Located(Passage(text.removesuffix(", ") + ".", tuple(places)), "", 0.0, about_item=False)
