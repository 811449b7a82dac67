"""The record of what is live. Servers read it and the store alone, never the registry.

It is a numbered list of entries, of which the last one holds. An entry is written only if its number is free, so two
changes that started from the same entry cannot both happen, and the list is also the history.
"""

from datetime import datetime
from typing import Literal, TypeAlias

import msgspec
from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.storage.home import Home
from mavex.storage.versioned import read_record

FORMAT = 2
Action: TypeAlias = Literal["promote", "rollback", "refuse", "clean"]


class Identity(Struct, frozen=True):
    """A release's version in the registry, and the digest of its manifest."""

    version: str
    digest: str


class Deployment(Struct, frozen=True):
    """`live` and `previous` hold after the action. `overridden` is what the gates had against it."""

    format: int
    number: int
    action: Action
    live: Identity
    previous: Identity | None
    who: str
    at: datetime
    reason: str
    overridden: tuple[str, ...] = ()
    removed: tuple[Identity, ...] = ()

    def __str__(self) -> str:
        why = "; ".join([*filter(None, [self.reason]), *(f"although {one}" for one in self.overridden)])
        return (
            f"{self.at:%Y-%m-%d %H:%M:%S} UTC  {self.action:<8}  live: {self.live.version}  {self.who}  {why}".rstrip()
        )


def append(home: Home, entry: Deployment) -> bool:
    return home.store.create(home.records / "history" / f"{entry.number:08}.json", msgspec.json.encode(entry))


def history(home: Home, last: int = 0) -> list[Deployment]:
    """Oldest first; all of it, or the `last` entries."""
    paths = home.store.files(home.records / "history")[-last:]
    return [entry for path in paths if (entry := read_record(home, path, Deployment, FORMAT))]


def current(home: Home) -> Deployment | None:
    return next(iter(history(home, 1)), None)


def require_current(home: Home) -> Deployment:
    if record := current(home):
        return record
    raise MavexError(
        f"{home.bucket or home.root} has no champion yet; make one with `mavex run` or `mavex demo`, "
        "or choose one with `mavex models promote`"
    )
