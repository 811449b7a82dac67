"""A server that follows the deployment record. Whatever else is down, it goes on serving what it has."""

import logging
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from mavex.api.answers import Doubt
from mavex.api.errors import MavexError
from mavex.evaluation.observations import Observation
from mavex.lifecycle import replicas
from mavex.lifecycle.request_log import RequestLog
from mavex.release.copies import pull_release, release_folder
from mavex.release.deployment import Identity, require_current
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.channel import receiving_observations
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.metrics import Metrics, exposing
from mavex.supervisor.ports import Ports, reserving
from mavex.supervisor.process import Server, running_server

logger = logging.getLogger(__name__)
POLL_SECONDS = 2
# Loading takes the cores from callers, so a release that failed to load is not tried again at once.
RETRY_SECONDS = 120


class Follower:
    def __init__(self, home: Home, server: Server, release: Identity, ports: Ports, log: RequestLog | None) -> None:
        self.server, self.ports, self.metrics = server, ports, Metrics()
        self._home, self._log, self._name = home, log, f"{socket.gethostname()}-{ports.grpc}"
        self._problem, self._changed = "", threading.Event()
        self._failed_at: dict[Identity, float] = {}
        self.metrics.registry.register(server.front.admission.refusals)
        self._serve(release)

    def follow(self) -> None:
        """Returns if Triton stops."""
        while True:
            try:
                self._catch_up()
            except (MavexError, OSError) as error:
                self._note(str(error))
            with suppress(subprocess.TimeoutExpired):
                self.server.process.wait(POLL_SECONDS)
                return

    def take(self, observation: Observation, doubt: Doubt | None) -> None:
        self.metrics.count(observation, doubt)
        if self._log:
            self._log.add(observation)

    @contextmanager
    def announcing(self) -> Iterator[None]:
        """On a thread, since loading a release can take minutes."""
        stopped = threading.Event()

        def announce() -> None:
            while not stopped.is_set():
                self._changed.clear()
                with suppress(MavexError, OSError):  # `follow` reports the outage
                    replicas.announce(self._home, self._name, self.release, self._problem)
                    self._flush()
                self._changed.wait(replicas.EVERY_SECONDS)

        (thread := threading.Thread(target=announce, daemon=True)).start()
        try:
            yield
        finally:
            stopped.set()
            self._changed.set()
            thread.join(replicas.EVERY_SECONDS)
            with suppress(MavexError, OSError):
                self._flush()
                replicas.withdraw(self._home, self._name)

    def _catch_up(self) -> None:
        wanted = require_current(self._home).live
        if wanted != self.release:
            if time.monotonic() < self._failed_at.get(wanted, -RETRY_SECONDS) + RETRY_SECONDS:
                return
            pull_release(self._home, wanted)
            self._note(f"loading release {wanted.version}")
            try:
                self.server.switch(wanted)
            except Exception as error:  # no fault of the next release may stop this one
                self._failed_at = {wanted: time.monotonic()}
                raise MavexError(f"release {wanted.version} did not load: {error}") from None
            self._serve(wanted)
            logger.info("serving release %s", wanted.version)
        self._note("")

    def _serve(self, release: Identity) -> None:
        self.release = release
        recipe = read_release(release_folder(self._home, release)).recipe
        self.metrics.serve(release.version, recipe.sources)

    def _note(self, problem: str) -> None:
        self.metrics.behind.set(bool(problem))
        if problem != self._problem:
            self._problem = problem
            self._changed.set()
            if problem:
                logger.warning("still serving release %s: %s", self.release.version, problem)

    def _flush(self) -> None:
        if self._log:
            self._log.flush()


@contextmanager
def following(home: Home, ports: Ports, exposure: Exposure, *, log_requests: bool) -> Iterator[Follower]:
    """Starts on the live release or, if that cannot load, on the previous one, which running replicas still serve."""
    record = require_current(home)
    with ExitStack() as stack:
        ports = stack.enter_context(reserving(ports, exposure.host))

        def start(release: Identity) -> Follower:
            pull_release(home, release)
            # Triton's own metrics go to a free port, and are passed on.
            server = stack.enter_context(running_server(home, release, replace(ports, metrics=0), exposure))
            return Follower(home, server, release, ports, RequestLog(home) if log_requests else None)

        try:
            follower = start(record.live)
        except MavexError as error:
            if not record.previous:
                raise
            logger.warning("trying release %s instead: %s", record.previous.version, error)
            follower = start(record.previous)
        stack.enter_context(follower.announcing())
        stack.enter_context(receiving_observations(follower.server.folder, follower.take))
        stack.enter_context(exposing(follower.metrics, (exposure.host, ports.metrics), follower.server.ports.metrics))
        stack.callback(follower.server.front.drain)
        yield follower
