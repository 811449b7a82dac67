"""Reads an item's passages: two readers propose answers, and both score every answer, the caller's too."""

from collections.abc import Mapping, Sequence
from itertools import islice
from math import inf

from mavex.api.answers import Evidence
from mavex.api.limits import MAX_CANDIDATE_CHARACTERS, MAX_CANDIDATES
from mavex.core.records import DOCUMENTS, ReadAnswer, Reading, Recognition
from mavex.core.sameness import answer_key
from mavex.method.catalogue.passages import Located
from mavex.method.config import Config
from mavex.method.reading.completion import complete
from mavex.method.reading.kinds import Kind, kind_of, name_the_item
from mavex.method.reading.lookup import Cell, cells_of, placed_lines
from mavex.method.reading.mentions import Mention, find_mentions, shorter_forms
from mavex.method.reading.signals import Read, reading_signals
from mavex.method.reading.sources import PassageFinder, Search, printed_source
from mavex.method.reading.span_reader import UNMARKED, SpanReader
from mavex.method.reading.writer import open_writer
from mavex.method.reading.writing_reader import DECLINED
from mavex.models.engine import Engine
from mavex.models.pretrained import Models

# Of the marked spans, of the table cells, and of the printed lines.
PROPOSED = 5
# A span whose logit is further than this below the best one's is not worth scoring.
SPAN_MARGIN = 6.0
# The ranker's logit from which a linked article is read.
WORTH_READING = -4.0


class Reader:
    def __init__(self, engine: Engine, models: Models, searches: Sequence[Search], config: Config) -> None:
        self._finder, self._marker = PassageFinder(engine, models, searches, config.reading), SpanReader(engine, models)
        self._writer = open_writer(engine, models, config)

    def read(self, question: str, recognition: Recognition, given: Sequence[str] = (), least: float = -inf) -> Reading:
        """Even an item that is in doubt is read, for a best guess. With `given`, those are the answers.

        Unless the ranker gives a passage at `least` this score, the passages are only shown.
        """
        item = recognition.items[0].name if recognition.items else None
        sources = self._finder.find(question, item, given)
        if recognition.printed:
            sources = [printed_source(recognition.printed), *sources[: None if given else 3]]
        if not sources or max(source.score for source in sources) < least:
            return Reading((), {}, tuple(source.evidence() for source in sources))
        texts, closed = [source.passage.text for source in sources], kind_of(question) is Kind.YES_OR_NO
        quotable = [] if closed else texts  # the "no" of "no heat sink" answers nothing
        # The ranker is not given the name, as it would favour whatever passage has it.
        named = name_the_item(question, item) if item and not recognition.printed else question
        marks = self._marker.read(named, quotable)
        self._writer.read(named, texts, yes_or_no=closed)
        cells, placed = _cells(question, sources), placed_lines(question, recognition.printed)
        marked = marks.best()
        proposed = _by_answer(["yes", "no"] if closed else self._propose(marked, cells, placed))
        offered = {
            key: [*spellings, *(texts[at][start:end] for at, start, end in find_mentions(spellings[0], quotable))]
            for key, spellings in _by_answer(given).items()
        }
        answers = {key: [*offered.get(key, ()), *proposed.get(key, ())] for key in proposed | offered}
        declined, *likelihoods = self._writer.score([[DECLINED], *answers.values()])
        found = {key: [one for text in answers[key] for one in find_mentions(text, quotable)] for key in answers}
        sentences = self._finder.rank_sentences(question, sources, (one for key in found for one in found[key]))
        read = {
            key: Read(
                text=spellings[0],
                writer=float(likelihood),
                span=max([*map(marks.score, found[key]), *(marked.get(text, UNMARKED) for text in spellings)]),
                mentions={mention: sentences[mention] for mention in found[key]},
                cells=[cell for cell in cells if answer_key(cell.value) == key],
                placed=max(placed.get(text, 0) for text in spellings),
            )
            for (key, spellings), likelihood in zip(answers.items(), likelihoods, strict=True)
        }
        asked, shown = [read[key] for key in offered or proposed], tuple(source.evidence() for source in sources)
        if not asked:
            return Reading((), {}, shown)
        signals = reading_signals(question, sources, asked, [read[key] for key in proposed], declined)
        likeliest = {one.text: sorted(one.mentions, key=lambda at: -marks.score(at) - sentences[at]) for one in asked}
        return Reading(tuple(_answer(one, likeliest[one.text], sources, bool(given)) for one in asked), signals, shown)

    def _propose(self, marked: Mapping[str, float], cells: Sequence[Cell], placed: Mapping[str, float]) -> list[str]:
        spans = list(islice(filter(_is_short, marked), PROPOSED))
        spans = [span for span in spans if marked[span] >= marked[spans[0]] - SPAN_MARGIN]
        read = [*self._writer.write(spans), *spans]
        named = sorted((cell for cell in cells if cell.named), key=lambda cell: -cell.named - cell.column)
        looked_up = [*(cell.value for cell in named[:PROPOSED]), *sorted(placed, key=lambda at: -placed[at])[:PROPOSED]]
        texts = [*read, *(form for text in read for form in shorter_forms(text)), *looked_up]
        return list(dict.fromkeys(filter(_is_short, texts)))[:MAX_CANDIDATES]


def _is_short(answer: str) -> bool:
    """What is proposed can be given back as a candidate."""
    return len(answer) <= MAX_CANDIDATE_CHARACTERS


def _cells(question: str, sources: Sequence[Located]) -> list[Cell]:
    rows = (one.passage.text[start:end].strip() for one in sources for start, end in one.passage.sentences)
    return [cell for row in rows for cell in cells_of(question, row)]


def _by_answer(texts: Sequence[str]) -> dict[str, list[str]]:
    """The spellings of each answer, under its key."""
    spellings: dict[str, list[str]] = {}
    for text in texts:
        spellings.setdefault(answer_key(text), []).append(text)
    return spellings


def _answer(read: Read, mentions: Sequence[Mention], sources: Sequence[Located], given: bool) -> ReadAnswer:
    """Its evidence is where it is said, likeliest first. One that is not quoted has the best passage."""
    cited: dict[int, Evidence] = {}
    for mention in mentions:
        cited.setdefault(mention.passage, sources[mention.passage].evidence(mention.start))
    first = sources[mentions[0].passage if mentions else 0]
    origin = "caller" if given else DOCUMENTS if first.path else "photo"
    text = complete(first.passage.text, *mentions[0][1:]) if mentions and not given else read.text
    return ReadAnswer(text, origin, read.writer, tuple(cited.values()) or (first.evidence(),), first.about_item)
