"""Keeps runs and clean-ups in one home from working at the same time."""

from contextlib import AbstractContextManager

from filelock import FileLock, Timeout

from mavex.errors import MavexError
from mavex.home import Home


def lock_runs(home: Home) -> AbstractContextManager[object]:
    home.runs.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(home.runs / ".lock").acquire(timeout=1)
    except Timeout:
        raise MavexError(f"another run or a clean-up is using {home.root}; wait for it to end") from None
