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
# That commit runs its members inside Triton's Python, which is older than this one. So its serving gate gets the
# offline answers in place of served ones. It writes the same verdict, and nothing else that is stored needs Triton.
WITHOUT_TRITON = """
def _serving_checks(home, folder, version, asked):
    answerer = Answerer(folder, version)
    answers = answerer.answer(compute_cases(home, answerer.release.recipe, asked))
    yield from serving.judge(answers, answers, [1.0] * len(asked), answerer.release.recipe.config.release.serving)
"""


def install(commit, folder):
    """Returns a Python that imports that commit's `mavex`, and this environment's libraries."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", commit], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks the commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "source", filter="data")
    gates, engine = (folder / "source/src/mavex" / name for name in ("steps/gates.py", "inference/openvino_engine.py"))
    gates.write_text(gates.read_text() + WITHOUT_TRITON)
    engine.write_text(engine.read_text().replace("input=shapes", "input=shapes, dynamo=True"))  # torch no longer traces
    venv.create(folder / "venv", symlinks=True)
    (packages,) = (folder / "venv").glob("lib/python*/site-packages")
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    (packages / "released.pth").write_text("\n".join([str(folder / "source" / "src"), *libraries]))
    return folder / "venv" / "bin" / "python"


def python(interpreter, home, script, *arguments):
    environment = os.environ | home.environment
    environment["PATH"] = os.pathsep.join([str(interpreter.parent), environment["PATH"]])
    command = [interpreter, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def mavex(interpreter, home, *arguments):
    script = "import sys, mavex.cli.main as cli; assert '/source/src/' in cli.__file__; sys.exit(cli.main())"
    return python(interpreter, home, script, *arguments)
