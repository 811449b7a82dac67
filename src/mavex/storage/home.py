"""Where state lives: under `MAVEX_HOME`, or in the services that the environment names."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mavex.storage.store import Store

SERVICES = {"bucket": "MAVEX_STORE", "mlflow_url": "MAVEX_MLFLOW", "redis_url": "MAVEX_REDIS"}


class _Folder:
    def __init__(self, path: str) -> None:
        self._path = path

    def __get__(self, home: Home, _: object) -> Path:
        return home.root / self._path


@dataclass(frozen=True)
class Home:
    """Each service that is not named has a stand-in of files under `root`."""

    root: Path
    bucket: str = ""
    mlflow_url: str = field(default="", repr=False)  # these two may hold a password
    redis_url: str = field(default="", repr=False)

    records = _Folder("store/records")  # the deployment history, verdicts and other small files
    photos = _Folder("store/photos")  # the questions' photos by digest, in a bucket only
    models = _Folder("store/models")  # pretrained models, by digest
    knowledge = _Folder("store/knowledge")  # indexes, by digest
    releases = _Folder("releases")  # copies from the registry, by digest, so that servers never need it
    features = _Folder("features")  # Feast's registry and both of its stores
    mlflow = _Folder("mlflow")
    training = _Folder("training")  # the validator's checkpoints
    runs = _Folder("runs")  # pipeline runs' logs, Data Docs and artifacts
    reports = _Folder("reports")
    logs = _Folder("logs")
    cache = _Folder("cache")  # what is rebuilt when missing: the Triton runtime and converted networks

    @classmethod
    def from_environment(cls) -> Home:
        root = Path(os.environ.get("MAVEX_HOME") or "~/.mavex").expanduser().resolve()
        return cls(root, **{name: os.environ.get(variable, "") for name, variable in SERVICES.items()})

    @property
    def environment(self) -> dict[str, str]:
        """What gives a child process this home."""
        return {"MAVEX_HOME": str(self.root)} | {variable: getattr(self, name) for name, variable in SERVICES.items()}

    @cached_property
    def store(self) -> Store:
        if not self.bucket:
            return Store()
        from mavex.storage.bucket import Bucket

        return Bucket(self.bucket, self.root)
