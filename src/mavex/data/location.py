"""Where a data folder is: on this machine, or in S3, from where it is copied into the home's cache."""

from pathlib import Path

import msgspec
from filelock import FileLock

from mavex.api.errors import MavexError
from mavex.core import progress
from mavex.core.digests import digest
from mavex.core.workers import map_on
from mavex.storage.atomic import write_file
from mavex.storage.home import Home
from mavex.storage.store import Store, parse_listing

TRANSFERS = 8


def data_folder(home: Home, location: str | Path) -> Path:
    """A local folder as it is, or an up-to-date copy of an `s3://` one."""
    return _copy(home, str(location)) if str(location).startswith("s3://") else Path(location)


def _copy(home: Home, url: str) -> Path:
    """Fetch the objects that are new or changed, and delete the copies of those that have gone."""
    from mavex.storage import s3

    client, (bucket, prefix) = s3.connect(), s3.split_url(url)
    prefix, folder = prefix and f"{prefix}/", home.cache / f"data-{digest(url.rstrip('/'))}"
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
        held = parse_listing(Store().read(listing) or b"") or {}
        held = {name: tag for name, tag in held.items() if tags.get(name) == tag and (folder / name).is_file()}
        for path in folder.rglob("*"):
            if path.is_file() and path.relative_to(folder).as_posix() not in held:
                path.unlink()
        new = [name for name in tags if name not in held]
        try:
            for _, name in zip(progress.track("Copying data", new), map_on(range(TRANSFERS), fetch, new), strict=True):
                held[name] = tags[name]
        finally:
            write_file(listing, msgspec.json.encode(held))
    return folder
