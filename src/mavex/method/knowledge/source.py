"""What a source of text is, and where a source's index lies."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from mavex.api.errors import MavexError
from mavex.data.table import Report, refuse
from mavex.storage.home import Home


class Fact(Struct, frozen=True):
    """A sentence that stands alone. `prominence`, from 0 to 1, says how central it is to its `subject`."""

    text: str
    reference: str
    subject: str
    prominence: float


class TextSource(Protocol):
    def files(self, data: Path) -> list[Path]:
        """This source's files in a data folder, in a fixed order."""

    def count(self, path: Path) -> int:
        """How many records the file has."""

    def read(self, path: Path, skip: int, report: Report = refuse) -> Iterator[Sequence[Fact]]:
        """Each record's sentences, after the first `skip` records."""


def index_folder(home: Home, snapshot: dict[str, str], source: str) -> Path:
    folder = home.knowledge / snapshot[source]
    if not home.store.pull(folder):
        raise MavexError(f"the {source} index is missing from {folder}; restore the store or run again")
    return folder
