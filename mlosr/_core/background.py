"""Long jobs that run beside the calling thread, and are paused and cancelled with it."""

import contextvars
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from mlosr._core.progress import listening, report
from mlosr._core.threads import one_blas_thread

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each job holds its own kernel in memory.
_N_WORKERS = 2


@contextmanager
def in_background(
    function: Callable[[Item], Result], items: Iterable[Item], task: str
) -> Iterator[Callable[[], list[Result]]]:
    """Starts `function` on the items, and gives a function that waits for the results, in order.

    The jobs use the caller's stage cache. When they report, they wait for as long as the caller's listener
    holds the caller, and they stop if the block has ended.
    """
    outside, pause, has_ended = contextvars.copy_context(), threading.Lock(), threading.Event()

    def from_caller(name: str, done: float | None) -> None:
        with pause:
            outside.copy().run(report, name, done)

    def from_job(*_: object) -> None:
        with pause:
            if has_ended.is_set():
                raise CancelledError

    def job(item: Item) -> Result:
        with listening(from_job):
            return function(item)

    def results() -> list[Result]:
        while pending := wait(futures, timeout=0.05).not_done:
            report(task, 1 - len(pending) / len(futures))
        return [future.result() for future in futures]

    with one_blas_thread(), listening(from_caller):
        pool = ThreadPoolExecutor(_N_WORKERS)
        try:
            futures = [pool.submit(outside.copy().run, job, item) for item in items]
            yield results
        finally:
            has_ended.set()
            # Waiting keeps a job from caching a result after its owner's results were dropped.
            pool.shutdown(cancel_futures=True)
