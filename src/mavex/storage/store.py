"""What tasks and servers share. Things are named by their path in the home, and by default that is where they lie."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from mavex.storage.atomic import build_once, write_file, write_new_file


class Store:
    """Files are read and written through it. Folders are read from the home, once `pull` has brought them there."""

    def read(self, path: Path) -> bytes | None:
        try:
            return path.read_bytes()
        except FileNotFoundError:
            return None

    def write(self, path: Path, content: bytes) -> None:
        write_file(path, content)

    def create(self, path: Path, content: bytes) -> bool:
        """Write a file that does not exist. Of several callers at once, one gets True."""
        return write_new_file(path, content)

    def files(self, folder: Path) -> list[Path]:
        """Those directly in it, by name."""
        try:
            return sorted(folder / one.name for one in os.scandir(folder) if one.is_file() and one.name[0] != ".")
        except FileNotFoundError:
            return []

    def remove(self, path: Path) -> None:
        if path.is_dir():
            # Half a folder must not keep the name of a whole one.
            shutil.rmtree(path.rename(path.with_name(f".{path.name}.{os.getpid()}.removed")))
        else:
            path.unlink(missing_ok=True)

    def forget(self, folder: Path) -> None:
        """Delete the home's copy of a folder, if that is only a copy."""

    def mirror(self, folder: Path) -> None:
        """Bring the files that were written to a folder into the home."""

    def holds(self, folder: Path) -> bool:
        return folder.is_dir()

    def pull(self, folder: Path) -> bool:
        """Bring a finished folder into the home. False if there is none."""
        return folder.is_dir()

    def push(self, folder: Path) -> None:
        """Share a finished folder, which will never change."""

    def build_once(self, folder: Path, build: Callable[[Path], object], *, resume: bool = False) -> Path:
        """`atomic.build_once`, for all who share the store."""
        self.pull(folder)
        self.push(build_once(folder, build, resume=resume))
        return folder
