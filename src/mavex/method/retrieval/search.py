"""S2: each query's sentences with their token vectors, from the online store or, on a miss, from the index."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from mavex.core.code_digest import digest_code
from mavex.core.digests import digest
from mavex.core.recent import Recent
from mavex.method.knowledge.text_index import TextIndex
from mavex.method.retrieval.bertscore import Embedding, SentenceEncoder
from mavex.method.retrieval.queries import Query
from mavex.method.retrieval.settings import RetrievalSettings
from mavex.models.engine import NETWORKS


class Sentence(Struct, frozen=True):
    source: str
    text: str
    reference: str
    embedding: Embedding


type Hits = tuple[Sentence, ...]


def hits_key(query: str, depth: int) -> str:
    return digest(digest_code(__name__, NETWORKS), query, depth)


class HitCache(Protocol):
    """Remembers the hits of queries, for one knowledge snapshot and one sentence encoder."""

    def read(self, keys: Sequence[str]) -> dict[str, Hits]:
        """The hits of those keys that it has."""

    def write(self, hits: Mapping[str, Hits]) -> None: ...


class TextSearch:
    def __init__(
        self, indexes: Mapping[str, TextIndex], encoder: SentenceEncoder, store: HitCache, settings: RetrievalSettings
    ) -> None:
        self._indexes = indexes
        self._encoder = encoder
        self._store = store
        self._settings = settings
        self._embeddings: Recent[str, Embedding] = Recent(5000)

    def search(self, queries: Sequence[Query]) -> list[Sentence]:
        """The distinct sentences that the queries find."""
        keyed = {hits_key(query.text, self._depth(query)): query for query in queries}
        hits = self._store.read(list(keyed))
        if missed := {key: query for key, query in keyed.items() if key not in hits}:
            found = self._search_indexes(missed)
            self._store.write(found)
            hits |= found
        return list({(sentence.source, sentence.text): sentence for key in keyed for sentence in hits[key]}.values())

    def _search_indexes(self, queries: Mapping[str, Query]) -> dict[str, Hits]:
        found = [
            (key, source, text, reference)
            for key, query in queries.items()
            for source, index in self._indexes.items()
            for text, reference in index.search(query.text, self._depth(query))
        ]
        embeddings = self._embeddings.get_all([text for _, _, text, _ in found], self._encoder.embed)
        hits: dict[str, Hits] = dict.fromkeys(queries, ())
        for (key, source, text, reference), embedding in zip(found, embeddings, strict=True):
            hits[key] += (Sentence(source, text, reference, embedding),)
        return hits

    def _depth(self, query: Query) -> int:
        return self._settings.narrow_search_depth if query.narrow else self._settings.search_depth
