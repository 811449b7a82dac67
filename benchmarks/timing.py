"""Clocks, and the lines of the results."""

import time
from collections.abc import Callable, Sequence

import numpy as np


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def row(name: str, result: str) -> None:
    print(f"| {name} | {result} |", flush=True)


def compare(name: str, ours: Sequence[float], theirs: Sequence[float]) -> None:
    fast, slow = np.median(ours), np.median(theirs)
    row(name, f"{fast:.3f} s against {slow:.3f} s: {slow / fast:.1f}x (medians of {len(ours)})")
