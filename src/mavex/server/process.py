"""Runs Triton on a deployed release, on loopback."""

import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from mavex import progress
from mavex.client import Client
from mavex.data.starter import starter_photo
from mavex.errors import MavexError
from mavex.home import Home
from mavex.inference.engine import choose_engine
from mavex.release import read_release
from mavex.server.address import HOST
from mavex.server.deployment import MODELS, RELEASE, deployment_folder
from mavex.server.runtime import fetch_runtime
from mavex.steps.prepare import prepare_networks
from mavex.tether import tethered
from mavex.workers import SINGLE_THREADED_BLAS

START_SECONDS = 300
STARTING = "Starting Triton"


@dataclass(frozen=True)
class Ports:
    """0 takes any free port."""

    grpc: int = 0
    http: int = 0
    metrics: int = 0


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    ports: Ports
    log: Path

    @property
    def url(self) -> str:
        return f"{HOST}:{self.ports.grpc}"


@contextmanager
def running_server(home: Home, version: str, ports: Ports) -> Iterator[Server]:
    """A server that has answered a real question. Triton's own readiness does not prove that it can."""
    ports, folder = _claim(ports), deployment_folder(home, version)
    recipe, runtime = read_release(folder / RELEASE).recipe, fetch_runtime(home)
    prepare_networks(home, recipe, choose_engine(home, recipe.config.inference))
    region = f"mavex_{uuid.uuid4().hex}_"
    command = [
        "server/bin/tritonserver",
        "--backend-directory=server/backends",
        f"--model-repository=deployment/{MODELS}",
        "--model-control-mode=none",
        "--exit-timeout-secs=10",
        f"--backend-config=python,shm-region-prefix-name={region}",
        *(f"--{name}-address={HOST}" for name in ("grpc", "http", "metrics")),
        *(f"--{name}-port={port}" for name, port in vars(ports).items()),
    ]
    environment = runtime.environment | SINGLE_THREADED_BLAS | {"MAVEX_HOME": str(home.root), progress.CHANNEL: ""}
    log = home.logs / f"triton-{time.strftime('%Y%m%d-%H%M%S')}-{ports.grpc}.log"
    try:
        with (
            _short_names(server=runtime.server, deployment=folder) as links,
            tethered(command, environment, log, links) as process,
        ):
            server = Server(process, ports, log)
            _await_answer(server)
            yield server
    finally:
        for left in Path("/dev/shm").glob(f"{region}*"):  # by a member that crashed
            left.unlink(missing_ok=True)


@contextmanager
def _short_names(**targets: Path) -> Iterator[Path]:
    """A folder of links to run Triton in. Its Python backend puts paths into a shell command without quoting them."""
    with tempfile.TemporaryDirectory(prefix="mavex-triton-") as folder:
        for name, target in targets.items():
            Path(folder, name).symlink_to(target)
        yield Path(folder)


def _claim(ports: Ports) -> Ports:
    with ExitStack() as sockets:
        claimed = []
        for name, port in vars(ports).items():
            try:
                claimed.append(sockets.enter_context(socket.create_server((HOST, port))).getsockname()[1])
            except OSError:
                raise MavexError(f"port {port} is in use or not allowed; choose another with --{name}-port") from None
        return Ports(*claimed)


def _await_answer(server: Server) -> None:
    progress.report(STARTING, 0, 1)
    deadline = time.monotonic() + START_SECONDS
    while not _is_listening(server.ports.grpc):
        if server.process.poll() is not None or time.monotonic() > deadline:
            raise MavexError(f"Triton did not start{_cause(server.log)}; its log is {server.log}")
        time.sleep(0.1)
    with Client(server.url) as client:
        client.ask(starter_photo("coffee.png"), "What is in this cup?")
    progress.report(STARTING, 1, 1)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _cause(log: Path) -> str:
    found = log.read_text(errors="replace").partition("MavexError: ")[2]
    return f" ({found.splitlines()[0].strip(' |')})" if found else ""
