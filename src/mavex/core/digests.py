"""Content digests, which key all stored work."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

LENGTH = 32


def digest(*parts: object) -> str:
    """Digest of values that JSON can hold, records included."""
    return digest_bytes(msgspec.json.encode(parts, order="deterministic"))


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:LENGTH]


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:LENGTH]


def digest_files(root: Path, paths: Iterable[Path]) -> str:
    """Digest of the files' contents and their names below `root`."""
    return digest({path.relative_to(root).as_posix(): path.exists() and digest_file(path) for path in paths})
