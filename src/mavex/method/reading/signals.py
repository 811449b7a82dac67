"""What speaks for an answer that was read: the readers' scores, their agreement, its passage and its shape.

None depends on which other answers a caller gave, so a lone wrong answer gains nothing by being alone.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mavex.core.probability import sigmoid
from mavex.core.records import Array
from mavex.method.catalogue.passages import Located
from mavex.method.catalogue.search import terms
from mavex.method.reading.kinds import Kind, kind_of
from mavex.method.reading.lookup import Cell
from mavex.method.reading.mentions import Mention

WRITER, SPAN = "writer", "span"
LOWEST_LOG_LIKELIHOOD, LOWEST_RANK = -12.0, -12.0
NEARBY_CHARACTERS = 80
_ASKS_AMOUNT = re.compile(
    r"\bhow (?!do|does|did|is|are|was|can|should|would|to|often)\w+|\b(what|which) (year|size|number)", re.I
)
_AMOUNT = re.compile(r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|single|half)\b", re.I)
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


class Read(NamedTuple):
    """An answer, with the two readers' scores, and the ranker's for the sentence of each of its `mentions`."""

    text: str
    writer: float
    span: float
    mentions: Mapping[Mention, float]
    cells: Sequence[Cell]
    placed: float


def reading_signals(
    question: str, sources: Sequence[Located], answers: Sequence[Read], proposed: Sequence[Read], declined: float
) -> dict[str, Array]:
    """`proposed` are the readers' own answers, and `declined` is the log-likelihood that there is none."""
    kind, asked, best_rank = kind_of(question), set(terms([question])[0]), max(one.score for one in sources)
    spans = np.array([0.0, *(one.span for one in proposed)])
    total = np.logaddexp.reduce(spans)
    rivals = [(_words(one.text), np.exp(one.writer), np.exp(one.span - total)) for one in proposed]
    best_sentence = max((score for one in proposed for score in one.mentions.values()), default=LOWEST_RANK)
    rows = []
    for answer in answers:
        words, rank = (
            _words(answer.text),
            max((sources[one.passage].score for one in answer.mentions), default=LOWEST_RANK),
        )
        inside = [(writer, span) for other, writer, span in rivals if other <= words]
        around = [(writer, span) for other, writer, span in rivals if other > words]
        writer_inside = sum(writer for writer, _ in inside)
        nearby = [set(terms([_around(sources, mention)])[0]) for mention in answer.mentions]
        printed = [_lines_in(sources, one) for one in answer.mentions if not sources[one.passage].path]
        said = set(terms([answer.text])[0])
        closed, number = kind is Kind.YES_OR_NO, any(map(str.isdigit, answer.text))
        rows.append(
            {
                WRITER: max(answer.writer, LOWEST_LOG_LIKELIHOOD) / 2,
                "writer_chance": np.exp(answer.writer),
                "writer_inside": writer_inside,
                # A value is either right or wrong. A phrase may be the right one and still say too much or too little.
                "value_inside": writer_inside * (number or closed),
                "writer_around": sum(writer for writer, _ in around),
                SPAN: 0 if closed else answer.span / 5,
                "span_chance": min(np.exp(answer.span - total), 1),
                "span_inside": sum(span for _, span in inside),
                "span_around": sum(span for _, span in around),
                "rank_gap": 0 if closed else (rank - best_rank) / 5,
                "sentence_gap": min(max(answer.mentions.values(), default=LOWEST_RANK) - best_sentence, 0) / 5,
                "best_rank": best_rank / 5,
                "quoted": bool(answer.mentions) or closed,
                "passages": np.log1p(len({mention.passage for mention in answer.mentions})),
                "near_question": max((len(asked & one) / max(len(asked), 1) for one in nearby), default=0),
                "length": np.log(len(answer.text.split())),
                "too_long": np.log(max(len(answer.text.split()) / 6, 1)),
                "number": number,
                "several_numbers": np.log(max(len(_NUMBER.findall(answer.text)), 1)),
                "repeats_question": len(said & asked) / max(len(said), 1) * (not re.search(r" or |,.*,", question)),
                "amount_missing": bool(_ASKS_AMOUNT.search(question)) and not _AMOUNT.search(answer.text),
                "printed": 1 in printed,
                "several_lines": min(printed, default=0) > 1,
                "placed": answer.placed,
                "cell": bool(answer.cells),
                "row_named": min(max((cell.named for cell in answer.cells), default=0), 4),
                "column_named": max((cell.column for cell in answer.cells), default=0),
                "label": bool(answer.mentions) and all(_is_label(sources, one) for one in answer.mentions),
                "yes_or_no": closed,
                "declined": 0 if closed else float(sigmoid(np.array(declined + 1))),
                "constant": 1,
            }
        )
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+", text.casefold())) - {"the", "an"} or {text}


def _around(sources: Sequence[Located], mention: Mention) -> str:
    text = sources[mention.passage].passage.text
    return text[max(mention.start - NEARBY_CHARACTERS, 0) : mention.end + NEARBY_CHARACTERS // 2]


def _lines_in(sources: Sequence[Located], mention: Mention) -> int:
    return sum(at < mention.end and to > mention.start for at, to in sources[mention.passage].passage.sentences)


def _is_label(sources: Sequence[Located], mention: Mention) -> bool:
    """A heading or a column's name says what a value is, and is seldom the value."""
    passage = sources[mention.passage].passage
    return mention.start < len(passage.lead) or passage.text.startswith(":", mention.end)
