"""The process in which Kubeflow's local runner works: `python -m mavex.pipelines.runner FOLDER`.

Each task is a fork of it, so the libraries that most tasks need are imported once a run, and not twenty times.
"""

import importlib
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from kfp import local
from kfp.dsl import executor_main
from kfp.local import subprocess_task_handler

from mavex.core.code_digest import digest_code
from mavex.pipelines.local import ARGUMENTS, OUTCOME
from mavex.pipelines.training import build_pipeline

# None of them starts a thread or touches a GPU on import, which a fork would not survive.
SHARED = ("mavex.training.runs", "mavex.training.prepare", "mavex.feature_repo.offline", "mavex.models.openvino_engine")


def run(folder: Path) -> None:
    # The runner would paste this Python's path over every "python3" in a task's arguments, users' paths included.
    subprocess_task_handler.replace_python_executable = lambda command, _: command
    subprocess_task_handler.run_local_subprocess = _run_task
    runner = local.SubprocessRunner(use_venv=False)
    local.init(runner, pipeline_root=str(folder), workspace_root=str(folder / "workspace"))
    build_pipeline()(**json.loads((folder / ARGUMENTS).read_bytes()))
    # Either branch ends with this artifact, but the runner cannot return one of two.
    (outcome,) = folder.rglob("outcome")
    shutil.copyfile(outcome, folder / OUTCOME)


def _run_task(full_command: Sequence[str], env_vars: Mapping[str, str]) -> int | None:
    """The command is a shell, its script, the component's source, and the arguments for Kubeflow's executor."""
    source = next(place for place, part in enumerate(full_command) if executor_main.__name__ in part) + 1
    task = multiprocessing.get_context("fork").Process(target=_execute, args=(env_vars, *full_command[source:]))
    task.start()
    for module in SHARED:  # while the first task runs
        importlib.import_module(module)
    digest_code("mavex.method")
    task.join()
    return task.exitcode


def _execute(environment: Mapping[str, str], source: str, *arguments: str) -> None:
    os.environ.update(environment)
    (path := Path(tempfile.mkdtemp(), "ephemeral_component.py")).write_text(source)
    sys.argv = [executor_main.__name__, "--component_module_path", str(path), *arguments]
    executor_main.executor_main()


if __name__ == "__main__":
    run(Path(sys.argv[1]))
