"""All that a server needs of a release: its own files, its pretrained models and its knowledge."""

import tempfile
from pathlib import Path

from filelock import FileLock

from mavex.errors import MavexError
from mavex.home import Home
from mavex.registry import Registry
from mavex.release import read_release
from mavex.server.deployment import RELEASE, Identity, deployment_folder
from mavex.server.supply import pull_release, shared_folders, verify


class RefusedError(MavexError):
    """The release may not go live. An outage, which may pass, is not this."""


def fetch_release(home: Home, registry: Registry, version: str) -> Path:
    """Copy the release from the registry to the store, unless a sound copy is there."""
    release, folder = registry.identify(version), deployment_folder(home, version)
    home.deployments.mkdir(parents=True, exist_ok=True)
    with FileLock(home.deployments / ".lock"):
        try:
            pull_release(home, release)
        except MavexError:
            with tempfile.TemporaryDirectory(dir=home.deployments, prefix=".") as drafts:
                (draft := Path(drafts, version)).mkdir()
                registry.download(version, draft / RELEASE)
                try:
                    verify(draft / RELEASE, release)
                except MavexError as error:
                    raise RefusedError(str(error).replace(str(draft / RELEASE), "the registry")) from None
                home.store.remove(folder)
                home.store.forget(folder)
                draft.rename(folder)
        home.store.push(folder)
    return folder / RELEASE


def check_whole(home: Home, registry: Registry, release: Identity) -> None:
    recipe = read_release(fetch_release(home, registry, release.version)).recipe
    if missing := [name for name, folder in shared_folders(home, recipe).items() if not home.store.holds(folder)]:
        raise RefusedError(f"the store lacks release {release.version}'s {', '.join(missing)}; restore it or run again")
