"""Keeps two commands from working on one home, folder or file at the same time."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from mavex.api.errors import MavexError
from mavex.storage.home import Home


def lock_runs(home: Home) -> AbstractContextManager[object]:
    home.runs.mkdir(parents=True, exist_ok=True)
    return lock_or_refuse(home.runs / ".lock", f"another run or a clean-up is using {home.root}; wait for it to end")


def lock_or_refuse(path: Path, refusal: str) -> AbstractContextManager[object]:
    try:
        return FileLock(path).acquire(timeout=1)
    except Timeout:
        raise MavexError(refusal) from None
