"""A server's ports, which are kept for it while Triton loads."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from mavex.api.errors import MavexError


@dataclass(frozen=True)
class Ports:
    """0 takes any free port."""

    grpc: int = 0
    http: int = 0
    metrics: int = 0


@contextmanager
def reserving(ports: Ports, host: str) -> Iterator[Ports]:
    """Linux hands a bound port to nobody who asks for a free one, but a server that names it can still listen on it."""
    with ExitStack() as sockets:
        reserved: list[int] = []
        for name, port in vars(ports).items():
            holder = sockets.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                holder.bind((host, port))
            except OSError:
                raise _taken(name, port, host) from None
            if port in reserved:
                raise _taken(name, port, host)
            reserved.append(holder.getsockname()[1])
        yield Ports(*reserved)


def _taken(name: str, port: int, host: str) -> MavexError:
    return MavexError(f"port {port} on {host} is in use or not allowed; choose another with --{name}-port")
