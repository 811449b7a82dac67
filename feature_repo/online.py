"""Search hits in Feast's online store."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import pandas as pd
from redis import RedisError

from mavex.api.errors import MavexError
from mavex.core.codec import pack, unpack
from mavex.feature_repo.connection import open_feast
from mavex.feature_repo.files import HITS
from mavex.method.recipe import Recipe
from mavex.method.retrieval.search import Hits
from mavex.storage.home import Home

KEY = f"{HITS}_key"
RETRY_SECONDS = 30


class OnlineHits:
    """The pipeline materialises the queries that it meets. A server only reads, so callers cannot fill the store."""

    def __init__(self, home: Home, recipe: Recipe, *, materialise: bool) -> None:
        self._store = open_feast(home, recipe)
        self._materialise = materialise
        self._down_until = 0.0

    def read(self, keys: Sequence[str]) -> dict[str, Hits]:
        """While Redis is down a server misses, and the index gives it the same hits."""
        if not keys or time.monotonic() < self._down_until:
            return {}
        try:
            rows = self._store.get_online_features([f"{HITS}:{HITS}"], {KEY: list(keys)}).to_dict()
        except RedisError as error:
            if self._materialise:
                raise _unusable(error) from None
            logging.getLogger(__name__).warning("%s", _unusable(error))
            self._down_until = time.monotonic() + RETRY_SECONDS
            return {}
        return {key: unpack(hits, Hits) for key, hits in zip(rows[KEY], rows[HITS], strict=True) if hits is not None}

    def write(self, hits: Mapping[str, Hits]) -> None:
        if self._materialise:
            rows = {KEY: list(hits), HITS: [pack(found) for found in hits.values()], "computed_at": datetime.now(UTC)}
            try:
                self._store.write_to_online_store(HITS, pd.DataFrame(rows))
            except RedisError as error:
                raise _unusable(error) from None


def _unusable(error: RedisError) -> MavexError:
    return MavexError(f"cannot use Redis; check MAVEX_REDIS and its server ({error})")
