"""Runs Triton on a release, and moves it to another while it answers."""

import fcntl
import os
import secrets
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from mavex.api.address import HOST
from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.child_process import child_process
from mavex.core.workers import SINGLE_THREADED_BLAS
from mavex.models.engine import choose_engine
from mavex.release.copies import release_folder, shared_folders
from mavex.release.deployment import Identity
from mavex.release.manifest import read_release
from mavex.storage.home import Home
from mavex.supervisor.channel import CALL
from mavex.supervisor.exposure import Exposure
from mavex.supervisor.front.thread import GRPC_SOCKET, HTTP_SOCKET, Front, running_front
from mavex.supervisor.model_repository import ENSEMBLES, MODELS, ModelRepository
from mavex.supervisor.ports import Ports, reserving
from mavex.supervisor.probe import Probe, cause_in
from mavex.supervisor.runtime import Runtime, fetch_runtime
from mavex.training.prepare import prepare_networks

START_SECONDS = 300
STARTING = "Starting Triton"
LOOPBACK = Exposure()
# With these a caller could make Triton write files, or read shared memory.
CLOSED = "shared-memory,trace,logging"
FLAT_MEMORY = {
    "MALLOC_ARENA_MAX": "2",  # or each of Triton's threads keeps the largest message that it has seen
    # Or glibc moves ever larger blocks into its heap, where the decoders' growing caches leave holes.
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
    # oneDNN would keep a thousand kernels that OpenVINO's own cache has dropped.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "0",
}


class Server:
    def __init__(self, home: Home, folder: Path, exposure: Exposure, ports: Ports) -> None:
        self.folder, self.ports, self.url = folder, ports, f"{exposure.host}:{ports.grpc}"
        self.log = home.logs / f"triton-{time.strftime('%Y%m%d-%H%M%S')}-{ports.grpc}.log"
        self.process: subprocess.Popen[bytes]
        self.front: Front
        self._home, self._repository, self.probe = home, ModelRepository(folder), Probe(f"unix:{folder / GRPC_SOCKET}")
        self._members: dict[str, str] = {}

    def stage(self, release: Identity) -> None:
        """The first release, before Triton starts: it opens its ports only once all is loaded."""
        self._members = self._add_members(release)
        self._repository.point(self._members)

    def await_answer(self) -> None:
        progress.report(STARTING, 0, 1)
        self._await((self.folder / HTTP_SOCKET).exists)
        self.probe.ask("mavex")
        progress.report(STARTING, 1, 1)

    def switch(self, release: Identity) -> None:
        """Callers get the release once it has answered a question. If it cannot, they keep the one that they have."""
        try:
            members = self._add_members(release)
            trial = self._repository.add_trial(members)
            for name in (*members.values(), trial):
                self._await(partial(self.probe.is_ready, name))
            self.probe.ask(trial)
            self._repository.point(members)
            self._members = members
            self._await(lambda: all(self.probe.members_of(name) <= {*members.values()} for name in ENSEMBLES))
        finally:
            self._repository.keep_only(self._members)

    def _add_members(self, release: Identity) -> dict[str, str]:
        folder = release_folder(self._home, release)
        recipe = read_release(folder).recipe
        for shared in shared_folders(self._home, recipe).values():
            self._home.store.pull(shared)
        prepare_networks(self._home, recipe, choose_engine(self._home, recipe.config.inference))
        return self._repository.add_members(folder, release.version)

    def _await(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                cause = cause_in(self.log.read_text(errors="replace"))
                raise MavexError(f"Triton did not start{f' ({cause})' if cause else ''}; its log is {self.log}")
            time.sleep(0.1)


@contextmanager
def running_server(home: Home, release: Identity, ports: Ports, exposure: Exposure = LOOPBACK) -> Iterator[Server]:
    """A server that has answered a real question. The release must be in the home."""
    with (
        reserving(ports, exposure.host) as reserved,
        _running_triton(home, release, reserved, exposure) as server,
        running_front(server.folder, exposure, reserved.grpc, reserved.http) as server.front,
    ):
        yield server


@contextmanager
def _running_triton(home: Home, release: Identity, ports: Ports, exposure: Exposure) -> Iterator[Server]:
    runtime = fetch_runtime(home)
    region, secret = f"mavex_{uuid.uuid4().hex}_", secrets.token_hex()
    command = [
        "server/bin/tritonserver",
        "--backend-directory=server/backends",
        f"--model-repository={MODELS}",
        # In this mode Triton refuses every call to load or unload. The explicit mode could only be locked with a
        # secret on its command line, which any user of the machine can read.
        "--model-control-mode=poll",
        "--repository-poll-secs=1",
        "--disable-auto-complete-config",
        "--strict-readiness=false",  # or it would be unready whenever the next release is loading
        f"--grpc-restricted-protocol={CLOSED}:admin={secret}",
        f"--http-restricted-api={CLOSED}:admin={secret}",
        "--exit-timeout-secs=10",
        "--grpc-infer-allocation-pool-size=0",  # or each request object in the pool keeps its largest message
        f"--backend-config=python,shm-region-prefix-name={region}",
        *(f"--{name}-header-forward-pattern=^{CALL}$" for name in ("grpc", "http")),
        *"--grpc-address=unix:{} --grpc-port={}".format(*GRPC_SOCKET.split(":")).split(),
        f"--http-address=unix:{HTTP_SOCKET}",
        f"--metrics-address={HOST}",
        f"--metrics-port={ports.metrics}",
    ]
    environment = runtime.environment | SINGLE_THREADED_BLAS | home.environment | {progress.CHANNEL: ""}
    environment |= FLAT_MEMORY
    try:
        with _working_folder(runtime) as folder:
            server = Server(home, folder, exposure, ports)
            server.stage(release)
            with (
                child_process(command, environment, server.log, folder.resolve()) as server.process,
                closing(server.probe),
            ):
                server.await_answer()
                yield server
    finally:
        for left in Path("/dev/shm").glob(f"{region}*"):  # by a member that crashed
            left.unlink(missing_ok=True)


@contextmanager
def _working_folder(runtime: Runtime) -> Iterator[Path]:
    """Triton gets relative paths: its Python backend puts them into a shell command without quoting them."""
    with tempfile.TemporaryDirectory(prefix="mavex-triton-") as folder:
        Path(folder, "server").symlink_to(runtime.server)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            # systemd deletes old temporary files unless their folder is locked, and Triton would unload those models.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield Path(f"/proc/self/fd/{descriptor}")  # a socket's path may have only 107 bytes
        finally:
            os.close(descriptor)
