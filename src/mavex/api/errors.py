"""Failures whose message tells the user what went wrong and what to do."""

DISK_FULL = "the disk is full; free some space, or put MAVEX_HOME on a larger disk, then run again to resume"
OVERLOADED = "Exceeds maximum queue size"  # Triton's words, by which clients know overload
ENDPOINT = "'s endpoint "
RESTARTING = "the server is restarting"
FAULT = "it could not answer this request; its log says why"
# Libraries raise errors of their own for it, in the words of the system or of SQLite.
_FULL = ("No space left on device", "Disk quota exceeded", "database or disk is full")


class MavexError(Exception):
    """An expected failure. Commands print it without a traceback."""


class InvalidInputError(MavexError):
    """A photo, question or candidate list was refused."""


class UnavailableError(MavexError):
    """The server gave no answer. The same request may succeed later."""


class OverloadedError(UnavailableError):
    """The server's queue is full."""


class RestartingError(UnavailableError):
    """One of the server's processes has died, and it is starting them again."""


class EndpointError(UnavailableError):
    """The model that the release asks over HTTP gave no answer."""


class TimedOutError(UnavailableError):
    """The server did not answer in time."""


def explain(error: Exception) -> str | None:
    """What to tell the user, or None for a bug, which deserves its traceback."""
    if isinstance(error, MavexError):
        return str(error)
    if any(words in str(error) for words in _FULL):
        return DISK_FULL
    if isinstance(error, ModuleNotFoundError):
        return f"this needs {error.name}, which is not installed; install mavex, or its client with [commands]"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return None
