"""Work that releases the GIL, spread over the cores while the calling thread reports progress."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from mlosr._core.progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item], task: str) -> list[Result]:
    """`function` of each item, in order. Keep items short: cancelling lets the running ones finish."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        futures = [pool.submit(function, item) for item in items]
        pending = set(futures)
        while pending:
            report(task, 1 - len(pending) / len(futures))
            pending = wait(pending, timeout=0.1).not_done
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
