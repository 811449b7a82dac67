"""Holds a training set's cases in a temporary file, so that memory does not grow with the number of questions."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import overload

from mavex.core.codec import pack, unpack
from mavex.core.records import Case


class SpooledCases(Sequence[Case]):
    def __init__(self, folder: Path, cases: Iterable[Case]) -> None:
        """The file lies in `folder` and has no name, so even a killed run leaves nothing."""
        folder.mkdir(parents=True, exist_ok=True)
        self._file, self._starts = tempfile.TemporaryFile(dir=folder), [0]  # noqa: SIM115 (it lives as long as this)
        weakref.finalize(self, self._file.close)
        for case in cases:
            self._starts.append(self._starts[-1] + self._file.write(pack(case)))
        self._file.flush()

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, place: int) -> Case: ...
    @overload
    def __getitem__(self, place: slice) -> list[Case]: ...
    def __getitem__(self, place: int | slice) -> Case | list[Case]:
        if isinstance(row := range(len(self))[place], range):
            return [self[one] for one in row]
        start, end = self._starts[row : row + 2]
        return unpack(os.pread(self._file.fileno(), end - start, start), Case)
