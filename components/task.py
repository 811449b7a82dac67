"""How every component unpacks, packs and fails."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from mavex.errors import MavexError
from mavex.home import Home

T = TypeVar("T")


@contextmanager
def task() -> Iterator[Home]:
    """Passes an expected failure on to the command that started the run."""
    try:
        yield Home.from_environment()
    except (MavexError, OSError) as error:
        if path := os.environ.get("MAVEX_FAILURE"):
            Path(path).write_text(str(error))
        raise


def load(artifact: Any, kind: type[T]) -> T:
    return msgspec.json.decode(Path(artifact.path).read_bytes(), type=kind)


def save(artifact: Any, record: object) -> None:
    Path(artifact.path).write_bytes(msgspec.json.encode(record))
