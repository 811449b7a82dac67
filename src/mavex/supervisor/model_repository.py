"""The model repository that Triton watches, built from the members and ensembles in `serving/`.

Everything enters it by a rename, so Triton never sees half a folder. A member never changes: a release that needs
another gets one under a new name, and an ensemble names the members of one release, so no answer can mix two.
"""

import itertools
import shutil
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from google.protobuf import text_format
from msgspec import structs
from tritonclient.grpc.model_config_pb2 import ModelConfig

from mavex.core.digests import digest
from mavex.method.stages import STAGES
from mavex.release.manifest import read_release
from mavex.storage.atomic import write_file
from mavex.supervisor.channel import PRESENT, RELEASE

MODELS = "models"
ENSEMBLES = ("mavex", "candidate_generator", "answer_validator", "illustrated_answer", "item_search")
MEMBERS = tuple(dict.fromkeys(stage.member for stage in STAGES))
BATCH = 16
# A member's name for each input of an ensemble.
INPUTS = {"IMAGE": "IMAGE", "QUESTION": "QUESTION", "CANDIDATES": "GIVEN", "ITEM": "ITEM"}


class ModelRepository:
    def __init__(self, folder: Path) -> None:
        self._models, self._draft = folder / MODELS, folder / "draft"
        self._models.mkdir()
        self._numbers = itertools.count(1)
        self._names: dict[str, str] = {}

    def add_members(self, release: Path, version: str, callers: int) -> dict[str, str]:
        """Returns each member's name. One that would compute the same as a loaded one is that one.

        A member that reads the photo takes as many requests at once as there are `callers`.
        """
        members = {}
        for member in (*MEMBERS, PRESENT):
            if (key := _key(member, release, version)) not in self._names:
                name = self._names[key] = f"{member}-{next(self._numbers)}"
                shutil.copytree(release, self._draft / "1" / RELEASE)
                write_file(self._draft / "1" / "model.py", (files("mavex.serving") / "bridge.py").read_bytes())
                # A file, so that Python cannot write here, which Triton would take for a change.
                write_file(self._draft / "1" / "__pycache__", b"")
                self._place(name, _member_config(member, version, callers))
            members[member] = self._names[key]
        return members

    def add_trial(self, members: Mapping[str, str]) -> str:
        """An ensemble in which to try them before callers get them."""
        name = f"trial-{next(self._numbers)}"
        self._place(name, ensemble_config("mavex", members))
        return name

    def point(self, members: Mapping[str, str]) -> None:
        for name in ENSEMBLES:
            self._place(name, ensemble_config(name, members))

    def keep_only(self, members: Mapping[str, str]) -> None:
        """Triton lets the requests that hold a member finish."""
        self._names = {key: name for key, name in self._names.items() if name in members.values()}
        shutil.rmtree(self._draft, ignore_errors=True)
        for folder in sorted(self._models.iterdir(), key=lambda folder: not folder.name.startswith("trial")):
            if folder.name not in (*ENSEMBLES, *members.values()):
                shutil.rmtree(folder.rename(self._draft))

    def _place(self, name: str, config: Any) -> None:
        config.name = name
        write_file(self._draft / "config.pbtxt", text_format.MessageToString(config).encode())
        if (folder := self._models / name).exists():
            (self._draft / "config.pbtxt").replace(folder / "config.pbtxt")
        else:  # Triton wants a version folder with a file in it, even of an ensemble
            write_file(self._draft / "1" / "empty", b"")
            self._draft.rename(folder)


def _key(member: str, release: Path, version: str) -> str:
    """What the member's results depend on. A config section counts unless it is known not to."""
    recipe = read_release(release).recipe

    def without(*sections: str) -> dict[str, object]:
        unused = ("training", "decision", "release", "shards", *sections)
        return {name: value for name, value in structs.asdict(recipe.config).items() if name not in unused}

    shared = {
        "read": (recipe.recognised, without("knowledge", "retrieval", "candidates", "tuning")),
        "propose": without("knowledge", "retrieval", "reading"),
        "retrieve": (recipe.snapshot, without("reading")),
    }
    return digest(member, recipe.models, recipe.parts, shared.get(member, version))


def _member_config(member: str, version: str, callers: int) -> Any:
    config, workers = _read_config("member.pbtxt"), callers if _reads_photo(member) else 1
    for name, value in {"member": member, "release": version, "workers": str(workers)}.items():
        config.parameters[name].string_value = value
    # The last stage is quick, and quicker on a batch. No request waits for others to fill one.
    config.max_batch_size = workers if _reads_photo(member) or member == PRESENT else BATCH
    if config.max_batch_size > 1:
        config.dynamic_batching.SetInParent()
    return config


def ensemble_config(ensemble: str, names: Mapping[str, str]) -> Any:
    """A line of members, up to the one that has what the ensemble gives. `names` are their names in Triton."""
    config = _read_config(f"{ensemble}/config.pbtxt")
    outputs = [tensor.name for tensor in config.output]
    proposer = next(stage.member for stage in STAGES if stage.result == "proposal")
    lines = {
        "CANDIDATES": [*MEMBERS[: MEMBERS.index(proposer) + 1], PRESENT],
        "ILLUSTRATED": [*MEMBERS, PRESENT],
        "ITEMS": [PRESENT],
    }
    line = lines.get(outputs[0], list(MEMBERS))
    inputs = {INPUTS[tensor.name]: tensor.name for tensor in config.input}
    for member in line:
        step = config.ensemble_scheduling.step.add(model_name=names[member], model_version=1)
        step.input_map.update(inputs | ({"IMAGE": "IMAGE"} if _reads_photo(member) else {}))
        step.output_map.update({name: name for name in outputs} if member == line[-1] else {"NEXT": f"after_{member}"})
        inputs = {"INQUIRY": f"after_{member}"}
    return config


def _reads_photo(member: str) -> bool:
    return any(stage.key for stage in STAGES if stage.member == member)


def _read_config(name: str) -> Any:
    return text_format.Parse((files("mavex.serving") / name).read_text(), ModelConfig())
