"""Search hits in Feast's online store."""

import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

import msgspec
import pandas as pd
from google.protobuf.message import DecodeError
from redis import RedisError

from mavex.api.errors import MavexError
from mavex.core.codec import pack, unpack
from mavex.feature_repo.connection import DATABASE, online_folder, open_feast
from mavex.feature_repo.files import HITS
from mavex.method.recipe import Recipe
from mavex.method.retrieval.search import Hits
from mavex.storage.home import Home

KEY = f"{HITS}_key"
RETRY_SECONDS = 30
# A query's hits take about 0.2 MB, and most queries never come again. So once a worker has met this many, it stores
# only those that it has missed this often.
ALL_STORED, MISSES = 500, 3


class OnlineHits:
    """The pipeline materialises the queries that recur. A server only reads, so callers cannot fill the store."""

    def __init__(self, home: Home, recipe: Recipe, *, materialise: bool) -> None:
        self._home, self._recipe, self._materialise = home, recipe, materialise
        self._store, self._down_until = open_feast(home, recipe), 0.0
        self._missed = Counter[str]()

    def read(self, keys: Sequence[str]) -> dict[str, Hits]:
        """While the store is down or damaged, all are misses, and the index gives the same hits."""
        if keys and time.monotonic() >= self._down_until:
            with self._surviving():
                rows = self._store.get_online_features([f"{HITS}:{HITS}"], {KEY: list(keys)}).to_dict()
                found = zip(rows[KEY], rows[HITS], strict=True)
                return {key: unpack(hits, Hits.__value__) for key, hits in found if hits is not None}
        return {}

    def write(self, hits: Mapping[str, Hits]) -> None:
        if not self._materialise:
            return
        self._missed.update(hits.keys())
        if len(self._missed) > ALL_STORED:
            hits = {key: found for key, found in hits.items() if self._missed[key] >= MISSES}
        if hits and time.monotonic() >= self._down_until:
            rows = {KEY: list(hits), HITS: [pack(found) for found in hits.values()], "computed_at": datetime.now(UTC)}
            with self._surviving():
                self._store.write_to_online_store(HITS, pd.DataFrame(rows))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Only a run stops for a Redis that it cannot reach, as its address is probably wrong."""
        try:
            yield
        except (RedisError, sqlite3.DatabaseError, msgspec.MsgspecError, DecodeError, ValueError) as error:
            if self._materialise and isinstance(error, RedisError):
                raise MavexError(f"cannot use Redis; check MAVEX_REDIS and its server ({error})") from None
            logging.getLogger(__name__).warning("the online store is passed over: %s", error)
            self._down_until = time.monotonic() + RETRY_SECONDS
            if type(error) is sqlite3.DatabaseError:  # it is damaged, and the next to open it makes a new one
                (online_folder(self._home, self._recipe) / DATABASE).unlink(missing_ok=True)
