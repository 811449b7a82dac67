"""Finds the files of a data folder, as people's systems and archives leave them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

_HIDDEN = re.compile(r"\.|~\$|(__MACOSX|@eaDir|Thumbs\.db|desktop\.ini)$")


def files_under(folder: Path) -> list[Path]:
    """At any depth, through links and in a fixed order, without what file managers and editors hide there.

    A link that leads nowhere is listed too, so that reading it fails by name.
    """
    return sorted(_walk(folder, frozenset())) if folder.is_dir() or folder.is_symlink() else []


def _walk(path: Path, above: frozenset[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:  # a link back up holds nothing new, and has no end
        for child in path.iterdir():
            if not _HIDDEN.match(child.name):
                yield from _walk(child, above | {real})


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113, as `Path.is_file` raises on a name that is too long


def as_saved(path: Path) -> Path:
    """The path with each name's accents as the disk has them: macOS stores "é" as two characters, and others as one."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    folder = as_saved(path.parent)
    names = [path.name, *(unicodedata.normalize(form, path.name) for form in ("NFC", "NFD"))]
    return next(filter(os.path.lexists, (folder / name for name in names)), path)
