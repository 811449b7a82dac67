"""Files and folders that appear whole or not at all, so that a killed process leaves nothing half-written."""

import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    draft.write_bytes(content)
    draft.replace(path)


def write_new_file(path: Path, content: bytes) -> bool:
    """False if the file exists. A link, unlike a rename, never replaces one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    try:
        path.hardlink_to(draft)
    except FileExistsError:
        return False
    finally:
        draft.unlink()
    return True


def build_once(folder: Path, build: Callable[[Path], object], *, resume: bool = False) -> Path:
    """Return `folder`, first letting `build` fill a draft of it if it does not exist.

    With `resume`, `build` finds what an interrupted call left in the draft.
    """
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".{folder.name}.draft")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.exists():
            if not resume:
                shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(exist_ok=True)
            build(draft)
            draft.rename(folder)
    return folder
