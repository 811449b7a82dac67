"""Removes old releases, and the models, indexes and online rows that only they need."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.evaluation.drift import profile_path
from mavex.feature_repo.connection import drop_online_store, online_key
from mavex.lifecycle.download import fetch_release
from mavex.lifecycle.reconciler import Reconciler
from mavex.lifecycle.registry import Registry
from mavex.lifecycle.replicas import read_replicas, withdraw
from mavex.lifecycle.request_log import expired_requests
from mavex.method.recipe import Recipe
from mavex.release.copies import release_folder, shared_folders
from mavex.release.deployment import require_current
from mavex.release.manifest import read_release
from mavex.release.migrations import format_2_copy
from mavex.storage.home import Home


class Cleaning(Struct, frozen=True):
    releases: list[str]
    folders: list[str]


def clean(home: Home, registry: Registry, keep: int, who: str, *, dry_run: bool) -> Cleaning:
    """Keeps the newest `keep` releases, and all that an alias, the record or a running server names.

    The record learns of the removal first, so a promotion at the same moment either wins or is refused.
    """
    reconciler, record, replicas = Reconciler(home, registry), require_current(home), read_replicas(home)
    versions = [str(found.version) for found in registry.versions()]
    named = [record.live, record.previous, *(replica.release for replica in replicas if not replica.is_gone)]
    kept = {*versions[-keep:], *registry.aliases().values(), *(release.version for release in named if release)}
    needed = [_recipe(home, registry, version) for version in kept]
    old, recipes = [version for version in versions if version not in kept], []
    for version in old:
        with suppress(MavexError):  # a damaged or outdated release goes too, and what it named stays
            recipes.append(_recipe(home, registry, version))
    folders = _folders(home, recipes) - _folders(home, needed)
    if not dry_run:
        if old:
            reconciler.note("clean", who, f"removed {', '.join(old)}", list(map(registry.identify, old)))
        for key, recipe in {online_key(recipe): recipe for recipe in recipes}.items():
            if key not in map(online_key, needed):
                drop_online_store(home, recipe)
        for path in (*folders, *expired_requests(home)):
            home.store.remove(path)
        for version in old:  # last, so that the next clean-up finishes one that was killed
            delete_release(home, registry, version)
        for replica in replicas:
            if replica.is_gone:
                withdraw(home, replica.name)
    return Cleaning(old, sorted(str(folder.relative_to(home.root)) for folder in folders))


def delete_release(home: Home, registry: Registry, version: str) -> None:
    release = registry.identify(version)
    for path in (release_folder(home, release), format_2_copy(home, version), profile_path(home, release.digest)):
        home.store.remove(path)
    registry.delete(version)


def _recipe(home: Home, registry: Registry, version: str) -> Recipe:
    return read_release(fetch_release(home, registry, version)).recipe


def _folders(home: Home, recipes: list[Recipe]) -> set[Path]:
    return {folder for recipe in recipes for folder in shared_folders(home, recipe).values()}
