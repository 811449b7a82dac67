"""Releases in MLflow: a run for each training, a model version for each release, and aliases."""

import logging
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.entities.model_registry import ModelVersion

from mavex.digests import digest_file
from mavex.errors import MavexError
from mavex.home import Home
from mavex.release import MANIFEST, read_release
from mavex.report import Report

NAME = "mavex"
CHAMPION, CHALLENGER = "champion", "challenger"


class Registry:
    def __init__(self, home: Home) -> None:
        home.mlflow.mkdir(parents=True, exist_ok=True)
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        self._artifacts = home.mlflow / "artifacts"
        # Aliases have no compare-and-set, so whoever reads one to decide on a change holds this.
        self.lock = FileLock(home.mlflow / ".lock")
        uri = f"sqlite:///{home.mlflow / 'mlflow.db'}"
        with self.lock:
            self.client = MlflowClient(uri, uri)
            if not self.client.search_registered_models(f"name = '{NAME}'"):
                self.client.create_registered_model(NAME)

    def register(self, folder: Path, curve: Sequence[Mapping[str, float]], report: Report | None) -> str:
        """Log the training run and return the release's version. The same release keeps the version that it has."""
        release = read_release(folder)
        tags = {"release": digest_file(folder / MANIFEST), "starter": str(release.lineage.starter).lower()}
        with self.lock:
            if known := self.client.search_model_versions(f"name = '{NAME}' AND tag.release = '{tags['release']}'"):
                return str(known[0].version)
            run = self.client.create_run(self._experiment(), tags=tags).info
            described = {"config": release.recipe.config, "lineage": release.lineage, "models": release.recipe.models}
            described |= {"snapshot": release.recipe.snapshot, "precision": release.recipe.precision}
            now = int(time.time() * 1000)
            self.client.log_batch(run.run_id, params=[Param(name, str(value)) for name, value in _flatten(described)])
            self.client.log_batch(
                run.run_id,
                [
                    Metric(name, value, now, step)
                    for step, epoch in enumerate(curve, 1)
                    for name, value in epoch.items()
                ],
            )
            self.client.log_artifacts(run.run_id, str(folder), "release")
            if report:
                self._log_report(run.run_id, report, "run")
            self.client.set_terminated(run.run_id)
            return str(self.client.create_model_version(NAME, f"{run.artifact_uri}/release", run.run_id, tags).version)

    def add_report(self, version: str, report: Report, page: Path) -> None:
        self._log_report(run := str(self.resolve(version).run_id), report, "evaluate")
        self.client.log_artifact(run, str(page), "reports")

    def aliases(self) -> dict[str, str]:
        """Read from the model, since asking MLflow for a missing alias fails just as an outage does."""
        return {alias: str(version) for alias, version in self.client.get_registered_model(NAME).aliases.items()}

    def set_alias(self, alias: str, version: str) -> None:
        self.client.set_registered_model_alias(NAME, alias, version)

    def delete_alias(self, alias: str) -> None:
        self.client.delete_registered_model_alias(NAME, alias)

    def versions(self) -> list[ModelVersion]:
        return sorted(self.client.search_model_versions(f"name = '{NAME}'"), key=lambda found: int(found.version))

    def resolve(self, version_or_alias: str) -> ModelVersion:
        version = self.aliases().get(version_or_alias, version_or_alias)
        for found in self.versions():
            if str(found.version) == version:
                return found
        raise MavexError(
            f"there is no release {version_or_alias!r}; see `mavex models list`, or make one with `mavex run`"
        )

    def download(self, version: str, target: Path) -> None:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            Path(self.client.download_artifacts(str(self.resolve(version).run_id), "release", folder)).rename(target)

    def _log_report(self, run: str, report: Report, by: str) -> None:
        figures = [(name, value) for name, value in _flatten(report) if isinstance(value, int | float)]
        now = int(time.time() * 1000)
        self.client.log_batch(run, [Metric(f"{by}/{report.split}.{name}", value, now, 0) for name, value in figures])
        self.client.log_dict(run, msgspec.to_builtins(report), f"reports/{by}-{report.split}-{report.data[:8]}.json")

    def _experiment(self) -> str:
        if experiment := self.client.get_experiment_by_name(NAME):
            return str(experiment.experiment_id)
        return self.client.create_experiment(NAME, self._artifacts.as_uri())


def _flatten(record: object, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in msgspec.to_builtins(record).items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
