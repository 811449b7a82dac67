"""The opt-in log of answered requests, which drift is measured on."""

import threading
import uuid
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from mavex.evaluation.observations import Observation
from mavex.storage.home import Home

FORMAT = 1
KEPT = timedelta(days=7)
# While the store is down, and when reading.
MAX_REQUESTS = 20_000


class RequestLog:
    def __init__(self, home: Home) -> None:
        self._home, self._lock = home, threading.Lock()
        self._pending: list[Observation] = []

    def add(self, observation: Observation) -> None:
        with self._lock:
            if len(self._pending) < MAX_REQUESTS:
                self._pending.append(observation)

    def flush(self) -> None:
        if written := self._pending[:]:
            path = _folder(self._home) / f"{_stamp(datetime.now(UTC))}-{uuid.uuid4().hex}.jsonl"
            self._home.store.write(path, msgspec.json.Encoder().encode_lines(written))
            with self._lock:
                del self._pending[: len(written)]


def read_requests(home: Home, version: str) -> list[Observation]:
    """The latest that the release answered."""
    found: list[Observation] = []
    for path in reversed(home.store.files(_folder(home))):
        if len(found) >= MAX_REQUESTS or _is_expired(path):
            break
        found += [one for one in _read(home, path) if one.release == version]
    return found


def files_about(home: Home, versions: Collection[str]) -> list[Path]:
    """Those that hold an answer of one of these releases."""
    paths = home.store.files(_folder(home))
    return [path for path in paths if any(one.release in versions for one in _read(home, path))]


def _read(home: Home, path: Path) -> list[Observation]:
    try:
        return msgspec.json.Decoder(Observation).decode_lines(home.store.read(path) or b"")
    except msgspec.MsgspecError, UnicodeDecodeError:  # drift can do without a damaged file
        return []


def expired_requests(home: Home) -> list[Path]:
    return list(filter(_is_expired, home.store.files(_folder(home))))


def _is_expired(path: Path) -> bool:
    return path.name < _stamp(datetime.now(UTC) - KEPT)


def _folder(home: Home) -> Path:
    """Its name holds the format version."""
    return home.records / f"requests-{FORMAT}"


def _stamp(time: datetime) -> str:
    return f"{time:%Y%m%d-%H%M%S}"
