"""Opens Feast for a knowledge snapshot: DuckDB over Parquet offline, SQLite online."""

import sqlite3
from contextlib import closing
from pathlib import Path

from feast import FeatureStore, RepoConfig

from mavex.atomic import build_once
from mavex.digests import digest
from mavex.feature_repo.definitions import definitions
from mavex.home import Home
from mavex.recipe import Recipe

FORMAT = 1


def open_store(home: Home, recipe: Recipe) -> FeatureStore:
    """Each snapshot has an online store of its own, so rows never outlive it and no TTL is needed.

    The registry holds absolute paths, so a home that has moved gets a new one; its hits are found again on demand.
    """
    folder = home.features / "online" / digest(FORMAT, recipe.searched, recipe.models["minilm"], str(home.features))

    def create(draft: Path) -> None:
        with closing(sqlite3.connect(draft / "online.db")) as database:
            database.execute("PRAGMA journal_mode=WAL")  # a server reads while a run writes
        _connect(draft).apply(list(definitions(home.features)))

    return _connect(build_once(folder, create))


def _connect(folder: Path) -> FeatureStore:
    config = RepoConfig(
        project="mavex",
        provider="local",
        registry={"path": str(folder / "registry.pb"), "cache_ttl_seconds": 0},
        online_store={"type": "sqlite", "path": str(folder / "online.db")},
        offline_store={"type": "duckdb"},
        entity_key_serialization_version=3,
        repo_path=folder,
    )
    return FeatureStore(repo_path=str(folder), config=config)
