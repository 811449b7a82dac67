"""What passes between the members and the process that runs Triton, through Triton's working folder.

Out come observations: Triton's own custom metrics can crash it when a model that holds one is replaced. In goes which
callers still wait: Triton tells an ensemble that its caller has gone only between steps, not while it is in a queue.
"""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from mavex.observations import Observation

SOCKET = "observations"
# A header, which Triton hands to the members as a parameter, and the folder with a file for each of its live values.
CALL = "mavex-call"
# The request id of the server's own test question, which is not counted.
TRIAL = "mavex-trial"


@contextmanager
def waiting(folder: Path, call: str) -> Iterator[dict[str, str]]:
    """Yields the headers to send. Once the block has ended, members drop a request that has them."""
    mark, headers = folder / CALL / call, {}
    with suppress(OSError):  # a full disk must not fail an answer
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
        headers[CALL] = call
    try:
        yield headers
    finally:
        mark.unlink(missing_ok=True)


def has_gone(parameters: dict[str, object]) -> bool:
    return CALL in parameters and parameters[CALL] not in [mark.name for mark in Path(CALL).iterdir()]


def send_observation(observation: Observation) -> None:
    """Lost if nobody listens: counting must never fail an answer."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender, suppress(OSError):
        sender.settimeout(0.1)
        sender.sendto(msgspec.json.encode(observation), SOCKET)


@contextmanager
def receiving_observations(folder: Path, take: Callable[[Observation], None]) -> Iterator[None]:
    def receive() -> None:
        while content := receiver.recv(2**16):
            take(msgspec.json.decode(content, type=Observation))

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(str(folder / SOCKET))
        (thread := threading.Thread(target=receive, daemon=True)).start()
        try:
            yield
        finally:
            receiver.shutdown(socket.SHUT_RD)
            thread.join()
