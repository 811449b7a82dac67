"""Builds a release's Triton model repository from the members and ensembles in `serving/`."""

from importlib.resources import files
from pathlib import Path

from mavex.atomic import write_file

MEMBERS = ("propose", "retrieve", "validate")
ENSEMBLES = ("mavex", "candidate_generator", "answer_validator")


def write_repository(folder: Path, version: str) -> None:
    """A member's `model.py` only names the installed code, so a repository stays right when mavex is upgraded."""
    for name in (*MEMBERS, *ENSEMBLES):
        config = (files("mavex.serving") / name / "config.pbtxt").read_text()
        if name in MEMBERS:
            config += f'parameters {{ key: "release" value {{ string_value: "{int(version)}" }} }}\n'
            write_file(
                folder / name / "1" / "model.py", f"from mavex.serving.{name}.model import TritonPythonModel\n".encode()
            )
        else:  # Triton wants a version folder with a file in it
            write_file(folder / name / "1" / "ensemble", b"")
        write_file(folder / name / "config.pbtxt", config.encode())
