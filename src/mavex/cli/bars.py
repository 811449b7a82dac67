"""Shows the progress that steps report: bars on a terminal, and a line now and then in a log."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import IO

import msgspec
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn, TimeRemainingColumn

from mavex.core.progress import CHANNEL, Update

LINE_EVERY_SECONDS = 30


class _Display:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False)
        columns = (
            "{task.description}",
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TimeRemainingColumn(),
            "left",
        )
        self.bars = Progress(
            *columns, console=self._console, speed_estimate_period=120, disable=not self._console.is_terminal
        )
        self._tasks: dict[str, TaskID] = {}
        self._printed_at: dict[str, float] = {}

    def follow(self, channel: IO[bytes], finished: threading.Event) -> None:
        pending, last = b"", False
        while not last:
            last = finished.wait(0.2)
            *lines, pending = (pending + channel.read()).split(b"\n")
            for line in lines:
                self._show(msgspec.json.decode(line, type=Update))

    def _show(self, update: Update) -> None:
        if update.notice:
            self._console.print(update.step, soft_wrap=True)
            return
        if update.step not in self._tasks:
            self._tasks[update.step] = self.bars.add_task(update.step, completed=update.done)
        self.bars.update(self._tasks[update.step], completed=update.done, total=update.total)
        due = time.monotonic() > self._printed_at.get(update.step, -LINE_EVERY_SECONDS) + LINE_EVERY_SECONDS
        if self.bars.disable and (due or update.done == update.total):
            left = self.bars.tasks[self._tasks[update.step]].time_remaining
            self._console.print(
                f"{update.step}: {update.done}/{update.total}" + (f", {timedelta(seconds=left)} left" if left else "")
            )
            self._printed_at[update.step] = time.monotonic()


@contextmanager
def showing_progress() -> Iterator[None]:
    """On standard error, for this process and its children."""
    display, finished = _Display(), threading.Event()
    with tempfile.NamedTemporaryFile(prefix="mavex-progress-") as channel, display.bars:
        os.environ[CHANNEL] = channel.name
        follower = threading.Thread(target=display.follow, args=(channel, finished))
        follower.start()
        try:
            yield
        finally:
            del os.environ[CHANNEL]
            finished.set()
            follower.join()
