"""What passes between the members and the process that runs Triton, through Triton's working folder.

Out come observations: Triton's own custom metrics can crash it when a model that holds one is replaced. In goes which
callers still wait: Triton tells an ensemble that its caller has gone only between steps, not while it is in a queue.
"""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from mavex.evaluation.observations import Observation

# Each member has a copy of its release in a folder of this name.
RELEASE = "release"
# The member with no stage. It gives what only the release itself has, as releases share other members: its version,
# and its pictures.
PRESENT = "present"
SOCKET = "observations"
# A header with a request's time of arrival, which Triton hands to the members as a parameter. The folder of this name
# has a file for each such time whose caller still waits.
CALL = "mavex-call"
# The request id of the server's own test question, which is not counted.
TRIAL = "mavex-trial"


@contextmanager
def waiting(folder: Path) -> Iterator[dict[str, str]]:
    """Yields the headers to send. Once the block has ended, members drop a request that has them."""
    mark, headers = folder / CALL / str(time.monotonic_ns()), {}
    with suppress(OSError):  # a full disk must not fail an answer
        mark.parent.mkdir(exist_ok=True)
        mark.touch()
        headers[CALL] = mark.name
    try:
        yield headers
    finally:
        mark.unlink(missing_ok=True)


def seconds_waited(parameters: dict[str, str]) -> float | None:
    """None if the caller has gone."""
    if CALL not in parameters:
        return 0
    if parameters[CALL] not in [mark.name for mark in Path(CALL).glob("*")]:
        return None
    return (time.monotonic_ns() - int(parameters[CALL])) / 1e9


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
