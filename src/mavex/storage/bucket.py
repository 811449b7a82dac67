"""A store in an S3 bucket. The home is then only a cache, and may start empty."""

import hashlib
import io
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from minio.error import S3Error

from mavex.api.errors import MavexError
from mavex.core.digests import LENGTH, digest, digest_file
from mavex.storage import s3
from mavex.storage.atomic import build_once, write_file
from mavex.storage.store import Store, listing_path, parse_listing, stamp_path

TRANSFERS = 4
PART_BYTES = 32 * 2**20
CONFLICT_PAUSES = (0.1, 0.3, 1, 3, 0)


class Bucket(Store):
    """A folder counts once the listing beside it, which has each file's digest, has been written."""

    def __init__(self, url: str, root: Path) -> None:
        self._url, self._root, self._client = url, root, s3.connect()
        self._bucket, self._prefix = s3.split_url(url)

    def read(self, path: Path) -> bytes | None:
        with s3.reaching(self._url):
            try:
                return self._client.get_object(self._bucket, self._key(path)).read()
            except S3Error as error:
                if error.code != "NoSuchKey":
                    raise
        return None

    def write(self, path: Path, content: bytes) -> None:
        with s3.reaching(self._url):
            self._client.put_object(self._bucket, self._key(path), io.BytesIO(content), len(content))

    def create(self, path: Path, content: bytes) -> bool:
        # Some stores ignore the condition, and would let every caller win.
        if all(self._put_new(path.with_name(".probe"), b"probe") for _ in range(2)):
            raise MavexError(f"{self._url} ignores If-None-Match, which promotion needs; use a store that honours it")
        # A request that was repeated after a lost reply finds its own file.
        return self._put_new(path, content) or self.read(path) == content

    def files(self, folder: Path) -> list[Path]:
        with s3.reaching(self._url):
            found = self._client.list_objects(self._bucket, f"{self._key(folder)}/")
            names = [PurePosixPath(str(one.object_name)).name for one in found if not one.is_dir]
        return sorted(folder / name for name in names if name[0] != ".")

    def folders(self, parent: Path) -> list[Path]:
        listed = (path.with_name(path.name.partition(".")[0]) for path in self.files(parent))
        return [folder for folder in listed if self.holds(folder)]

    def remove(self, path: Path) -> None:
        with s3.reaching(self._url):
            inside = self._tags(path)
            for key in [*map(self._key, (listing_path(path), stamp_path(path), path)), *inside]:
                self._client.remove_object(self._bucket, key)
        self.forget(path)

    def forget(self, path: Path) -> None:
        super().remove(path)

    def mirror(self, folder: Path) -> None:
        _each(lambda path: self._download(path, path), [path for path in self.files(folder) if not path.exists()])

    def holds(self, folder: Path) -> bool:
        return self.read(listing_path(folder)) is not None

    def pull(self, folder: Path) -> bool:
        """A copy that has been damaged is fetched again."""
        if Store().damaged(folder):
            self.forget(folder)
        if folder.is_dir() or (listing := self.read(listing_path(folder))) is None:
            return folder.is_dir()
        if (digests := parse_listing(listing)) is None:
            raise self._damage(listing_path(folder))

        def fetch(draft: Path, name: str) -> None:
            inside = (draft / name).resolve().is_relative_to(draft.resolve())
            if not inside or digest_file(self._download(folder / name, draft / name)) != digests[name]:
                raise self._damage(folder / name)

        build_once(folder, lambda draft: _each(lambda name: fetch(draft, name), digests))
        write_file(listing_path(folder), listing)
        write_file(stamp_path(folder), super()._fingerprint(folder, digests))
        return True

    def _damage(self, path: Path) -> MavexError:
        return MavexError(f"{self._key(path)} in {self._url} is damaged; restore it from a backup")

    def _send(self, folder: Path, files: list[Path]) -> dict[str, str]:
        def send(path: Path) -> None:
            with s3.reaching(self._url):
                self._client.fput_object(self._bucket, self._key(path), str(path), part_size=PART_BYTES)

        _each(send, files)
        return super()._send(folder, files)

    def _digest(self, path: Path) -> str | None:
        if self._key(path) not in self._tags(path, ""):
            return None
        with s3.reaching(self._url):
            content: Any = self._client.get_object(self._bucket, self._key(path))
            return hashlib.file_digest(content, "sha256").hexdigest()[:LENGTH]

    def _fingerprint(self, folder: Path, digests: dict[str, str]) -> bytes:
        """The store itself guards against decay, so objects are read only when their tags have changed."""
        return digest(digests, self._tags(folder)).encode()

    def _tags(self, path: Path, ending: str = "/") -> dict[str, str]:
        with s3.reaching(self._url):
            found = self._client.list_objects(self._bucket, self._key(path) + ending, recursive=True)
            return {str(one.object_name): str(one.etag) for one in found}

    def _key(self, path: Path) -> str:
        return PurePosixPath(self._prefix, path.relative_to(self._root)).as_posix()

    def _download(self, path: Path, target: Path) -> Path:
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")
        with s3.reaching(self._url):
            self._client.fget_object(self._bucket, self._key(path), str(target), tmp_file_path=str(draft))
        return target

    def _put_new(self, path: Path, content: bytes) -> bool:
        """The client has no conditional write, so it only signs the request."""
        for pause in CONFLICT_PAUSES:
            with s3.reaching(self._url):
                url = self._client.presigned_put_object(self._bucket, self._key(path), timedelta(minutes=15))
                status = s3.connections().request("PUT", url, content, headers={"If-None-Match": "*"}).status
            if status in (200, 412):
                return status == 200
            if status != 409:  # S3 asks for another try with this one; only 412 means that the object exists
                break
            time.sleep(pause)
        raise MavexError(f"{self._url} refused to store {self._key(path)} (HTTP {status}); check the AWS keys")


def _each[T](work: Callable[..., T], items: Iterable[object]) -> list[T]:
    with ThreadPoolExecutor(TRANSFERS) as threads:
        return list(threads.map(work, items))
