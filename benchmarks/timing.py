"""Clocks, memory, and the lines of the results."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import psutil

from mavex.storage.home import Home


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def command_seconds(home: Home, *arguments: object) -> float:
    command = [Path(sys.executable).with_name("mavex"), *map(str, arguments)]
    start = time.perf_counter()
    result = subprocess.run(command, env=os.environ | {"MAVEX_HOME": str(home.root)}, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return time.perf_counter() - start


def gigabytes(pid: int, *, files: bool) -> float:
    """Resident in a process and its descendants, with or without mapped `files`, which the system can take back."""
    total = 0
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in (root := psutil.Process(pid), *root.children(recursive=True)):
            memory = process.memory_info()
            total += memory.rss - (0 if files else memory.shared)
    return total / 1e9


def cost(pid: int, is_running: Callable[[], bool]) -> str:
    """Waits for a process that has just started. Its peak memory leaves out mapped files."""
    start, peak = time.perf_counter(), 0.0
    while is_running():
        peak = max(peak, gigabytes(pid, files=False))
        time.sleep(0.2)
    return f"{time.perf_counter() - start:.1f} s, {peak:.2f} GB of memory"


def job_cost(job: Callable[..., object], *arguments: object) -> str:
    """In a process of its own, whose start and imports are counted."""
    (process := multiprocessing.get_context("spawn").Process(target=job, args=arguments)).start()
    spent = cost(process.pid, process.is_alive)
    if process.exitcode:
        sys.exit(f"{job.__name__} failed")
    return spent


def row(name: str, result: str) -> None:
    print(f"| {name} | {result} |", flush=True)


def compare(name: str, ours: Sequence[float], theirs: Sequence[float]) -> None:
    fast, slow = np.median(ours), np.median(theirs)
    row(name, f"{fast:.3f} s against {slow:.3f} s: {slow / fast:.2f}x (medians of {len(ours)})")
