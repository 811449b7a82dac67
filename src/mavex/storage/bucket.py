"""A store in an S3 bucket. The home is then only a cache, and may start empty."""

import io
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import TypeVar

import msgspec
from minio.error import S3Error

from mavex.api.errors import MavexError
from mavex.core.digests import digest_file
from mavex.storage import s3
from mavex.storage.atomic import build_once
from mavex.storage.store import Store

T = TypeVar("T")
TRANSFERS = 4
PART_BYTES = 32 * 2**20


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

    def remove(self, path: Path) -> None:
        with s3.reaching(self._url):
            inside = self._client.list_objects(self._bucket, f"{self._key(path)}/", recursive=True)
            for key in [self._key(_listing(path)), self._key(path), *(str(one.object_name) for one in inside)]:
                self._client.remove_object(self._bucket, key)

    def forget(self, folder: Path) -> None:
        super().remove(folder)

    def mirror(self, folder: Path) -> None:
        _each(lambda path: self._download(path, path), [path for path in self.files(folder) if not path.exists()])

    def holds(self, folder: Path) -> bool:
        return self.read(_listing(folder)) is not None

    def pull(self, folder: Path) -> bool:
        if folder.is_dir() or (listing := self.read(_listing(folder))) is None:
            return folder.is_dir()
        digests = msgspec.json.decode(listing, type=dict[str, str])

        def fetch(draft: Path, name: str) -> None:
            inside = (draft / name).resolve().is_relative_to(draft.resolve())
            if not inside or digest_file(self._download(folder / name, draft / name)) != digests[name]:
                raise MavexError(f"{self._key(folder)}/{name} in {self._url} is damaged; restore it from a backup")

        build_once(folder, lambda draft: _each(lambda name: fetch(draft, name), digests))
        return True

    def push(self, folder: Path) -> None:
        def send(path: Path) -> tuple[str, str]:
            with s3.reaching(self._url):
                self._client.fput_object(self._bucket, self._key(path), str(path), part_size=PART_BYTES)
            return path.relative_to(folder).as_posix(), digest_file(path)

        if not self.holds(folder):
            digests = dict(_each(send, [path for path in folder.rglob("*") if path.is_file()]))
            self.write(_listing(folder), msgspec.json.encode(digests))

    def _key(self, path: Path) -> str:
        return PurePosixPath(self._prefix, path.relative_to(self._root)).as_posix()

    def _download(self, path: Path, target: Path) -> Path:
        draft = target.with_name(f".{uuid.uuid4().hex}.draft")
        with s3.reaching(self._url):
            self._client.fget_object(self._bucket, self._key(path), str(target), tmp_file_path=str(draft))
        return target

    def _put_new(self, path: Path, content: bytes) -> bool:
        """The client has no conditional write, so it only signs the request."""
        with s3.reaching(self._url):
            url = self._client.presigned_put_object(self._bucket, self._key(path), timedelta(minutes=15))
            status = s3.connections().request("PUT", url, content, headers={"If-None-Match": "*"}).status
        if status not in (200, 409, 412):
            raise MavexError(f"{self._url} refused to store {self._key(path)} (HTTP {status}); check the AWS keys")
        return status == 200


def _listing(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.files.json")


def _each(work: Callable[..., T], items: Iterable[object]) -> list[T]:
    with ThreadPoolExecutor(TRANSFERS) as threads:
        return list(threads.map(work, items))
