"""Where state lives: everything is under `MAVEX_HOME`."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("MAVEX_HOME") or "~/.mavex").expanduser().resolve())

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
    def deployments(self) -> Path:
        """A Triton model repository for each deployed release, and the record of which is live."""
        return self.root / "deployments"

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
