"""Workers that die, and workers whose parent dies. Only processes that a test started are ended."""

import contextlib
import os
import subprocess
import sys
import time

import psutil
import pytest
from distributed import LocalCluster

from mlosr import InputError
from mlosr.benchmark import workers

WAITING_PARENT = """
import os, time
from mlosr.benchmark.workers import run_tasks

def work(seconds):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(seconds)

list(run_tasks(work, [(60,), (60,)], 2, None))
"""


def results_despite_deaths(folder, n_jobs, scheduler):
    # Defined here so that it travels by value, and a new worker has little to import.
    def square(number, marker):
        if number == 2:
            os._exit(1)
        if number == 6 and not marker.exists():
            marker.touch()
            os._exit(1)
        return number**2

    marker = folder / "died once"
    finished = workers.run_tasks(square, [(number, marker) for number in range(8)], n_jobs, scheduler)
    return sorted((task[0], result) for task, result in finished)


ALL_BUT_THE_DEADLY = list(enumerate([0, 1, None, 9, 16, 25, 36, 49]))


def cluster(folder, **options):
    return LocalCluster(
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=folder,
        **options,
    )


@pytest.mark.slow
def test_only_the_task_that_always_kills_its_process_is_lost(tmp_path):
    assert results_despite_deaths(tmp_path, 2, None) == ALL_BUT_THE_DEADLY


@pytest.mark.slow
def test_only_the_task_that_always_kills_its_dask_worker_is_lost(tmp_path):
    with cluster(tmp_path, n_workers=1, scheduler_kwargs={"allowed_failures": 0}) as running:
        assert results_despite_deaths(tmp_path, 1, running.scheduler_address) == ALL_BUT_THE_DEADLY


def test_a_cluster_with_no_worker_is_not_waited_for_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.1)
    with cluster(tmp_path, n_workers=0) as running, pytest.raises(InputError, match="has had no worker"):
        list(workers.run_tasks(abs, [(1,)], 1, running.scheduler_address))


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="only there does a process learn that its parent is gone")
def test_workers_end_when_their_parent_is_killed():
    launch = [sys.executable, "-c", WAITING_PARENT]
    with subprocess.Popen(launch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        busy = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        parent.kill()
    deadline = time.monotonic() + 30
    while any(map(is_running, busy)) and time.monotonic() < deadline:
        time.sleep(0.05)
    left = list(filter(is_running, busy))
    for process in left:
        process.kill()
    assert not left
