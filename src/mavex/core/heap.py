"""Keeps a long-running process's memory flat."""

import ctypes
import itertools

# Handing memory back costs some milliseconds, and as many to touch it again.
TRIM_EVERY = 10
_requests = itertools.count(1)


def trim_now_and_then() -> None:
    """Call this for each request. Buffers of ever new sizes leave holes in glibc's heap, which it keeps resident."""
    if next(_requests) % TRIM_EVERY == 0:
        ctypes.CDLL(None).malloc_trim(0)
