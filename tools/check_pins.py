"""Fails if a package is installed in another version than a file pins: `python tools/check_pins.py FILE...`."""

import sys
from importlib.metadata import distributions
from pathlib import Path

from packaging.utils import canonicalize_name

# Python brings its own installers.
UNPINNED = {"mavex", "pip", "setuptools", "wheel"}


def unpinned(files: list[Path]) -> list[str]:
    pins = (line.partition("==") for file in files for line in file.read_text().splitlines())
    pinned = {canonicalize_name(name): version for name, _, version in pins}
    installed = {canonicalize_name(one.name): one.version.partition("+")[0] for one in distributions()}
    return [
        f"{name}=={found}" for name, found in installed.items() if name not in UNPINNED and pinned.get(name) != found
    ]


if __name__ == "__main__" and (strays := unpinned(list(map(Path, sys.argv[1:])))):
    sys.exit(f"installed, but not pinned: {', '.join(strays)}")
