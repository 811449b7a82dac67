"""A stage's results as small Parquet shards, keyed by content. They are the sources of Feast's offline store."""

import logging
import time
import uuid
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mavex.core.codec import pack
from mavex.storage.store import Store

RECOGNITION, READING, PROPOSAL, KNOWLEDGE, HITS = "recognition", "reading", "proposal", "knowledge", "hits"
SAVE_EVERY_SECONDS = 15


class FeatureFiles:
    """Rows are `<name>_key`, `computed_at`, and the packed record as `<name>`."""

    def __init__(self, features: Path, name: str, store: Store | None = None) -> None:
        self._store = store or Store()
        self.name = name
        self.key = f"{name}_key"
        self.folder = features / "offline" / name

    def missing[T](self, work: Mapping[str, T]) -> dict[str, T]:
        """The part of `work` whose keys have no result yet."""
        self._store.mirror(self.folder)
        done: set[str] = set()
        for shard in self.folder.glob("*.parquet"):
            try:
                done.update(pq.ParquetFile(shard, page_checksum_verification=True).read()[self.key].to_pylist())
            except pa.ArrowException, OSError:
                logging.getLogger(__name__).warning("%s is damaged, and its work is done again", shard)
                self._store.remove(shard)
        return {key: item for key, item in work.items() if key not in done}

    def holding(self, text: bytes) -> list[Path]:
        """The shards with a result that has this text."""
        self._store.mirror(self.folder)
        return [shard for shard in self.folder.glob("*.parquet") if any(text in row[self.name] for row in _rows(shard))]

    def remove_rows(self, text: bytes) -> None:
        for shard in self.holding(text):
            self._write([row for row in _rows(shard) if text not in row[self.name]])
            self._store.remove(shard)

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
            options = {"use_dictionary": False, "write_statistics": [self.key], "write_page_checksum": True}
            pq.write_table(pa.Table.from_pylist(rows), shard, **options)
            self._store.write(self.folder / f"{uuid.uuid4().hex}.parquet", shard.getvalue().to_pybytes())


def _rows(shard: Path) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = pq.ParquetFile(shard).read().to_pylist()
    return rows
