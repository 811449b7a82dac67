"""Progress of long steps. Tasks run in processes of their own, so they report through a file that the command shows."""

import logging
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

CHANNEL = "MAVEX_PROGRESS"


class Update(msgspec.Struct, frozen=True):
    step: str
    done: int
    total: int
    notice: bool = False
    """Whether `step` is a line to print, and not the name of a step."""


def report(step: str, done: int, total: int) -> None:
    _send(Update(step, done, total))


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if not _send(Update(line := f"mavex: {self.format(record)}", 0, 0, notice=True)):
            print(line, file=sys.stderr, flush=True)


def show_logs() -> None:
    """Between the bars of the command that shows this process's progress, or else on standard error."""
    logger = logging.getLogger("mavex")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)


def _send(update: Update) -> bool:
    if path := os.environ.get(CHANNEL):
        with Path(path).open("ab") as file:
            file.write(msgspec.json.encode(update) + b"\n")
    return bool(path)


def track[T](step: str, items: Collection[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        report(step, done, len(items))
        yield item
    if items:
        report(step, len(items), len(items))
