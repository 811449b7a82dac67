"""Everything that decides a question's features, and the content keys that follow from it."""

from msgspec import Struct

from mavex.candidates import proposer
from mavex.config import Config
from mavex.digests import digest
from mavex.records import SOLVED, Question

KNOWLEDGE_FORMAT = 3
RETRIEVAL_MODELS = ("owlvit", "siglip", "minilm", "spacy")


class Recipe(Struct, frozen=True):
    """`models` maps each role, and `snapshot` each knowledge source, to a digest in the store."""

    config: Config
    precision: str
    models: dict[str, str]
    snapshot: dict[str, str] = {}

    @property
    def searched(self) -> dict[str, str]:
        """The part of the snapshot that stored features depend on. Solved examples are matched after they are read."""
        return {source: index for source, index in self.snapshot.items() if source != SOLVED}

    def proposal_key(self, question: Question) -> str:
        settings = self.config.candidates
        generators = {name: self.models[name] for name in proposer.generator_names(settings, question.origin)}
        return digest(proposer.FORMAT, question.photo_digest, question.text, generators, self.precision, settings)

    def knowledge_key(self, question: Question) -> str:
        models = [self.models[role] for role in RETRIEVAL_MODELS]
        return digest(KNOWLEDGE_FORMAT, self.proposal_key(question), models, self.searched, self.config.retrieval)
