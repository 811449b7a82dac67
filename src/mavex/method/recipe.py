"""Everything that decides a question's features, and the content keys that follow from it."""

from msgspec import Struct

from mavex.core.code_digest import digest_code
from mavex.core.digests import digest
from mavex.core.records import ARTICLES, CATALOGUE, DOCUMENTS, GALLERY, SOLVED, WIKIPEDIA, Question
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.models.engine import NETWORKS

OF_ITEMS = (CATALOGUE, GALLERY, ARTICLES)
RETRIEVAL_MODELS = ("owlvit", "siglip", "minilm", "spacy")
RECOGNITION_MODELS = ("namer", "matcher", "minilm")
READING_MODELS = ("minilm", "ranker", "span_reader", "writing_reader")


class Parts(Struct, frozen=True):
    """Whether a release recognises items, reads documents, has a trained validator, and links photos to articles.

    It always has generators.
    """

    recognition: bool = False
    documents: bool = False
    validator: bool = True
    linking: bool = False

    @property
    def reading(self) -> bool:
        return self.documents or self.linking

    @property
    def models(self) -> set[str]:
        return {
            *RECOGNITION_MODELS * self.recognition,
            *["namer"] * self.linking,
            *READING_MODELS * self.reading,
            *RETRIEVAL_MODELS * self.validator,
        }


OPEN_QUESTIONS = Parts()


class Recipe(Struct, frozen=True):
    """`models` maps each role, and `snapshot` each knowledge source, to a digest in the store."""

    config: Config
    precision: str
    models: dict[str, str]
    snapshot: dict[str, str] = {}
    parts: Parts = OPEN_QUESTIONS

    @property
    def sources(self) -> set[str]:
        """Those that its evidence can come from."""
        named = {CATALOGUE: DOCUMENTS, ARTICLES: WIKIPEDIA, GALLERY: ""}
        return {named.get(source, source) for source in self.snapshot} - {""}

    @property
    def searched(self) -> dict[str, str]:
        """The part of the snapshot that retrieval depends on. Solved examples are matched after they are read."""
        return {source: index for source, index in self.snapshot.items() if source not in (SOLVED, *OF_ITEMS)}

    @property
    def recognised(self) -> dict[str, str]:
        """The part of the snapshot that recognition and reading depend on."""
        return {source: index for source, index in self.snapshot.items() if source in OF_ITEMS}

    def recognition_key(self, question: Question) -> str:
        code = digest_code("mavex.method.recognition", NETWORKS)
        return digest(code, question.photo_digest, question.text, question.given_item, self.recognised, self.precision)

    def reading_key(self, question: Question) -> str:
        code, models = digest_code("mavex.method.reading", NETWORKS), [self.models.get(role) for role in READING_MODELS]
        return digest(code, self.recognition_key(question), models, self.config.reading, self.config.endpoints.reader)

    def proposal_key(self, question: Question) -> str:
        settings = self.config.candidates
        generators = generator_classes(settings, question.dataset)
        modules = ("mavex.method.candidates.proposer", NETWORKS, *(kind.__module__ for kind in generators.values()))
        models = {name: self.models.get(name) for name in generators}
        endpoint = self.config.endpoints.generator
        return digest(
            digest_code(*modules), question.photo_digest, question.text, models, self.precision, settings, endpoint
        )

    def knowledge_key(self, question: Question) -> str:
        code, models = digest_code("mavex.method.retrieval", NETWORKS), [self.models[role] for role in RETRIEVAL_MODELS]
        linked = self.snapshot.get(ARTICLES)
        return digest(code, self.proposal_key(question), models, self.searched, self.config.retrieval, linked)
