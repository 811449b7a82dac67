"""Each server leaves word in the store of what it serves, so that `status` and clean-up need no list of servers."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec

from mavex.release.deployment import Identity
from mavex.storage.home import Home
from mavex.storage.versioned import DamagedError, read_record

FORMAT = 1
EVERY_SECONDS = 15
GONE_AFTER = timedelta(seconds=4 * EVERY_SECONDS)


class Replica(msgspec.Struct, frozen=True):
    """`problem` says why it does not serve what the record names, or does not answer."""

    format: int
    name: str
    release: Identity
    problem: str
    at: datetime

    @property
    def is_gone(self) -> bool:
        return datetime.now(UTC) - self.at > GONE_AFTER


def announce(home: Home, name: str, release: Identity, problem: str) -> None:
    home.store.write(_path(home, name), msgspec.json.encode(Replica(FORMAT, name, release, problem, datetime.now(UTC))))


def withdraw(home: Home, name: str) -> None:
    home.store.remove(_path(home, name))


def read_replicas(home: Home) -> list[Replica]:
    replicas = []
    for path in home.store.files(home.records / "servers"):
        with suppress(DamagedError):  # a running server writes it again
            replicas.append(read_record(home, path, Replica, FORMAT))
    return list(filter(None, replicas))


def _path(home: Home, name: str) -> Path:
    return home.records / "servers" / f"{name}.json"
