"""A stage's results as small Parquet shards, keyed by content. They are the sources of Feast's offline store."""

import time
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from mavex.core.codec import pack
from mavex.storage.store import Store

T = TypeVar("T")
RECOGNITION, READING, PROPOSAL, KNOWLEDGE, HITS = "recognition", "reading", "proposal", "knowledge", "hits"
SAVE_EVERY_SECONDS = 15


class FeatureFiles:
    """Rows are `<name>_key`, `computed_at`, and the packed record as `<name>`."""

    def __init__(self, features: Path, name: str, store: Store | None = None) -> None:
        self._store = store or Store()
        self.name = name
        self.key = f"{name}_key"
        self.folder = features / "offline" / name

    def missing(self, work: Mapping[str, T]) -> dict[str, T]:
        """The part of `work` whose keys have no result yet."""
        self._store.mirror(self.folder)
        shards = self.folder.glob("*.parquet")
        done = {key for shard in shards for key in pq.ParquetFile(shard).read([self.key])[self.key].to_pylist()}
        return {key: item for key, item in work.items() if key not in done}

    def save(self, results: Iterable[tuple[str, object]]) -> int:
        """Store results as they come, so that a killed run loses seconds. Returns how many there were."""
        rows: list[dict[str, object]] = []
        count, saved_at = 0, time.monotonic()
        try:
            for key, record in results:
                rows.append({self.key: key, "computed_at": datetime.now(UTC), self.name: pack(record)})
                count += 1
                if time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                    self._write(rows)
                    rows, saved_at = [], time.monotonic()
        finally:
            self._write(rows)
        return count

    def _write(self, rows: list[dict[str, object]]) -> None:
        if rows:
            shard = pa.BufferOutputStream()
            pq.write_table(pa.Table.from_pylist(rows), shard, use_dictionary=False, write_statistics=[self.key])
            self._store.write(self.folder / f"{uuid.uuid4().hex}.parquet", shard.getvalue().to_pybytes())
