"""The model repository that Triton watches, built from the members and ensembles in `serving/`.

Everything enters it by a rename, so Triton never sees half a folder. A member never changes: a release that needs
another gets one under a new name, and an ensemble names the members of one release, so no answer can mix two.
"""

import itertools
import shutil
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from msgspec import structs

from mavex.atomic import write_file
from mavex.digests import digest
from mavex.release import read_release
from mavex.server.deployment import RELEASE

MODELS = "models"
ENSEMBLES = ("mavex", "candidate_generator", "answer_validator")


class Repository:
    def __init__(self, folder: Path) -> None:
        self._models, self._draft = folder / MODELS, folder / "draft"
        self._models.mkdir()
        self._numbers = itertools.count(1)
        self._names: dict[str, str] = {}

    def add_members(self, release: Path, version: str) -> dict[str, str]:
        """Returns each member's name. One that would compute the same as a loaded one is that one."""
        members = {}
        for member, key in _keys(release, version).items():
            if key not in self._names:
                name = self._names[key] = f"{member}-{next(self._numbers)}"
                shutil.copytree(release, self._draft / "1" / RELEASE)
                code = f"from mavex.serving.{member}.model import TritonPythonModel\n"
                write_file(self._draft / "1" / "model.py", code.encode())
                # A file, so that Python cannot write here, which Triton would take for a change.
                write_file(self._draft / "1" / "__pycache__", b"")
                parameter = f'parameters {{ key: "release" value {{ string_value: "{int(version)}" }} }}\n'
                self._place(name, _config(member, {member: name}) + parameter)
            members[member] = self._names[key]
        return members

    def add_trial(self, members: Mapping[str, str]) -> str:
        """An ensemble in which to try them before callers get them."""
        name = f"trial-{next(self._numbers)}"
        self._place(name, _config("mavex", {"mavex": name, **members}))
        return name

    def point(self, members: Mapping[str, str]) -> None:
        for name in ENSEMBLES:
            self._place(name, _config(name, members))

    def keep_only(self, members: Mapping[str, str]) -> None:
        """Triton lets the requests that hold a member finish."""
        self._names = {key: name for key, name in self._names.items() if name in members.values()}
        shutil.rmtree(self._draft, ignore_errors=True)
        for folder in sorted(self._models.iterdir(), key=lambda folder: not folder.name.startswith("trial")):
            if folder.name not in (*ENSEMBLES, *members.values()):
                shutil.rmtree(folder.rename(self._draft))

    def _place(self, name: str, config: str) -> None:
        write_file(self._draft / "config.pbtxt", config.encode())
        if (folder := self._models / name).exists():
            (self._draft / "config.pbtxt").replace(folder / "config.pbtxt")
        else:  # Triton wants a version folder with a file in it, even of an ensemble
            write_file(self._draft / "1" / "empty", b"")
            self._draft.rename(folder)


def _keys(release: Path, version: str) -> dict[str, str]:
    """What each member's results depend on. A config section counts unless it is known not to."""
    recipe = read_release(release).recipe

    def without(*sections: str) -> dict[str, object]:
        unused = ("training", "decision", "release", "shards", *sections)
        return {name: value for name, value in structs.asdict(recipe.config).items() if name not in unused}

    inputs = {
        "propose": (recipe.models, without("knowledge", "retrieval")),
        "retrieve": (recipe.models, recipe.snapshot, without()),
        "validate": version,
        "stamp": version,
    }
    return {member: digest(member, own) for member, own in inputs.items()}


def _config(name: str, names: Mapping[str, str]) -> str:
    config = (files("mavex.serving") / name / "config.pbtxt").read_text()
    for old, new in names.items():
        config = config.replace(f'name: "{old}"', f'name: "{new}"')
    return config
