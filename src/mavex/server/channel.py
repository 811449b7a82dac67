"""Carries observations from the validating member to the process that runs Triton.

Triton's own custom metrics can crash it when a model that holds one is replaced.
"""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from mavex.observations import Observation

# In Triton's working folder.
SOCKET = "observations"
# The request id of the server's own test question, which is not counted.
TRIAL = "mavex-trial"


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
        # A socket's path may have only 107 bytes, and the temporary folder's can be longer.
        descriptor = os.open(folder, os.O_PATH)
        receiver.bind(f"/proc/self/fd/{descriptor}/{SOCKET}")
        os.close(descriptor)
        (thread := threading.Thread(target=receive, daemon=True)).start()
        try:
            yield
        finally:
            receiver.shutdown(socket.SHUT_RD)
            thread.join()
