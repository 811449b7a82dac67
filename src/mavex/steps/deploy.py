"""Decides which release is the champion, and deploys it."""

import shutil
from pathlib import Path

from mavex.atomic import build_once
from mavex.digests import digest_file
from mavex.home import Home
from mavex.registry import CHALLENGER, CHAMPION, Registry
from mavex.release import MANIFEST, read_release
from mavex.server.deployment import MODELS, RELEASE, deployment_folder, write_live
from mavex.server.repository import write_repository


def nominate(home: Home, registry: Registry, version: str) -> str | None:
    """Give a new release its alias, if any, and return it.

    The first release is the champion and later ones are challengers. A release trained on the starter set is only for
    show: it gives way to a real one, and challenges nothing.
    """
    with registry.lock:
        champion = registry.aliases().get(CHAMPION)
        if champion is None or _is_starter(registry, champion):
            champion = version
        # Also when the alias stays: a run may have been killed before its deployment was recorded.
        promote(home, registry, champion)
        if champion == version:
            return CHAMPION
        fetch_release(home, registry, version)
        if _is_starter(registry, version):
            return None
        registry.set_alias(CHALLENGER, version)
        return CHALLENGER


def promote(home: Home, registry: Registry, version: str) -> None:
    """The record that servers follow is written last, after the release has been read back whole."""
    with registry.lock:
        fetch_release(home, registry, version)
        registry.set_alias(CHAMPION, version)
        if registry.aliases().get(CHALLENGER) == version:
            registry.delete_alias(CHALLENGER)
        write_live(home, version)


def fetch_release(home: Home, registry: Registry, version: str) -> None:
    """Copy the release out of the registry and build its Triton repository, so that servers never need MLflow."""

    def build(draft: Path) -> None:
        registry.download(version, draft / RELEASE)
        read_release(draft / RELEASE)
        write_repository(draft / MODELS, version)

    folder = deployment_folder(home, version)
    manifest = folder / RELEASE / MANIFEST
    # A registry that was replaced counts its versions from 1 again.
    if manifest.exists() and digest_file(manifest) != registry.resolve(version).tags["release"]:
        shutil.rmtree(folder)
    build_once(folder, build)


def _is_starter(registry: Registry, version: str) -> bool:
    return bool(registry.resolve(version).tags["starter"] == "true")
