"""Progress reports and cancellation for long computations."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
"""A function of the task's name and the share that is done, if known. It cancels by raising."""

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Sends the progress that is reported inside the block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(task: str, done: float | None = None) -> None:
    """Sends the current task and the share done to the listener, if any, which may raise to cancel."""
    listener = _listener.get()
    if listener is not None:
        listener(task, done)


@contextmanager
def reporting_as(task: str, done: float) -> Iterator[None]:
    """Reports one step of a larger task. Reports from inside the block are replaced by this one."""
    report(task, done)
    listener = _listener.get()
    with listening(None if listener is None else lambda *_: listener(task, done)):
        yield
