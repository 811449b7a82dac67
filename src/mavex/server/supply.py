"""Brings a release, and what it names, from the store into the home."""

from pathlib import Path

from mavex.digests import digest_file
from mavex.errors import MavexError
from mavex.home import Home
from mavex.recipe import Recipe
from mavex.release import MANIFEST, read_release
from mavex.server.deployment import RELEASE, Identity, deployment_folder


def pull_release(home: Home, release: Identity) -> Path:
    folder = deployment_folder(home, release.version)
    try:
        verify(folder / RELEASE, release)
    except MavexError:
        home.store.forget(folder)
        if not home.store.pull(folder):
            raise MavexError(
                f"the store lacks release {release.version}; run `mavex models promote champion`"
            ) from None
        verify(folder / RELEASE, release)
    return folder / RELEASE


def verify(folder: Path, release: Identity) -> None:
    read_release(folder)
    if digest_file(folder / MANIFEST) != release.digest:
        raise MavexError(f"the release in {folder} is damaged: it is not what was registered as {release.version}")


def shared_folders(home: Home, recipe: Recipe) -> dict[str, Path]:
    """Its pretrained models and knowledge indexes, which other releases may name too."""
    models = {f"{role} model": home.models / name for role, name in recipe.models.items()}
    return models | {f"{source} index": home.knowledge / name for source, name in recipe.snapshot.items()}
