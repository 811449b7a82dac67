"""Progress of long steps. Tasks run in processes of their own, so they report through a file that the command shows."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

T = TypeVar("T")
CHANNEL = "MAVEX_PROGRESS"


class Update(msgspec.Struct, frozen=True):
    step: str
    done: int
    total: int


def report(step: str, done: int, total: int) -> None:
    if path := os.environ.get(CHANNEL):
        with Path(path).open("ab") as file:
            file.write(msgspec.json.encode(Update(step, done, total)) + b"\n")


def track(step: str, items: Collection[T]) -> Iterator[T]:
    for done, item in enumerate(items):
        report(step, done, len(items))
        yield item
    if items:
        report(step, len(items), len(items))
