import threading
from concurrent.futures import ThreadPoolExecutor

from mlosr._core.lazy import cached_property


def test_two_instances_compute_at_the_same_time_and_each_once():
    both_inside, calls = threading.Barrier(2, timeout=30), []

    class Experiment:
        @cached_property
        def problem(self):
            calls.append(self)
            return both_inside.wait()

    experiments = [Experiment(), Experiment()]
    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(lambda one: one.problem, experiments)) == [0, 1]
    assert sorted(one.problem for one in experiments) == [0, 1]
    assert len(calls) == 2
