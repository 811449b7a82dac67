"""Releases in MLflow: a run for each training, a model version for each release, and aliases."""

import logging
import re
import sqlite3
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from mavex.api.errors import MavexError
from mavex.core.digests import digest_file
from mavex.evaluation.drift import Drift
from mavex.evaluation.gates.verdict import Verdict
from mavex.evaluation.reading_report import ReadingReport
from mavex.evaluation.report import Report
from mavex.release.deployment import Identity
from mavex.release.manifest import MANIFEST, read_release
from mavex.storage.home import Home

NAME = "mavex"
CHAMPION, CHALLENGER, PREVIOUS = ALIASES = "champion", "challenger", "previous"
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        cause = re.sub(r"//[^/\s]*@", "//", " ".join(str(error.message).split()))[:300]  # without a URL's password
        raise MavexError(f"cannot use the registry; check MAVEX_MLFLOW, its server and your login ({cause})") from None


class Registry:
    @_reaching()
    def __init__(self, home: Home) -> None:
        if bool(home.mlflow_url) != bool(home.bucket):
            raise MavexError(
                "set both MAVEX_MLFLOW and MAVEX_STORE, or neither: a shared registry needs a shared store"
            )
        home.mlflow.mkdir(parents=True, exist_ok=True)
        logging.getLogger("mlflow").setLevel(logging.WARNING)
        logging.getLogger("urllib3").setLevel(logging.ERROR)
        # A server keeps artifacts where it was told to, and passes them through.
        self._artifacts = None if home.mlflow_url else (home.mlflow / "artifacts").as_uri()
        self._lock = FileLock(home.mlflow / ".lock")
        uri = self._uri = home.mlflow_url or f"sqlite:///{home.mlflow / 'mlflow.db'}"
        with self._lock:
            self.client = MlflowClient(uri, uri)
            if self._artifacts:
                _follow_move(home.mlflow / "mlflow.db", self._artifacts)
            if not self.client.search_registered_models(f"name = '{NAME}'"):
                with suppress(MlflowException):  # another task was quicker; anything else fails the next call
                    self.client.create_registered_model(NAME)

    @_reaching()
    def register(
        self, folder: Path, curve: Sequence[Mapping[str, float]], *reports: Report | ReadingReport | None
    ) -> str:
        """Log the training run and return the release's version. The same release keeps the version that it has."""
        release = read_release(folder)
        tags = {"release": digest_file(folder / MANIFEST), "starter": str(release.lineage.starter).lower()}
        with self._lock:
            if known := self.client.search_model_versions(f"name = '{NAME}' AND tag.release = '{tags['release']}'"):
                return str(known[0].version)
            run = self.client.create_run(self._experiment(), tags=tags).info
            described = {"config": release.recipe.config, "lineage": release.lineage, "models": release.recipe.models}
            described |= {"snapshot": release.recipe.snapshot, "precision": release.recipe.precision}
            now = int(time.time() * 1000)
            self.client.log_batch(run.run_id, params=[Param(name, str(value)) for name, value in flatten(described)])
            self.client.log_batch(
                run.run_id,
                [
                    Metric(name, value, now, step)
                    for step, epoch in enumerate(curve, 1)
                    for name, value in epoch.items()
                ],
            )
            self.client.log_artifacts(run.run_id, str(folder), "release")
            for report in filter(None, reports):
                self._log_report(run.run_id, report, "run")
            self.client.set_terminated(run.run_id)
            return str(self.client.create_model_version(NAME, f"{run.artifact_uri}/release", run.run_id, tags).version)

    @_reaching()
    def add_report(self, version: str, report: Report | ReadingReport, page: Path) -> None:
        self._log_report(run := self._run(version), report, "evaluate")
        self.client.log_artifact(run, str(page), "reports")

    @_reaching()
    def add_verdict(self, verdict: Verdict) -> None:
        """A copy for MLflow's UI. Promotion reads the store's, so editing these tags changes nothing."""
        version, name = verdict.challenger.version, f"gates/{verdict.at:%Y%m%d-%H%M%S}-{verdict.gate}.json"
        self.client.log_dict(self._run(version), msgspec.to_builtins(verdict), name)
        self.client.set_model_version_tag(NAME, version, f"gate.{verdict.gate}", next(verdict.lines()))

    @_reaching()
    def add_drift(self, version: str, drift: Sequence[Drift]) -> None:
        self.client.log_dict(self._run(version), {"drift": msgspec.to_builtins(drift)}, "reports/drift.json")

    @_reaching()
    def metrics(self, version: str) -> dict[str, float]:
        return dict(self.client.get_run(self._run(version)).data.metrics)

    @_reaching()
    def aliases(self) -> dict[str, str]:
        """Read from the model, since asking MLflow for a missing alias fails just as an outage does."""
        return {alias: str(version) for alias, version in self.client.get_registered_model(NAME).aliases.items()}

    def alias_of(self, version: str) -> str | None:
        aliases = self.aliases()
        return next((alias for alias in ALIASES if aliases.get(alias) == version), None)

    @_reaching()
    def set_alias(self, alias: str, version: str | None) -> None:
        if version:
            self.client.set_registered_model_alias(NAME, alias, version)
        else:
            self.client.delete_registered_model_alias(NAME, alias)

    @_reaching()
    def tag(self, key: str) -> str | None:
        found: str | None = self.client.get_registered_model(NAME).tags.get(key)
        return found

    @_reaching()
    def set_tag(self, key: str, value: str) -> None:
        self.client.set_registered_model_tag(NAME, key, value)

    @_reaching()
    def versions(self) -> list[ModelVersion]:
        """Those that `register` made."""
        found = self.client.search_model_versions(f"name = '{NAME}'")
        return sorted((one for one in found if "release" in one.tags), key=lambda one: int(one.version))

    def identify(self, version_or_alias: str) -> Identity:
        found = self.resolve(version_or_alias)
        return Identity(str(found.version), found.tags["release"])

    def is_starter(self, version: str) -> bool:
        return bool(self.resolve(version).tags["starter"] == "true")

    @_reaching()
    def resolve(self, version_or_alias: str) -> ModelVersion:
        version = (
            version_or_alias if re.fullmatch("[0-9]{1,9}", version_or_alias) else self.aliases().get(version_or_alias)
        )
        query = f"name = '{NAME}' AND version_number = {int(version or 0)}"
        for found in self.client.search_model_versions(query):
            if "release" in found.tags:
                return found
        raise MavexError(
            f"there is no release {version_or_alias!r}; see `mavex models list`, or make one with `mavex run`"
        )

    @_reaching()
    def delete(self, version: str) -> None:
        """Its files go, as its reports quote its documents. Its run is marked as deleted."""
        run = self._run(version)
        get_artifact_repository(self.client.get_run(run).info.artifact_uri, self._uri).delete_artifacts()
        self.client.delete_model_version(NAME, version)
        self.client.delete_run(run)

    @_reaching()
    def download(self, version: str, target: Path) -> None:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            Path(self.client.download_artifacts(self._run(version), "release", folder)).rename(target)

    def _run(self, version: str) -> str:
        return str(self.resolve(version).run_id)

    def _log_report(self, run: str, report: Report | ReadingReport, by: str) -> None:
        by += "-reading" * isinstance(report, ReadingReport)
        figures = [(name, value) for name, value in flatten(report) if isinstance(value, int | float)]
        now = int(time.time() * 1000)
        self.client.log_batch(run, [Metric(f"{by}/{report.split}.{name}", value, now, 0) for name, value in figures])
        self.client.log_dict(run, msgspec.to_builtins(report), f"reports/{by}-{report.split}-{report.data[:8]}.json")

    def _experiment(self) -> str:
        if experiment := self.client.get_experiment_by_name(NAME):
            return str(experiment.experiment_id)
        return self.client.create_experiment(NAME, self._artifacts)


def _follow_move(database: Path, artifacts: str) -> None:
    """MLflow stores absolute paths, and has no call to change them. A home that was moved or copied gets its own."""
    with closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        stale = "SELECT artifact_location FROM experiments WHERE name = ? AND artifact_location != ?"
        for (old,) in connection.execute(stale, (NAME, artifacts)).fetchall():
            for table, column in PATH_COLUMNS:
                moved = f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)"
                connection.execute(f"{moved} WHERE instr({column}, :old) = 1", {"old": old, "new": artifacts})


def flatten(record: object, prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in msgspec.to_builtins(record).items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
