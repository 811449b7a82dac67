"""All that a server needs of a release: its own files, its pretrained models and its knowledge."""

import tempfile
from pathlib import Path

from filelock import FileLock

from mavex.api.errors import MavexError
from mavex.lifecycle.registry import Registry
from mavex.release.copies import pull_release, release_folder, shared_folders, verify
from mavex.release.deployment import Identity
from mavex.release.manifest import read_release
from mavex.release.migrations import unlisted_damage
from mavex.storage.home import Home


class RefusedError(MavexError):
    """The release may not go live. An outage, which may pass, is not this."""


def fetch_release(home: Home, registry: Registry, version: str) -> Path:
    """Copy the release from the registry to the store, unless a sound copy is there."""
    folder = release_folder(home, release := registry.identify(version))
    home.releases.mkdir(parents=True, exist_ok=True)
    with FileLock(home.releases / ".lock"):
        try:
            pull_release(home, release)
        except MavexError:
            with tempfile.TemporaryDirectory(dir=home.releases, prefix=".") as drafts:
                registry.download(version, draft := Path(drafts, version))
                try:
                    verify(draft, release)
                except MavexError as error:
                    raise RefusedError(str(error).replace(str(draft), "the registry")) from None
                home.store.remove(folder)
                draft.rename(folder)
        home.store.push(folder)
    return folder


def check_whole(home: Home, registry: Registry, release: Identity) -> None:
    recipe = read_release(fetch_release(home, registry, release.version)).recipe
    folders, remedy = shared_folders(home, recipe), "restore it or run again"
    if missing := [name for name, folder in folders.items() if not home.store.holds(folder)]:
        raise RefusedError(f"the store lacks release {release.version}'s {', '.join(missing)}; {remedy}")
    for name, folder in folders.items():
        if damaged := home.store.damaged(folder) or unlisted_damage(home, folder):
            raise RefusedError(f"release {release.version}'s {name} is damaged ({damaged[0]}); {remedy}")
