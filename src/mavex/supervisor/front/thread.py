"""Runs the front's two ports on a thread of their own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from anyio.from_thread import BlockingPortal, start_blocking_portal

from mavex.supervisor.exposure import Exposure
from mavex.supervisor.front.admission import Admission
from mavex.supervisor.front.grpc_port import grpc_port
from mavex.supervisor.front.http_port import http_port

# Triton's sockets in its working folder. It adds a colon and a port's number to the address that it is given.
GRPC_SOCKET, HTTP_SOCKET = "grpc:1", "http"


@dataclass(frozen=True)
class Front:
    admission: Admission
    portal: BlockingPortal

    def drain(self) -> None:
        self.portal.call(self.admission.drain)


@contextmanager
def running_front(folder: Path, exposure: Exposure, grpc: int, http: int, is_up: Callable[[], bool]) -> Iterator[Front]:
    admission, triton = Admission(folder, is_up), f"unix:{folder / GRPC_SOCKET}"
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(grpc_port(admission, (exposure.host, grpc), exposure.tls(), triton)),
        portal.wrap_async_context_manager(http_port(admission, http, folder / HTTP_SOCKET)),
    ):
        yield Front(admission, portal)
