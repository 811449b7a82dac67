"""A server that follows the deployment record. Whatever else is down, it goes on serving what it has."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import NoReturn

from mavex.api.errors import MavexError
from mavex.evaluation.observations import Observation
from mavex.lifecycle import replicas
from mavex.lifecycle.request_log import RequestLog
from mavex.release.copies import pull_release, release_folder
from mavex.release.deployment import Identity, history, require_current
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.storage.store import Store
from mavex.supervisor.channel import receiving_observations
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.metrics import Metrics, exposing
from mavex.supervisor.ports import Ports, reserving
from mavex.supervisor.process import Server, running_server

logger = logging.getLogger(__name__)
WATCH_SECONDS, POLL_SECONDS = 0.2, 2
# Loading takes the cores from callers, so a release that failed to load is not tried again at once.
RETRY_SECONDS = 120
# How many other releases a server tries if the live one cannot start.
FALLBACKS = 2
DIED = "one of its processes died, and it is restarting"


class Follower:
    def __init__(self, home: Home, server: Server, ports: Ports, log: RequestLog | None) -> None:
        self.server, self.ports, self.metrics = server, ports, Metrics()
        self._home, self._log, self._name = home, log, f"{socket.gethostname()}-{ports.grpc}"
        self._problem, self._changed, self._stopped = "", threading.Event(), threading.Event()
        self._failed_at: dict[Identity, float] = {}
        self.metrics.registry.register(server.front.admission.refusals)
        self._show_release()

    def watch(self) -> NoReturn:
        """Starts Triton again whenever one of its processes dies. Raises if that fails."""
        while True:
            time.sleep(WATCH_SECONDS)
            if not self.server.is_up():
                logger.warning("%s; Triton's log is %s", DIED, self.server.log)
                self.metrics.restarts.inc()
                self._changed.set()
                self.server.restart()
                self._failed_at = {}  # the death may be why
                self._changed.set()
                logger.info("serving release %s again", self.server.release.version)

    def take(self, observation: Observation) -> None:
        self.metrics.count(observation)
        if self._log:
            self._log.add(observation)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Follows and announces on threads of their own, since loading a release can take minutes."""
        threads = [threading.Thread(target=work, daemon=True) for work in (self._follow, self._announce)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            self._changed.set()
            threads[1].join(replicas.EVERY_SECONDS)
            with suppress(MavexError, OSError):
                self._flush()
                replicas.withdraw(self._home, self._name)

    def _follow(self) -> None:
        while not self._stopped.is_set():
            try:
                self._catch_up()
            except Exception as error:  # nothing in the store, and no fault of the next release, may stop this one
                self._note(str(error) or repr(error))
            self._stopped.wait(POLL_SECONDS)

    def _announce(self) -> None:
        while not self._stopped.is_set():
            self._changed.clear()
            with suppress(MavexError, OSError):  # `_follow` reports the outage
                problem = self._problem if self.server.is_up() else DIED
                replicas.announce(self._home, self._name, self.server.release, problem)
                self._flush()
                self._forget_removed()
            self._changed.wait(replicas.EVERY_SECONDS)

    def _catch_up(self) -> None:
        record = require_current(self._home)
        if (wanted := record.live) != self.server.release:
            if (
                time.monotonic() < self._failed_at.get(wanted, -RETRY_SECONDS) + RETRY_SECONDS
                or not self.server.is_up()
            ):
                return
            pull_release(self._home, wanted)
            self._note(f"loading release {wanted.version}")
            try:
                self.server.switch(wanted)
            except Exception as error:
                self._failed_at = {wanted: time.monotonic()}
                raise MavexError(f"release {wanted.version} did not load: {error}") from None
            finally:
                self._show_release()
            logger.info("serving release %s", wanted.version)
        self._note("")

    def _forget_removed(self) -> None:
        """The home's copies of indexes that were cleaned away or purged."""
        for folder in Store().folders(self._home.knowledge):
            if not self._home.store.holds(folder):
                self._home.store.forget(folder)

    def _show_release(self) -> None:
        release = self.server.release
        self.metrics.serve(release.version, read_release(release_folder(self._home, release)).recipe.sources)

    def _note(self, problem: str) -> None:
        self.metrics.behind.set(bool(problem))
        if problem != self._problem and not self._stopped.is_set():
            self._problem = problem
            self._changed.set()
            if problem:
                logger.warning("still serving release %s: %s", self.server.release.version, problem)

    def _flush(self) -> None:
        if self._log:
            self._log.flush()


@contextmanager
def following(home: Home, ports: Ports, exposure: Exposure, *, log_requests: bool) -> Iterator[Follower]:
    with ExitStack() as stack:
        ports = stack.enter_context(reserving(ports, exposure.host))

        def start(release: Identity) -> Server:
            pull_release(home, release)
            # Triton's own metrics go to a free port, and are passed on.
            return stack.enter_context(running_server(home, release, replace(ports, metrics=0), exposure))

        server = _first_that_starts(home, start)
        follower = Follower(home, server, ports, RequestLog(home) if log_requests else None)
        stack.enter_context(follower.running())
        stack.enter_context(receiving_observations(server.folder, follower.take))
        stack.enter_context(
            exposing(follower.metrics, (exposure.host, ports.metrics), server.ports.metrics, server.is_up)
        )
        stack.callback(server.front.drain)
        yield follower


def _first_that_starts(home: Home, start: Callable[[Identity], Server]) -> Server:
    """The live release; or else the previous one, and then the latest that were live."""
    record, entries = require_current(home), history(home)
    removed = {release for entry in entries for release in entry.removed}
    known = dict.fromkeys([record.live, record.previous, *(entry.live for entry in reversed(entries))])
    faults: list[str] = []
    for release in [one for one in known if one and one not in removed][: 1 + FALLBACKS]:
        if faults:
            logger.warning("%s; trying release %s instead", faults[-1], release.version)
        try:
            return start(release)
        except MavexError as error:
            faults.append(f"release {release.version} cannot start: {error}")
    raise MavexError(faults[0])
