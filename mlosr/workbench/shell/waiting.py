"""Computing for a page: with the shared cache and queue, a progress bar, cancelling, and errors in words."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import StopException

from mlosr._core.cache import WAITING, StageCache
from mlosr._core.checks import InputError
from mlosr._core.fit_queue import FitQueue, Job
from mlosr._core.memory import watching_memory
from mlosr._core.progress import Listener, listening
from mlosr._core.threads import n_threads
from mlosr.workbench.shell.text import message, plain

_CACHE_BYTES = int(os.environ.get("MLOSR_CACHE_MB", "1000")) * 10**6

CACHE = StageCache(max_bytes=_CACHE_BYTES, ahead_bytes=_CACHE_BYTES // 4)
"""The cache that all visitors share. A result is found only by the content that it was computed from."""

QUEUE = FitQueue(n_threads(), max_bytes=int(os.environ.get("MLOSR_FITS_MB", "4000")) * 10**6)

_USE, _RUN, _KEEPS_FIT = "_recent_use", "_run", "_keeps_fit"
_HANDOVER_SECONDS = 0.3
_HALF_LIFE_OF_USE = 30
_QUIET_SECONDS = 0.3
_REDRAW_SECONDS = 0.15

_remark = ContextVar("progress_remark", default="The results shown are out of date.")


class _Run:
    """A run of a page. One that `keeps_fit` needs the fit of the run before it, which then goes on."""

    def __init__(self, keeps_fit: bool) -> None:
        self.keeps_fit, self.has_ended = keeps_fit, False
        self._next: _Run | None = None
        self._is_followed = threading.Event()

    def follow_with(self, run: "_Run") -> None:
        self._next = run
        self._is_followed.set()

    def is_still_wanted(self) -> bool:
        """Whether a later run waits for this one's fit. It begins just after this one is stopped."""
        self._is_followed.wait(_HANDOVER_SECONDS)
        later = self._next
        return bool(later and later.keeps_fit and (not later.has_ended or later.is_still_wanted()))


def keep_fit() -> None:
    """The callback of a widget that changes no setting, and so should not restart a fit under way."""
    st.session_state[_KEEPS_FIT] = True


@contextmanager
def working() -> Iterator[None]:
    """Shows progress in a strip that takes no room, so that the last result stays where it is.

    A mistake that the visitor can mend ends the page with its message.
    """
    strip = st.container(key="status").empty()
    next_draw = time.monotonic() + _QUIET_SECONDS

    run = _Run(keeps_fit=st.session_state.pop(_KEEPS_FIT, False))
    if earlier := st.session_state.get(_RUN):
        earlier.follow_with(run)
    st.session_state[_RUN] = run

    def show(words: str, done: float | None) -> None:
        nonlocal next_draw
        try:
            # Any use of the session's state raises if the visitor has left, or a newer run has begun.
            st.session_state.get("seed")
            if time.monotonic() >= next_draw:
                strip.progress(done or 0.0, f"{plain(words)}… {_remark.get()}")
                next_draw = time.monotonic() + _REDRAW_SECONDS
        except StopException:
            if not run.is_still_wanted():
                raise

    use = st.session_state.setdefault(_USE, {"seconds": 0.0, "at": 0.0})
    job = Job(earlier_seconds=use["seconds"] * 0.5 ** ((time.monotonic() - use["at"]) / _HALF_LIFE_OF_USE))
    try:
        with queued(job, show), showing_errors():
            yield
    finally:
        run.has_ended = True
        use.update(seconds=job.earlier_seconds + job.seconds, at=time.monotonic())
    strip.empty()


@contextmanager
def keeping_results(remark: str = "No setting has changed yet.") -> Iterator[None]:
    """Marks work that does not invalidate the results on the page."""
    token = _remark.set(remark)
    try:
        yield
    finally:
        _remark.reset(token)


@contextmanager
def queued(job: Job, show: Listener) -> Iterator[None]:
    """Makes the fits inside it take turns with other visitors'. Results that are cached need no turn."""

    def listener(task: str, done: float | None) -> None:
        if task == WAITING:
            # The thread that it waits for may need this one's core.
            QUEUE.leave(job)
        else:
            QUEUE.wait_for_turn(
                job, lambda place: show(f"The server is busy. You are number {place} in line", done)
            )
        show(task, done)

    try:
        with listening(listener), watching_memory(partial(setattr, job, "n_bytes")):
            yield
    finally:
        QUEUE.leave(job)


@contextmanager
def showing_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_error(error)


def show_error(error: InputError) -> None:
    st.error(message(error.message), icon=":material/error:")
