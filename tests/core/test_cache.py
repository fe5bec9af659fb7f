import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr._core.cache import StageCache, caching, stage
from mlosr._core.digest import digest
from mlosr._core.progress import listening


class Cancelled(BaseException):
    pass


@stage
def ramp(length):
    return np.arange(length, dtype=float)


def test_without_a_cache_a_stage_is_a_plain_call():
    assert ramp(3) is not ramp(3)
    assert ramp(3).flags.writeable


def test_results_are_shared_and_read_only():
    with caching(StageCache(10_000)):
        assert ramp(3) is ramp(3)
        assert not ramp(3).flags.writeable


def test_of_results_that_cost_the_same_the_least_recently_used_goes_first():
    cache = StageCache(20_000, clock=lambda: 0)
    with caching(cache):
        first, second = ramp(1000), ramp(1001)
        ramp(1000)
        ramp(1002)
        ramp(100_000)
        assert cache.n_bytes == 8 * (1000 + 1002)
        assert ramp(1000) is first
        assert ramp(1001) is not second


def test_a_slow_result_outlasts_quick_ones_of_its_size_but_not_for_ever():
    now = [0]
    cache = StageCache(30_000, clock=lambda: now[0])

    def keep(name, seconds):
        def compute():
            now[0] += seconds
            return np.zeros(1000)

        cache.get((name, ""), compute)

    keep("slow", 20)
    for turn in range(100):
        keep(f"quick {turn}", 1)
        assert cache.n_bytes <= 30_000
        assert (f"quick {turn}", "") in cache
        assert turn >= 20 or ("slow", "") in cache
    assert ("slow", "") not in cache


def test_one_changed_cell_changes_the_digest():
    X = np.zeros((1000, 600))
    changed = X.copy()
    changed[517, 311] = 1e-9
    for container in (np.array, sparse.csr_array, pd.DataFrame):
        assert digest(container(X)) == digest(container(X.copy())) != digest(container(changed))
    assert digest(X) != digest(X.reshape(600, 1000))


@pytest.mark.parametrize("first_is_cancelled", [False, True])
def test_a_second_caller_waits_and_takes_over_only_from_a_cancelled_one(first_is_cancelled):
    cache, started, waiting = StageCache(10_000), threading.Event(), threading.Event()

    def slow():
        started.set()
        assert waiting.wait(30)
        if first_is_cancelled:
            raise Cancelled
        return "first"

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cache.get, ("stage", "key"), slow)
        assert started.wait(30)
        with listening(lambda task, done: waiting.set()):
            result = cache.get(("stage", "key"), lambda: "second")
    assert result == ("second" if first_is_cancelled else "first")
    assert isinstance(first.exception(), Cancelled) == first_is_cancelled
    assert cache.computed["stage"] == 1


def test_results_computed_ahead_push_out_only_each_other_and_stay_once_asked_for():
    cache = StageCache(20_000, ahead_bytes=10_000)
    with caching(cache):
        asked = ramp(1000)
    with caching(cache, "owner", ahead=True):
        assert ramp(1000) is asked
        first, _, last = ramp(1001), ramp(1002), ramp(1003)
    with caching(cache):
        assert (ramp(1000) is asked, ramp(1003) is last) == (True, True)
    with caching(cache, "owner", ahead=True):
        assert ramp(1001) is not first
        assert ramp(1003) is last
    cache.discard("owner")
    assert cache.n_bytes == asked.nbytes
