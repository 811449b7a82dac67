"""One start of `tritonserver`, with the processes of its members."""

import secrets
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from mavex.api.address import HOST
from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.child_process import child_process
from mavex.core.workers import SINGLE_THREADED_BLAS
from mavex.storage.home import Home
from mavex.supervisor.channel import CALL
from mavex.supervisor.front.thread import GRPC_SOCKET, HTTP_SOCKET
from mavex.supervisor.model_repository import MODELS
from mavex.supervisor.probe import Probe, cause_in
from mavex.supervisor.runtime import Runtime
from mavex.supervisor.working_folder import SERVER, free_shared_memory, region_prefix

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


class Triton:
    def __init__(self, home: Home, runtime: Runtime, folder: Path, metrics_port: int, log: Path) -> None:
        environment = runtime.environment | SINGLE_THREADED_BLAS | home.environment | {progress.CHANNEL: ""}
        for socket in (GRPC_SOCKET, HTTP_SOCKET):
            (folder / socket).unlink(missing_ok=True)
        self._log, self._stack = log, ExitStack()
        self._stack.callback(free_shared_memory, folder)
        self._stack.callback(self._kill)  # what would outlive a supervising process that was killed
        command = _command(folder, metrics_port)
        self.process = self._stack.enter_context(
            child_process(command, environment | FLAT_MEMORY, log, folder.resolve(), temporary=True)
        )
        self.probe = self._stack.enter_context(closing(Probe(f"unix:{folder / GRPC_SOCKET}")))
        self._watched = [psutil.Process(self.process.pid)]
        self._known = set(self._watched)

    def watch(self, members: Iterable[str]) -> None:
        """From now on it is whole only while these members run."""
        parent, marks = self._watched[0], [f"{MODELS}/{name}/" for name in members]
        try:
            servers = parent.children()
            commands = {
                stub: " ".join(stub.cmdline()) for server in servers for stub in server.children(recursive=True)
            }
        except psutil.Error:
            commands, servers = {}, []
        self._known.update(servers, commands)
        stubs = [stub for stub, command in commands.items() if any(mark in command for mark in marks)]
        if not all(any(mark in commands[stub] for stub in stubs) for mark in marks):
            raise MavexError(f"one of Triton's processes has died; its log is {self._log}")
        self._watched = [parent, *servers, *stubs]

    def is_whole(self) -> bool:
        """Triton itself notices a dead member only when it has a request for it, and goes on reporting health."""
        try:
            return all(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in self._watched)
        except psutil.Error:
            return False

    def wait_for(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            with suppress(psutil.Error):
                self._known.update(self._watched[0].children(recursive=True))
            if not self.is_whole() or time.monotonic() > deadline:
                cause = cause_in(self._log.read_text(errors="replace"))
                raise MavexError(f"Triton did not start{f' ({cause})' if cause else ''}; its log is {self._log}")
            time.sleep(0.1)

    def close(self, *, at_once: bool = False) -> None:
        """Triton would wait for a member that has died."""
        if at_once or not self.is_whole():
            self._kill()
        self._stack.close()

    def _kill(self) -> None:
        for process in self._known:
            with suppress(psutil.Error):
                process.kill()


def _command(folder: Path, metrics_port: int) -> list[str]:
    secret = secrets.token_hex()
    return [
        f"{SERVER}/bin/tritonserver",
        f"--backend-directory={SERVER}/backends",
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
        f"--backend-config=python,shm-region-prefix-name={region_prefix(folder)}",
        *(f"--{name}-header-forward-pattern=^{CALL}$" for name in ("grpc", "http")),
        *"--grpc-address=unix:{} --grpc-port={}".format(*GRPC_SOCKET.split(":")).split(),
        f"--http-address=unix:{HTTP_SOCKET}",
        f"--metrics-address={HOST}",
        f"--metrics-port={metrics_port}",
    ]
