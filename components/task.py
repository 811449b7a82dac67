"""How every component unpacks, packs and fails."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mavex.api.errors import MavexError, explain
from mavex.core import progress
from mavex.core.records import Question
from mavex.storage.home import Home

# A folder in which each task makes an empty home of its own, as on a cluster.
TASK_HOMES = "MAVEX_TASK_HOMES"


@contextmanager
def task() -> Iterator[Home]:
    """Passes an expected failure on to the command that started the run."""
    progress.show_logs()
    try:
        home = Home.from_environment()
        if not (parent := os.environ.get(TASK_HOMES)):
            yield home
        elif not (home.bucket and home.mlflow_url):
            raise MavexError(f"with {TASK_HOMES}, tasks share nothing but services; set MAVEX_STORE and MAVEX_MLFLOW")
        else:
            with tempfile.TemporaryDirectory(dir=parent, prefix="home-") as root:
                yield replace(home, root=Path(root).resolve())
    except Exception as error:
        if (line := explain(error)) and (path := os.environ.get("MAVEX_FAILURE")):
            Path(path).write_text(line)
        raise


def load[T](artifact: Any, kind: type[T]) -> T:
    return msgspec.json.decode(Path(artifact.path).read_bytes(), type=kind)


def load_questions(artifact: Any) -> list[Question]:
    return load(artifact, list[Question])


def save(artifact: Any, record: object) -> None:
    Path(artifact.path).write_bytes(msgspec.json.encode(record))
