"""The process in which Kubeflow's local runner works: `python -m mavex.pipelines.runner FOLDER`."""

import json
import os
import shutil
import sys
from pathlib import Path

from kfp import local
from kfp.local import subprocess_task_handler

from mavex.pipelines.local import ARGUMENTS, OUTCOME
from mavex.pipelines.training import build_pipeline


def run(folder: Path) -> None:
    # The runner pastes this Python's path over every "python3" in a task's arguments, users' paths included, and
    # leaves it unquoted. Finding Python on PATH does neither.
    subprocess_task_handler.replace_python_executable = lambda command, _: command
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    runner = local.SubprocessRunner(use_venv=False)
    local.init(runner, pipeline_root=str(folder), workspace_root=str(folder / "workspace"))
    build_pipeline()(**json.loads((folder / ARGUMENTS).read_bytes()))
    # Either branch ends with this artifact, but the runner cannot return one of two.
    (outcome,) = folder.rglob("outcome")
    shutil.copyfile(outcome, folder / OUTCOME)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
