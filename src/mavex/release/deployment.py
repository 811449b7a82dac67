"""The record of what is live. Servers read it and the store alone, never the registry.

It is a numbered list of entries, of which the last one holds. An entry is written only if its number is free, so two
changes that started from the same entry cannot both happen, and the list is also the history.
"""

import logging
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.storage.home import Home
from mavex.storage.versioned import DamagedError, read_record

FORMAT = 2
type Action = Literal["promote", "rollback", "refuse", "clean"]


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


def history(home: Home) -> list[Deployment]:
    """Oldest first."""
    return list(_entries(home))[::-1]


def current(home: Home) -> Deployment | None:
    return next(_entries(home), None)


def _entries(home: Home) -> Iterator[Deployment]:
    """Newest first. A file counts only under its own number. Only the newest must be whole, as it says what is live."""
    paths = [path for path in home.store.files(home.records / "history") if re.fullmatch(r"\d{8}\.json", path.name)]
    newest = True
    for path in reversed(paths):
        try:
            entry = read_record(home, path, Deployment, FORMAT)
        except DamagedError as error:
            if newest:
                raise
            logging.getLogger(__name__).warning("%s", error)
            continue
        if entry and entry.number == int(path.stem):
            newest = False
            yield entry


def require_current(home: Home) -> Deployment:
    if record := current(home):
        return record
    raise MavexError(
        f"{home.bucket or home.root} has no champion yet; make one with `mavex run` or `mavex demo`, "
        "or choose one with `mavex models promote`"
    )
