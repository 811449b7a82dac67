"""Runs the training pipeline on this machine, in a process group that ends when the caller does."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from mavex.api.errors import DISK_FULL, MavexError
from mavex.core.child_process import child_process
from mavex.core.workers import SINGLE_THREADED_BLAS
from mavex.method.config import Config
from mavex.storage.home import Home
from mavex.storage.locks import lock_runs
from mavex.training.outcome import Outcome

ARGUMENTS, OUTCOME = "arguments.json", "outcome.json"


def pipeline_arguments(data: Path | str, config: Config, limit: int | None, starter: bool = False) -> dict[str, object]:
    """`data` is a folder, or an s3:// URL as text."""
    location = str(data.resolve()) if isinstance(data, Path) else data
    return {"data": location, "config": msgspec.json.encode(config).decode(), "limit": limit or 0, "starter": starter}


def run_pipeline(
    home: Home, data: Path | str, config: Config, limit: int | None = None, starter: bool = False
) -> Outcome:
    with lock_runs(home):
        folder = Path(tempfile.mkdtemp(dir=home.runs, prefix=time.strftime("%Y%m%d-%H%M%S-")))
        (folder / ARGUMENTS).write_bytes(msgspec.json.encode(pipeline_arguments(data, config, limit, starter)))
        log, failure = folder / "pipeline.log", folder / "failure.txt"
        environment = SINGLE_THREADED_BLAS | home.environment
        environment |= {
            "PYTHONUNBUFFERED": "1",
            "PYTHONSAFEPATH": "1",
            "TMPDIR": str(folder),  # each task leaves a folder there
            "MAVEX_FAILURE": str(failure),
        }
        with child_process([sys.executable, "-m", "mavex.pipelines.runner", str(folder)], environment, log) as process:
            failed = process.wait()
    if failed and shutil.disk_usage(folder).free < 2**20:  # the task could not even say so
        raise MavexError(DISK_FULL)
    if failed:
        raise MavexError(failure.read_text() if failure.exists() else f"the pipeline failed; its log is {log}")
    return msgspec.json.decode((folder / OUTCOME).read_bytes(), type=Outcome)
