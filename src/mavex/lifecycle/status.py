"""Where the registry, the deployment record and the servers disagree."""

from collections.abc import Iterator

from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import CHAMPION, Registry
from mavex.lifecycle.replicas import Replica, read_replicas
from mavex.release.deployment import current
from mavex.storage.home import Home


class Status(Struct, frozen=True):
    """`aliases` is None while the registry cannot be reached."""

    live: str | None
    aliases: dict[str, str] | None
    servers: list[Replica]
    disagreements: list[str]

    def lines(self) -> Iterator[str]:
        aliases = ", ".join(f"{alias} {version}" for alias, version in sorted((self.aliases or {}).items()))
        yield f"Record    {f'release {self.live} is live' if self.live else 'nothing is live'}"
        yield f"Registry  {'unknown' if self.aliases is None else aliases or 'no aliases'}"
        yield from (f"Server    {one.name} serves release {one.release.version}" for one in self.servers)
        if not self.servers:
            yield "Server    none is running"
        yield from (f"! {line}" for line in self.disagreements)


def read_status(home: Home) -> Status:
    record, disagreements, aliases = current(home), [], None
    live = record.live.version if record else None
    try:
        Reconciler(home, registry := Registry(home)).finish()
        aliases = registry.aliases()
    except MavexError as error:
        disagreements.append(str(error))
    if aliases is not None and (asked := aliases.get(CHAMPION)) != live:
        disagreements.append(
            f"the champion alias names {asked or 'nothing'}, and the record {live or 'nothing'}; "
            "`mavex models reconcile` grants or refuses that"
        )
    servers = [replica for replica in read_replicas(home) if not replica.is_gone]
    disagreements += [
        f"{one.name} serves {one.release.version}, and the record names {live}: {one.problem or 'it has yet to notice'}"
        for one in servers
        if one.release != (record and record.live)
    ]
    disagreements += [f"{one.name}: {one.problem}" for one in servers if one.problem and one.release.version == live]
    return Status(live, aliases, servers, disagreements)
