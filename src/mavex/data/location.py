"""Where a data folder is: on this machine, or in S3, from where it is copied into the home's cache."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.digests import digest
from mavex.core.records import Question
from mavex.core.workers import map_on
from mavex.data.table import Row
from mavex.storage.atomic import write_file
from mavex.storage.home import Home

T = TypeVar("T", Row, Question)
TRANSFERS = 8


def data_folder(home: Home, location: str | Path) -> Path:
    """A local folder as it is, or an up-to-date copy of an `s3://` one."""
    if not _in_s3(location):
        return Path(location)
    return _copy(home, str(location), lambda _: True)


def with_local_photos(home: Home, location: str | Path, items: Sequence[T]) -> list[T]:
    """For rows that were read in another home. Only their photos are copied."""
    if not _in_s3(location):
        return list(items)
    marker = f"/{_copy_name(str(location))}/"
    names = {item.photo: item.photo.partition(marker)[2] for item in items if item.photo and marker in item.photo}
    folder = _copy(home, str(location), set(names.values()).__contains__)
    return [replace(item, photo=str(folder / names[item.photo])) if item.photo in names else item for item in items]


def _in_s3(location: str | Path) -> bool:
    return str(location).startswith("s3://")


def _copy_name(url: str) -> str:
    return f"data-{digest(url.rstrip('/'))}"


def _copy(home: Home, url: str, wanted: Callable[[str], bool]) -> Path:
    """Fetch the wanted objects that are new or changed, and delete the copies of those that have gone."""
    from mavex.storage import s3

    client, (bucket, prefix) = s3.connect(), s3.split_url(url)
    prefix, folder = prefix and f"{prefix}/", home.cache / _copy_name(url)
    with s3.reaching(url):
        found = client.list_objects(bucket, prefix, recursive=True)
        tags = {str(one.object_name).removeprefix(prefix): str(one.etag) for one in found}
    # A key is any text: one may stand for a folder, or point out of it.
    tags = {name: tag for name, tag in tags.items() if not {"", ".", ".."} & set(name.split("/"))}
    if not tags:
        raise MavexError(f"there is nothing under {url}")

    def fetch(_: int, name: str) -> str:
        with s3.reaching(url):
            # The client goes on from the draft, which must not be a part of other content.
            draft = folder.with_name(f".{folder.name}-{digest(name, tags[name])}.draft")
            client.fget_object(bucket, prefix + name, str(folder / name), tmp_file_path=str(draft))
        return name

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        listing = folder.with_suffix(".json")
        held = msgspec.json.decode(listing.read_bytes(), type=dict[str, str]) if listing.exists() else {}
        held = {name: tag for name, tag in held.items() if tags.get(name) == tag and (folder / name).is_file()}
        for path in folder.rglob("*"):
            if path.is_file() and path.relative_to(folder).as_posix() not in held:
                path.unlink()
        new = [name for name in tags if wanted(name) and name not in held]
        try:
            for _, name in zip(progress.track("Copying data", new), map_on(range(TRANSFERS), fetch, new), strict=True):
                held[name] = tags[name]
        finally:
            write_file(listing, msgspec.json.encode(held))
    return folder
