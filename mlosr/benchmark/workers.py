"""Runs tasks in worker processes, locally or on a Dask cluster, and survives a worker's crash."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack
from functools import partial
from typing import Any

import joblib

from mlosr._core.checks import InputError, check_number

Task = tuple[Any, ...]
"""The arguments of one call."""

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.5
_RESUME = "With a folder, the same command resumes the run."


def run_tasks(
    function: Callable[..., Any], tasks: Sequence[Task], n_jobs: int, scheduler: str | None
) -> Iterator[tuple[Task, Any]]:
    """Each task with its result, as they finish. The result is None if the task kills its worker.

    A death takes other tasks with it, so a task is blamed only if its worker dies twice as it runs alone.
    """
    if n_jobs != -1:
        check_number("n_jobs", n_jobs, low=1, whole=True)
    waiting = dict(enumerate(tasks))
    with ExitStack() as stack:
        if scheduler and tasks:
            attempt = partial(_run_on_cluster, stack.enter_context(_connect(scheduler)), function)
        else:
            attempt = partial(_run_locally, n_jobs, function)
        while waiting:
            lost = []
            for number, result in attempt(dict(waiting)):
                if result is None:
                    lost.append(number)
                else:
                    yield waiting.pop(number), result
            for number in lost:
                [(_, result)] = attempt({number: waiting[number]})
                if result is None:
                    [(_, result)] = attempt({number: waiting[number]})
                yield waiting.pop(number), result


def _run_locally(
    n_jobs: int, function: Callable[..., Any], tasks: dict[int, Task]
) -> Iterator[tuple[int, Any]]:
    """Results by task number. A worker's crash ends the attempt, with None for each running task."""
    under_way = set()

    def calls() -> Iterator[Any]:
        for number, task in tasks.items():
            under_way.add(number)
            yield joblib.delayed(_numbered)(number, function, task)

    # One task at a time, so that each is stored as soon as it is finished.
    parallel = joblib.Parallel(
        n_jobs,
        batch_size=1,
        return_as="generator_unordered",
        initializer=_exit_with_parent,
        initargs=(os.getpid(),),
    )
    try:
        for number, result in parallel(calls()):
            under_way.remove(number)
            yield number, result
    except BrokenExecutor:
        yield from ((number, None) for number in sorted(under_way))


def _numbered(number: int, function: Callable[..., Any], task: Task) -> tuple[int, Any]:
    return number, function(*task)


def _exit_with_parent(parent: int) -> None:
    """Makes a worker end once its parent is gone, since a killed parent cannot end it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    # On Windows a worker's parent may be a launcher, and its id never changes.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A scheduler needs Dask. In the checkout, run: pip install ".[dask]"') from error
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one, or check the address."
        ) from error


def _run_on_cluster(
    client: Any, function: Callable[..., Any], tasks: dict[int, Task]
) -> Iterator[tuple[int, Any]]:
    """Results by task number, with None for each task that the scheduler gave up on after crashes."""
    from distributed import KilledWorker

    try:
        numbers = _submit(client, function, tasks)
        while numbers:
            for future in _wait_for_any(client, list(numbers)):
                try:
                    result = future.result()
                except KilledWorker:
                    result = None
                yield numbers.pop(future), result
    except (CancelledError, OSError) as error:
        raise InputError(f"The connection to the Dask scheduler was lost. Restart it. {_RESUME}") from error


def _submit(client: Any, function: Callable[..., Any], tasks: dict[int, Task]) -> dict[Any, int]:
    """Each task's future, with its number. An argument that several tasks share is sent once."""
    arguments = {id(argument): argument for task in tasks.values() for argument in task}
    # Dask advises scattering large data, but would lose it with its worker. A task can be run again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = {key: client.submit(_constant(argument), pure=False) for key, argument in arguments.items()}
    return {
        client.submit(function, *(sent[id(argument)] for argument in task), pure=False): number
        for number, task in tasks.items()
    }


def _constant(value: Any) -> Callable[[], Any]:
    return lambda: value


def _wait_for_any(client: Any, futures: list[Any]) -> set[Any]:
    """The futures that are done, once there are some. Dask itself would wait for ever for a worker."""
    from distributed import wait

    last_staffed = time.monotonic()
    while time.monotonic() - last_staffed < _PATIENCE_SECONDS:
        try:
            return wait(futures, timeout=_POLL_SECONDS, return_when="FIRST_COMPLETED").done
        except TimeoutError:
            if client.nthreads():
                last_staffed = time.monotonic()
    raise InputError(f"The Dask cluster has had no worker for {_PATIENCE_SECONDS} s. Start one. {_RESUME}")
