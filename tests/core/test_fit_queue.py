import threading

import pytest

from mlosr._core.fit_queue import FitQueue, Job
from mlosr._core.progress import listening
from mlosr._core.threads import map_in_threads, n_threads


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


def places(queue, *jobs):
    return [queue.ask(job) for job in jobs]


def test_as_many_run_as_there_are_cores_and_the_rest_know_their_place(clock):
    queue, jobs = FitQueue(2, 4e9, clock), [Job() for _ in range(5)]
    assert places(queue, *jobs) == [0, 0, 1, 2, 3]
    queue.leave(jobs[0])
    queue.leave(jobs[3])
    assert places(queue, jobs[4], jobs[2], jobs[1], jobs[4]) == [2, 0, 0, 1]


def test_a_newcomer_goes_before_someone_who_has_had_results(clock):
    queue, running, regular, newcomer = FitQueue(1, 4e9, clock), Job(9), Job(2), Job()
    places(queue, running, regular, newcomer)
    assert places(queue, running, regular, newcomer) == [0, 2, 1]


def test_newcomers_do_not_keep_someone_waiting_for_ever(clock):
    queue, running, regular, newcomer = FitQueue(1, 4e9, clock), Job(), Job(2), Job()
    places(queue, running, regular)
    clock.now = 11
    assert places(queue, newcomer, regular) == [2, 1]


def test_a_long_fit_pauses_for_a_short_one_and_then_goes_on(clock):
    queue, long, short = FitQueue(2, 4e9, clock), Job(), Job()
    queue.ask(long)
    clock.now = 5
    assert places(queue, long, short, long) == [0, 0, 1]
    queue.leave(short)
    assert queue.ask(long) == 0


def test_a_stream_of_short_fits_does_not_starve_a_long_one(clock):
    queue, long, shorts, turns = FitQueue(1, 4e9, clock), Job(n_bytes=1e9), [Job(), Job()], 0
    places(queue, *shorts)
    for step in range(200):
        clock.now = step / 4
        turns += queue.ask(long) == 0
        if queue.ask(shorts[0]) == 0:
            queue.ask(long)
            queue.leave(shorts.pop(0))
            queue.ask(long)
            shorts.append(Job())
            places(queue, *shorts)
    assert 8 <= turns <= 25


def test_large_fits_wait_for_memory_and_small_ones_do_not(clock):
    queue, first, second, small = (
        FitQueue(4, 4e9, clock),
        Job(n_bytes=3.9e9),
        Job(n_bytes=2e9),
        Job(n_bytes=2e8),
    )
    assert places(queue, first, second, small) == [0, 1, 0]
    assert queue.ask(first) > 0
    queue.leave(small)
    assert places(queue, second, first) == [2, 0]
    queue.leave(first)
    assert queue.ask(second) == 0


def test_a_fit_that_is_larger_than_the_budget_runs_alone(clock):
    queue = FitQueue(2, 1e9, clock)
    assert places(queue, Job(n_bytes=3e9), Job(n_bytes=5e8)) == [0, 1]


def test_two_jobs_that_both_need_more_memory_do_not_block_each_other(clock):
    queue, first, second = FitQueue(2, 4e9, clock), Job(n_bytes=2e9), Job(n_bytes=2e9)
    assert places(queue, first, second) == [0, 0]
    first.n_bytes = second.n_bytes = 3e9
    assert sorted(places(queue, first, second, first, second)[2:]) == [0, 1]


def test_threads_take_turns_and_all_finish():
    queue, inside, most = FitQueue(2, 4e9), set(), []

    def work():
        queue.wait_for_turn(job := Job(), lambda place: None)
        inside.add(job)
        threading.Event().wait(0.005)
        most.append(len(inside))
        inside.remove(job)
        queue.leave(job)

    threads = [threading.Thread(target=work) for _ in range(20)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (len(most), max(most)) == (20, 2)


def test_a_pool_starts_no_more_work_while_its_listener_waits():
    done, ahead = [], []

    def listener(task, share):
        threading.Event().wait(0.002)
        ahead.append(len(done) - round(100 * share))

    with listening(listener):
        assert map_in_threads(lambda item: done.append(item) or item, range(100), "") == list(range(100))
    assert max(ahead) <= 2 * n_threads()


def test_cores_are_lent_only_while_no_job_wants_one(clock):
    queue, borrowers, job = FitQueue(2, 4e9, clock), [Job() for _ in range(3)], Job()
    assert list(map(queue.borrow, borrowers)) == [True, True, False]
    assert queue.ask(job) == 0
    assert not any(map(queue.borrow, borrowers))
    queue.leave(job)
    queue.leave(borrowers[0])
    assert queue.borrow(borrowers[2])
