"""What tasks and servers share. Things are named by their path in the home, and by default that is where they lie."""

import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from mavex.core.digests import digest, digest_file
from mavex.storage.atomic import build_once, write_file, write_new_file


class Store:
    """Files are read and written through it. Folders are read from the home, once `pull` has brought them there.

    A finished folder has a listing beside it, with each file's digest, by which damage is found.
    """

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

    def folders(self, parent: Path) -> list[Path]:
        """The finished ones directly in it."""
        return sorted(path for path in parent.glob("[!.]*") if path.is_dir())

    def remove(self, path: Path) -> None:
        if path.is_dir():
            # Half a folder must not keep the name of a whole one.
            shutil.rmtree(path.rename(path.with_name(f".{path.name}.{os.getpid()}.removed")))
        for file in (path, listing_path(path), stamp_path(path)):
            file.unlink(missing_ok=True)

    def forget(self, path: Path) -> None:
        """Delete the home's copy of a file or folder, if that is only a copy."""

    def mirror(self, folder: Path) -> None:
        """Bring the files that were written to a folder into the home."""

    def holds(self, folder: Path) -> bool:
        return folder.is_dir()

    def pull(self, folder: Path) -> bool:
        """Bring a finished folder into the home. False if there is none."""
        return folder.is_dir()

    def push(self, folder: Path) -> None:
        """Share a finished folder, which will never change."""
        if self.read(listing_path(folder)) is None:
            digests = self._send(folder, [path for path in folder.rglob("*") if _is_content(path)])
            self.write(listing_path(folder), msgspec.json.encode(digests))
            self.write(stamp_path(folder), self._fingerprint(folder, digests))

    def damaged(self, folder: Path) -> list[str]:
        """The names of its files that are missing or changed. One that was stored without a listing has none.

        Files are read once a day, and whenever their sizes or times have changed.
        """
        if (listing := self.read(listing_path(folder))) is None:
            return []
        if (digests := parse_listing(listing)) is None:
            return [listing_path(folder).name]
        if (fingerprint := self._fingerprint(folder, digests)) == self.read(stamp_path(folder)):
            return []
        if not (found := [name for name in digests if self._digest(folder / name) != digests[name]]):
            with suppress(OSError):  # an image's own folders are read-only
                self.write(stamp_path(folder), fingerprint)
        return found

    def discard_if_damaged(self, folder: Path) -> None:
        """For a folder that can be made again."""
        if self.damaged(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f".{folder.name}.lock")):
                if names := self.damaged(folder):
                    logging.getLogger(__name__).warning("%s is damaged, and is made again", folder / names[0])
                    self.remove(folder)

    def build_once(self, folder: Path, build: Callable[[Path], object], *, resume: bool = False) -> Path:
        """`atomic.build_once`, for all who share the store. A damaged folder is built again."""
        self.discard_if_damaged(folder)
        self.pull(folder)
        self.push(build_once(folder, build, resume=resume))
        return folder

    def _send(self, folder: Path, files: list[Path]) -> dict[str, str]:
        return {path.relative_to(folder).as_posix(): digest_file(path) for path in files}

    def _digest(self, path: Path) -> str | None:
        return digest_file(path) if path.is_file() else None

    def _fingerprint(self, folder: Path, digests: dict[str, str]) -> bytes:
        states = [path.stat() for name in digests if (path := folder / name).exists()]
        return digest(digests, [(one.st_size, one.st_ctime_ns) for one in states], datetime.now(UTC).date()).encode()


def listing_path(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.files.json")


def stamp_path(folder: Path) -> Path:
    """It says in which state the folder was last found whole."""
    return folder.with_name(f".{folder.name}.checked")


def parse_listing(content: bytes) -> dict[str, str] | None:
    try:
        return msgspec.json.decode(content, type=dict[str, str])
    except msgspec.MsgspecError, UnicodeDecodeError:
        return None


def _is_content(path: Path) -> bool:
    """Libraries write locks and bytecode into folders that they only read."""
    return path.is_file() and not path.is_symlink() and path.suffix not in (".lock", ".pyc")
