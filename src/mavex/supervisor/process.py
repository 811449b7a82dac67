"""Runs Triton on a release, moves it to another while it answers, and restarts it when one of its processes dies."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from mavex.core import progress
from mavex.models.engine import choose_engine
from mavex.release.copies import pull_shared, release_folder
from mavex.release.deployment import Identity
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.front.thread import HTTP_SOCKET, Front, running_front
from mavex.supervisor.model_repository import ENSEMBLES, ModelRepository
from mavex.supervisor.ports import Ports, reserving
from mavex.supervisor.runtime import Runtime, fetch_runtime
from mavex.supervisor.triton import Triton
from mavex.supervisor.working_folder import working_folder
from mavex.training.prepare import prepare_networks

START_SECONDS, RESTART_SECONDS = 300, 55
MAX_CALLERS = 8
STARTING = "Starting Triton"
LOOPBACK = Exposure()


class Server:
    """`release` is the one that callers get. One that is `on_trial` asks no question of its own, and ends at once."""

    def __init__(
        self, home: Home, release: Identity, runtime: Runtime, folder: Path, host: str, ports: Ports, *, on_trial: bool
    ) -> None:
        self._on_trial = on_trial
        self.release, self.folder, self.ports, self.url = release, folder, ports, f"{host}:{ports.grpc}"
        self.log = home.logs / f"triton-{time.strftime('%Y%m%d-%H%M%S')}-{ports.grpc}.log"
        self.front: Front
        self._home, self._repository, self._turn = home, ModelRepository(folder), threading.Lock()
        self._launch = partial(Triton, home, runtime, folder, ports.metrics, self.log)
        self._members = self._repository.add_members(*self._prepare(release))
        self._repository.point(self._members)
        progress.report(STARTING, 0, 1)
        self._start(START_SECONDS)
        progress.report(STARTING, 1, 1)

    def is_up(self) -> bool:
        return self._answers and self.triton.is_whole()

    def restart(self) -> None:
        self._answers = False
        self.triton.close(at_once=True)  # which also ends a switch that is waiting for it
        with self._turn:
            self._prepare(self.release)  # a damaged file may be what killed it
            self._start(RESTART_SECONDS)

    def switch(self, release: Identity) -> None:
        """Callers get the release once it has answered a question. If it cannot, they keep the one that they have."""
        prepared = self._prepare(release)
        with self._turn:
            triton, probe = self.triton, self.triton.probe
            try:
                members = self._repository.add_members(*prepared)
                trial = self._repository.add_trial(members)
                for name in (*members.values(), trial):
                    triton.wait_for(partial(probe.is_ready, name), START_SECONDS)
                probe.ask(trial)
                triton.watch(members.values())
                self._repository.point(members)
                self._members, self.release = members, release
                triton.wait_for(
                    lambda: all(probe.members_of(name) <= {*members.values()} for name in ENSEMBLES), START_SECONDS
                )
            finally:
                self._repository.keep_only(self._members)

    def close(self) -> None:
        self._answers = False
        self.triton.close(at_once=self._on_trial)

    def _start(self, seconds: float) -> None:
        """Triton opens its ports only once all is loaded."""
        self.triton = self._launch()
        try:
            self.triton.wait_for((self.folder / HTTP_SOCKET).exists, seconds)
            if not self._on_trial:
                self.triton.probe.ask("mavex")
            self.triton.watch(self._members.values())
        except BaseException:
            self.triton.close(at_once=True)
            raise
        self._answers = True

    def _prepare(self, release: Identity) -> tuple[Path, str, int]:
        """Returns its folder, its version, and how many requests it takes at once."""
        recipe = read_release(folder := release_folder(self._home, release)).recipe
        pull_shared(self._home, recipe)
        prepare_networks(self._home, recipe, engine := choose_engine(self._home, recipe.config.inference))
        # A GPU leaves the cores free for other requests' photos. On a CPU, one request keeps them all busy.
        cores = len(os.sched_getaffinity(0)) if engine.device == "cuda" else 1
        return folder, release.version, recipe.config.inference.callers or min(max(cores // 2, 1), MAX_CALLERS)


@contextmanager
def running_server(
    home: Home, release: Identity, ports: Ports, exposure: Exposure = LOOPBACK, *, on_trial: bool = False
) -> Iterator[Server]:
    """A server that has answered a real question, unless it is `on_trial`. The release must be in the home."""
    runtime = fetch_runtime(home)
    with (
        reserving(ports, exposure.host) as reserved,
        working_folder(runtime.server) as folder,
        closing(Server(home, release, runtime, folder, exposure.host, reserved, on_trial=on_trial)) as server,
        running_front(folder, exposure, reserved.grpc, reserved.http, server.is_up) as server.front,
    ):
        yield server
