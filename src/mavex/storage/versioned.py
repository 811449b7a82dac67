"""Reads the store's small JSON records, each of which carries a format version."""

from pathlib import Path

import msgspec

from mavex.api.errors import MavexError
from mavex.storage.home import Home


class DamagedError(MavexError):
    """The record cannot be read in any format."""


class _Header(msgspec.Struct):
    format: int


def read_record[T](home: Home, path: Path, kind: type[T], expected_format: int) -> T | None:
    if (content := home.store.read(path)) is None:
        return None
    try:
        if (found := msgspec.json.decode(content, type=_Header).format) != expected_format:
            raise MavexError(f"{path} has format {found}, and this mavex reads {expected_format}; upgrade mavex")
        return msgspec.json.decode(content, type=kind)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise DamagedError(f"{path} is damaged ({error}); restore it from a backup, or delete it") from None
