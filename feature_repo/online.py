"""Search hits in Feast's online store."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import pandas as pd
from feast import FeatureStore

from mavex.codec import pack, unpack
from mavex.retrieval.search import Hits
from mavex.shelf import HITS

KEY = f"{HITS}_key"


class OnlineHits:
    """The pipeline materialises the queries that it meets. A server only reads, so callers cannot fill the store."""

    def __init__(self, store: FeatureStore, *, materialise: bool) -> None:
        self._store = store
        self._materialise = materialise

    def read(self, keys: Sequence[str]) -> dict[str, Hits]:
        if not keys:
            return {}
        rows = self._store.get_online_features([f"{HITS}:{HITS}"], {KEY: list(keys)}).to_dict()
        return {key: unpack(hits, Hits) for key, hits in zip(rows[KEY], rows[HITS], strict=True) if hits is not None}

    def write(self, hits: Mapping[str, Hits]) -> None:
        if self._materialise:
            rows = {KEY: list(hits), HITS: [pack(found) for found in hits.values()], "computed_at": datetime.now(UTC)}
            self._store.write_to_online_store(HITS, pd.DataFrame(rows))
