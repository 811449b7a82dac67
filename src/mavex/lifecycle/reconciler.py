"""The one way in which a release goes live: check it, append to the deployment record, then move the aliases.

The record is the truth, and appending to it is the only step that counts. Before it nothing has changed; after it,
whoever comes next finishes the aliases. A tag on the model says which entry they show, which tells aliases that lag
behind the record from a `champion` that someone has moved as a request.
"""

import getpass
import os
import socket
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from mavex.api.errors import MavexError
from mavex.evaluation.gates.verdict import GATES, Result, standing_verdicts
from mavex.lifecycle.download import RefusedError, check_whole
from mavex.lifecycle.registry import CHALLENGER, CHAMPION, PREVIOUS, Registry
from mavex.release.deployment import FORMAT, Action, Deployment, Identity, append, current, history
from mavex.storage.home import Home

SHOWN = "deployment"
BY_ALIAS = "MLflow alias"


class OvertakenError(MavexError):
    """Another change was recorded first."""


def operator() -> str:
    return os.environ.get("MAVEX_USER") or f"{getpass.getuser()}@{socket.gethostname()}"


class Reconciler:
    """Acts on the history as it stood when it was made, so that a change in between is noticed."""

    def __init__(self, home: Home, registry: Registry) -> None:
        self._home, self._registry = home, registry
        self.history = history(home)

    @property
    def record(self) -> Deployment | None:
        return self.history[-1] if self.history else None

    @property
    def baseline(self) -> Identity | None:
        """What a challenger must match: the live release, unless that only came from the starter set."""
        return self.record.live if self.record and not self._registry.is_starter(self.record.live.version) else None

    def was_live(self, release: Identity) -> bool:
        return any(release in (entry.live, entry.previous) for entry in self.history)

    def finish(self) -> bool:
        """Complete a change that was interrupted. False if there was none."""
        if lagging := bool(self.record and self._registry.tag(SHOWN) != str(self.record.number)):
            self._move_aliases()
        return lagging

    def reconcile(self) -> Deployment | None:
        """Take a moved `champion` as a request, and return the entry that grants or refuses it."""
        if self.finish():
            return None
        aliases, record = self._registry.aliases(), self.record
        if (asked := aliases.get(CHAMPION)) and not (record and record.live.version == asked):
            try:
                return self.promote(asked, BY_ALIAS)
            except RefusedError as error:
                if not record:
                    raise
                return self.note("refuse", BY_ALIAS, str(error))
        if record and not (asked and aliases.get(PREVIOUS) == (record.previous and record.previous.version)):
            self._move_aliases()
        return None

    def promote(self, name: str, who: str, reason: str = "", *, override: bool = False) -> Deployment:
        """A reason settles an inconclusive gate. Overriding one that refused, or never ran, takes `override` too."""
        release, record = self._registry.identify(name), self.record
        if self._was_removed(release):
            raise RefusedError(f"release {release.version} has been cleaned away")
        check_whole(self._home, self._registry, release)
        if record and record.live == release:
            self._move_aliases()
            return record
        if (
            record
            and self.was_live(release)
            and (release == record.previous or int(release.version) < int(record.live.version))
        ):
            # Further rollbacks go further back, not forward again to the release that is being withdrawn.
            before = next((entry.previous for entry in reversed(self.history) if entry.live == release), None)
            gone = before == record.live or self._was_removed(before)
            return self._append("rollback", release, None if gone else before, who, reason)
        objections = self.objections(release)
        if objections and not (reason.strip() and (override or "refuse" not in objections.values())):
            flags = "--override --reason TEXT" if "refuse" in objections.values() else "--reason TEXT"
            raise RefusedError(
                f"release {release.version} stays out: {'; '.join(objections)}. "
                f"To run the gates, give `mavex models promote` --data DIR; to decide against them, {flags}"
            )
        return self._append("promote", release, self.baseline, who, reason, overridden=tuple(objections))

    def rollback(self, name: str | None, who: str, reason: str = "") -> Deployment:
        """To an earlier release that has been live, which needs no new verdicts."""
        release = self._registry.identify(name) if name else self.record and self.record.previous
        if not release:
            raise MavexError("there is no previous release; see `mavex models history`")
        if not self.was_live(release):
            raise MavexError(f"release {release.version} has never been live; use `mavex models promote`")
        return self.promote(release.version, who, reason)

    def objections(self, release: Identity) -> dict[str, Result]:
        """Each gate that has not passed, in words. One without a verdict counts as refusing."""
        baseline = self.baseline
        verdicts, found = standing_verdicts(self._home, release, baseline), dict[str, Result]()
        for gate in GATES:
            if (verdict := verdicts.get(gate)) is None:
                against = f" against release {baseline.version}" if baseline and gate == "quality" else ""
                found[f"the {gate} gate has no verdict{against}"] = "refuse"
            elif verdict.result != "pass":
                causes = [f"{one.name}: {one.detail}" for one in verdict.reasons if one.result == verdict.result]
                says = "refused it" if verdict.result == "refuse" else "is inconclusive"
                found[f"the {gate} gate {says} ({'; '.join(causes)})"] = verdict.result
        return found

    def note(self, action: Action, who: str, reason: str, removed: Sequence[Identity] = ()) -> Deployment:
        """An entry that leaves the live release as it is."""
        record = self.history[-1]
        previous = None if record.previous in removed else record.previous
        return self._append(action, record.live, previous, who, reason, removed=tuple(removed))

    def _was_removed(self, release: Identity | None) -> bool:
        return any(release in entry.removed for entry in self.history)

    def _append(
        self, action: Action, live: Identity, previous: Identity | None, who: str, reason: str, **details: Any
    ) -> Deployment:
        number = self.record.number + 1 if self.record else 1
        entry = Deployment(FORMAT, number, action, live, previous, who, datetime.now(UTC), reason.strip(), **details)
        if not append(self._home, entry):
            raise OvertakenError(
                "another change was recorded first, and this one was not made; see `mavex models history`"
            )
        self.history.append(entry)
        try:
            self._move_aliases()
        except MavexError as error:
            raise MavexError(
                f"release {live.version} is live, but its aliases lag until the next command: {error}"
            ) from None
        return entry

    def _move_aliases(self) -> None:
        """Again if the record has moved on meanwhile, or a slow caller would undo a quicker one's aliases."""
        shown = None
        while (record := current(self._home)) and record != shown:
            self._registry.set_tag(SHOWN, "moving")
            self._registry.set_alias(CHAMPION, record.live.version)
            self._registry.set_alias(PREVIOUS, record.previous.version if record.previous else None)
            if self._registry.aliases().get(CHALLENGER) == record.live.version:
                self._registry.set_alias(CHALLENGER, None)
            self._registry.set_tag(SHOWN, str(record.number))
            shown = record
