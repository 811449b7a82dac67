"""Everything that decides a question's features, and the content keys that follow from it."""

from msgspec import Struct

from mavex.core.code_digest import digest_code
from mavex.core.digests import digest
from mavex.core.records import SOLVED, Question
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.models.engine import NETWORKS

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
        generators = generator_classes(settings, question.dataset)
        modules = ("mavex.method.candidates.proposer", NETWORKS, *(kind.__module__ for kind in generators.values()))
        models = {name: self.models.get(name) for name in generators}
        return digest(digest_code(*modules), question.photo_digest, question.text, models, self.precision, settings)

    def knowledge_key(self, question: Question) -> str:
        code, models = digest_code("mavex.method.retrieval", NETWORKS), [self.models[role] for role in RETRIEVAL_MODELS]
        return digest(code, self.proposal_key(question), models, self.searched, self.config.retrieval)
