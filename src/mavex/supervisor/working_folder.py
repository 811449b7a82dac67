"""Triton's working folder, which is gone after the server, however that ends."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = "mavex-triton-"
SERVER = "server"


@contextmanager
def working_folder(server: Path) -> Iterator[Path]:
    """Triton gets relative paths: its Python backend puts them into a shell command without quoting them."""
    for link in Path(tempfile.gettempdir()).glob(f"{PREFIX}*/{SERVER}"):  # of servers that were killed with all else
        with suppress(OSError), _locked(link.parent, fcntl.LOCK_NB):
            free_shared_memory(link.parent)
            shutil.rmtree(link.parent)
    # systemd too deletes old temporary files unless their folder is locked, and Triton would unload those models.
    with tempfile.TemporaryDirectory(prefix=PREFIX) as folder, _locked(Path(folder)) as descriptor:
        Path(folder, SERVER).symlink_to(server)
        yield Path(f"/proc/self/fd/{descriptor}")  # a socket's path may have only 107 bytes


def region_prefix(folder: Path) -> str:
    return f"{folder.resolve().name}_"


def free_shared_memory(folder: Path) -> None:
    """A member that was killed leaves its region."""
    for left in Path("/dev/shm").glob(f"{region_prefix(folder)}*"):
        left.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path, how: int = 0) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | how)
        yield descriptor
    finally:
        os.close(descriptor)
