"""Brings a release, and what it names, from the store into the home."""

import shutil
from pathlib import Path

from mavex.api.errors import MavexError
from mavex.core.digests import digest_file
from mavex.method.recipe import Recipe
from mavex.release.deployment import Identity
from mavex.release.manifest import MANIFEST, read_release
from mavex.release.migrations import format_2_copy
from mavex.storage.atomic import build_once
from mavex.storage.home import Home
from mavex.storage.store import Store


def release_folder(home: Home, release: Identity) -> Path:
    return home.releases / release.digest


def pull_release(home: Home, release: Identity) -> Path:
    folder = release_folder(home, release)
    try:
        verify(folder, release)
    except MavexError:
        home.store.forget(folder)
        if not home.store.pull(folder):
            if not home.store.pull(older := format_2_copy(home, release.version)):
                remedy = "run `mavex models promote champion`"
                raise MavexError(f"the store lacks release {release.version}; {remedy}") from None
            verify(older / "release", release)
            build_once(folder, lambda draft: shutil.copytree(older / "release", draft, dirs_exist_ok=True))
        verify(folder, release)
    return folder


def verify(folder: Path, release: Identity) -> None:
    read_release(folder)
    if digest_file(folder / MANIFEST) != release.digest:
        raise MavexError(f"the release in {folder} is damaged: it is not what was registered as {release.version}")


def pull_shared(home: Home, recipe: Recipe) -> None:
    """Brings its models and indexes into the home, whole."""
    for name, folder in shared_folders(home, recipe).items():
        if not home.store.pull(folder):
            raise MavexError(f"its {name} is missing; restore the store or run again")
        if damaged := Store().damaged(folder):
            raise MavexError(f"its {name} is damaged ({damaged[0]}); restore the store or run again")


def shared_folders(home: Home, recipe: Recipe) -> dict[str, Path]:
    """Its pretrained models and knowledge indexes, which other releases may name too."""
    models = {f"{role} model": home.models / name for role, name in recipe.models.items()}
    return models | {f"{source} index": home.knowledge / name for source, name in recipe.snapshot.items()}
