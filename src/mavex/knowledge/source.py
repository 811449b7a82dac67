"""What a source of text is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from mavex.data.table import Report, refuse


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
