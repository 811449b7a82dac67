"""The shape of a validator, as a release records it."""

from msgspec import Struct

from mavex.core.records import SOURCES, Case


class Dimensions(Struct, frozen=True):
    """The widths of the validator's inputs. Those of findings are by source."""

    backbone: int
    statement: int
    word: int
    phrase_findings: dict[str, int]
    answer_findings: dict[str, int]

    @classmethod
    def of(cls, case: Case) -> Dimensions:
        phrase, candidate = case.knowledge.phrases[0], case.knowledge.candidates[0]
        return cls(
            case.proposal.backbone.tokens.shape[1],
            len(candidate.statement_vector),
            len(candidate.word_vector),
            {source: phrase.findings[source].features.shape[1] for source in SOURCES},
            {source: candidate.findings[source].features.shape[1] for source in SOURCES},
        )
