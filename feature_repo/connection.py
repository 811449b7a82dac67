"""Opens Feast for a knowledge snapshot: DuckDB over Parquet offline, SQLite or Redis online."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from feast import FeatureStore, RepoConfig
from filelock import FileLock

from mavex.api.errors import MavexError
from mavex.core.digests import digest
from mavex.feature_repo.definitions import definitions
from mavex.method.recipe import Recipe
from mavex.release.migrations import format_2_online_store
from mavex.storage.home import Home
from mavex.storage.store import Store

# Of the online store's rows.
FORMAT = 1
DATABASE = "online.db"


def open_feast(home: Home, recipe: Recipe) -> FeatureStore:
    """Each snapshot has an online store of its own, so rows never outlive it and no TTL is needed.

    The registry holds absolute paths, and the views. It is made again when either has changed, or it is damaged.
    """
    folder, wanted = online_folder(home, recipe), definitions(home.features)

    def apply(draft: Path) -> None:
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            database.execute("PRAGMA journal_mode=WAL")  # a server reads while a run writes
        _connect(home, recipe, folder, draft).apply(list(wanted))

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        folder.mkdir(exist_ok=True)
        if not _opens(folder / DATABASE):
            shutil.rmtree(folder)
        registry = folder / f"registry-{digest(str(home.features), [one.name for one in wanted])}"
        return _connect(home, recipe, folder, Store().build_once(registry, apply))


def _opens(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as database:
            return bool(database.execute("PRAGMA journal_mode").fetchone() == ("wal",))
    except sqlite3.OperationalError:  # it is busy, or the disk is full
        return True
    except sqlite3.DatabaseError:
        return False


def online_key(recipe: Recipe) -> str:
    """Recipes with the same key share an online store."""
    return digest(FORMAT, recipe.searched, recipe.models.get("minilm"))


def drop_online_store(home: Home, recipe: Recipe) -> None:
    open_feast(home, recipe).teardown()
    shutil.rmtree(online_folder(home, recipe))


def online_folder(home: Home, recipe: Recipe) -> Path:
    """Each home has its own Feast registry, made from the definitions, so no two tasks ever write to one."""
    folder = home.features / "online" / digest(online_key(recipe), bool(home.redis_url))
    with suppress(OSError):  # there is seldom an older one to move
        format_2_online_store(home, recipe).rename(folder)
    return folder


def _connect(home: Home, recipe: Recipe, folder: Path, registry: Path) -> FeatureStore:
    config = RepoConfig(
        project=f"mavex_{online_key(recipe)}" if home.redis_url else "mavex",
        provider="local",
        registry={"path": str(registry / "registry.pb"), "cache_ttl_seconds": 0},
        online_store=_redis(home.redis_url) if home.redis_url else {"type": "sqlite", "path": str(folder / DATABASE)},
        offline_store={"type": "duckdb"},
        entity_key_serialization_version=3,
        repo_path=folder,
    )
    return FeatureStore(repo_path=str(folder), config=config)


def _redis(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    if parts.scheme not in ("redis", "rediss") or not parts.hostname:
        raise MavexError("MAVEX_REDIS must look like redis://host:port/0, or rediss:// for TLS")
    options = {
        "db": parts.path.strip("/") or 0,
        "ssl": parts.scheme == "rediss",
        "username": unquote(parts.username or "") or None,
        "password": unquote(parts.password or "") or os.environ.get("MAVEX_REDIS_PASSWORD"),
        "socket_connect_timeout": 1,
        "socket_timeout": 5,
        "retry": None,
    }
    # Feast splits its string at commas, and reads each value as JSON.
    pairs = [f"{name}={json.dumps(value)}".replace(",", r"\u002c") for name, value in options.items()]
    return {"type": "redis", "connection_string": ",".join([f"{parts.hostname}:{parts.port or 6379}", *pairs])}
