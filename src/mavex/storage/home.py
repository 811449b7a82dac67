"""Where state lives: under `MAVEX_HOME`, or in the services that the environment names."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from mavex.storage.store import Store

SERVICES = {"bucket": "MAVEX_STORE", "mlflow_url": "MAVEX_MLFLOW", "redis_url": "MAVEX_REDIS"}


@dataclass(frozen=True)
class Home:
    """Each service that is not named has a stand-in of files under `root`."""

    root: Path
    bucket: str = ""
    mlflow_url: str = field(default="", repr=False)  # these two may hold a password
    redis_url: str = field(default="", repr=False)

    @classmethod
    def from_environment(cls) -> "Home":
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

    @property
    def records(self) -> Path:
        """The deployment history, verdicts and other small files of the store."""
        return self.root / "store" / "records"

    @property
    def photos(self) -> Path:
        """The questions' photos by digest, in a bucket only."""
        return self.root / "store" / "photos"

    @property
    def models(self) -> Path:
        """Pretrained models, a folder for each digest."""
        return self.root / "store" / "models"

    @property
    def knowledge(self) -> Path:
        """Knowledge indexes, a folder for each digest."""
        return self.root / "store" / "knowledge"

    @property
    def features(self) -> Path:
        """Feast's registry and both of its stores."""
        return self.root / "features"

    @property
    def mlflow(self) -> Path:
        return self.root / "mlflow"

    @property
    def releases(self) -> Path:
        """Releases copied out of the registry, so that servers never need it. A folder for each digest."""
        return self.root / "releases"

    @property
    def runs(self) -> Path:
        """Logs, Data Docs and task artifacts of pipeline runs."""
        return self.root / "runs"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def training(self) -> Path:
        """Validator checkpoints, keyed by what they were trained on."""
        return self.root / "training"

    @property
    def cache(self) -> Path:
        """What is rebuilt when missing: the Triton runtime and converted networks."""
        return self.root / "cache"
