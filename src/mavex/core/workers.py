"""Works through items on a few threads. One question at a time leaves cores idle between its small steps."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

# Each worker holds its own parser and activations, about 0.6 GB.
MAX_WORKERS = 4
# NumPy only sees small matrices here, and its idle threads would spin on the cores that the networks need.
SINGLE_THREADED_BLAS = {"OPENBLAS_NUM_THREADS": "1"}


def worker_count() -> int:
    return min(len(os.sched_getaffinity(0)), MAX_WORKERS)


def map_on[W, T, R](workers: Sequence[W], work: Callable[[W, T], R], items: Iterable[T]) -> Iterator[R]:
    """Each item's result, in order. No two threads use one worker at once."""
    idle: SimpleQueue[W] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(item: T) -> R:
        worker = idle.get()
        try:
            return work(worker, item)
        finally:
            idle.put(worker)

    running: deque[Future[R]] = deque()
    with ThreadPoolExecutor(len(workers)) as threads:
        for item in items:
            running.append(threads.submit(run, item))
            if len(running) > 2 * len(workers):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
