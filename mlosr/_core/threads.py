"""Work that releases the GIL, spread over the cores while the calling thread reports progress."""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from mlosr._core.progress import report

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8

_find_thread_pools = functools.cache(ThreadpoolController)
_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_holders = 0


def n_threads() -> int:
    """How many threads a computation may use, within the process's CPU affinity and quota."""
    return min(joblib.cpu_count(), _MAX_THREADS)


def map_in_threads(function: Callable[[Item], Result], items: Iterable[Item], task: str) -> list[Result]:
    """`function` of each item, in order. Keep items short: cancelling lets the running ones finish."""
    pool = ThreadPoolExecutor(n_threads())
    try:
        items = list(items)
        futures: list[Future[Result]] = []
        pending: set[Future[Result]] = set()
        while pending or len(futures) < len(items):
            # Only a few at a time, so that the work pauses when the listener holds this thread.
            started = [
                pool.submit(function, item)
                for item in items[len(futures) :][: 2 * n_threads() - len(pending)]
            ]
            report(task, (len(futures) - len(pending)) / len(items))
            futures += started
            pending = wait([*pending, *started], timeout=0.1, return_when=FIRST_COMPLETED).not_done
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def call_in_thread(function: Callable[[], Result], task: str) -> Result:
    """The result of a long call that reports no progress. This thread reports while it waits."""
    return map_in_threads(lambda call: call(), [function], task)[0]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keeps BLAS from starting threads, whose busy waiting makes small products crawl on shared cores.

    The setting belongs to the whole process, so the first caller sets it and the last restores it.
    """
    global _blas_holders
    with _blas_lock:
        if _blas_holders == 0:
            _blas_limit.enter_context(_find_thread_pools().limit(limits=1, user_api="blas"))
        _blas_holders += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holders -= 1
            if _blas_holders == 0:
                _blas_limit.close()


@contextmanager
def one_openmp_thread() -> Iterator[None]:
    """Keeps scikit-learn's loops in the calling thread, so that their sums are taken in one order."""
    with _find_thread_pools().select(user_api="openmp").limit(limits=1):
        yield
