"""Runs the `mavex` of a released commit, to write a home as its users have it."""

import io
import os
import subprocess
import sys
import tarfile
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]


def install(commit, folder):
    """Returns a Python that imports that commit's `mavex`, and this environment's libraries.

    It needs an environment of its own, because Triton's members ignore PYTHONPATH.
    """
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "source", filter="data")
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/python*/site-packages")
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    (packages / "released.pth").write_text("\n".join([str(folder / "source" / "src"), *libraries]))
    return folder / "venv" / "bin" / "python"


def python(interpreter, home, script, *arguments):
    environment = os.environ | home.environment | {"MAVEX_TRITON": str(interpreter.parents[2])}
    environment["PATH"] = os.pathsep.join([str(interpreter.parent), environment["PATH"]])
    command = [interpreter, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def mavex(interpreter, home, *arguments):
    script = "import sys, mavex.cli.main as cli; assert '/source/src/' in cli.__file__; sys.exit(cli.main())"
    return python(interpreter, home, script, *arguments)
