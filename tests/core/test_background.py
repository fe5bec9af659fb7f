import threading

import pytest

from mlosr._core.background import in_background
from mlosr._core.cache import StageCache, caching, stage
from mlosr._core.progress import listening, report


def test_the_results_come_in_order_and_are_cached_for_the_callers_owner():
    cache, square = StageCache(10**6), stage(lambda number: number**2)
    with caching(cache, "visitor"), in_background(square, range(5), "Squaring") as results:
        assert results() == [0, 1, 4, 9, 16]
    assert cache.n_bytes > 0
    cache.discard("visitor")
    assert cache.n_bytes == 0


def test_a_jobs_error_reaches_the_caller():
    with (
        in_background(lambda number: 1 / number, [1, 0], "Dividing") as results,
        pytest.raises(ZeroDivisionError),
    ):
        results()


def test_cancelling_the_caller_ends_the_jobs_and_only_the_caller_is_listened_to():
    started, ended, heard = threading.Event(), threading.Event(), []

    def endless(_):
        started.set()
        try:
            while True:
                report("Inside")
        finally:
            ended.set()

    def cancel(task, _):
        heard.append((task, threading.current_thread()))
        started.wait()
        raise KeyboardInterrupt

    with (
        pytest.raises(KeyboardInterrupt),
        listening(cancel),
        in_background(endless, [0], "Waiting") as results,
    ):
        results()
    assert ended.is_set()
    assert heard == [("Waiting", threading.current_thread())]
