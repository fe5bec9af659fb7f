"""Looking ahead: a browser asks for the frames of a slider's other stops, and idle cores make them."""

import asyncio
import secrets
import threading
import weakref
from dataclasses import dataclass

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from mlosr._core.cache import active_owner, caching
from mlosr._core.checks import InputError
from mlosr._core.fit_queue import Job
from mlosr._core.memory import TooLargeError, watching_memory
from mlosr._core.progress import listening
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames import Frame, Frames
from mlosr.workbench.shell.waiting import CACHE, QUEUE

_OFFER = "_offered_frames"
_MOST_BYTES = 500e6
_POLL_SECONDS = 0.1
_NO_STORE = {"Cache-Control": "no-store"}


@dataclass(eq=False)
class _Offer:
    """The frames that one visitor's page may ask for. The token is a secret that only that page is told."""

    token: str
    frames: Frames
    owner: str | None


class _GaveWayError(Exception):
    """The frame is no longer wanted, or a visitor needs the core."""


# The session holds its offer, which therefore ends with it.
_offers: weakref.WeakValueDictionary[str, _Offer] = weakref.WeakValueDictionary()


def offer(frames: Frames) -> str:
    """Lets this visitor's browser ask for these frames, in place of any others. Returns its token."""
    held = st.session_state.get(_OFFER)
    new = _Offer(held.token if held else secrets.token_urlsafe(), frames, active_owner())
    st.session_state[_OFFER] = _offers[new.token] = new
    return new.token


def withdraw() -> None:
    """Ends the visitor's offer, which holds their data."""
    if held := st.session_state.pop(_OFFER, None):
        del _offers[held.token]


async def _answer(request: Request) -> Response:
    """A frame, or the reason for none: 404 or 503 if asking later may help, 413 if too large, or 422."""
    offered = _offers.get(request.headers.get("Frames-Token", ""))
    if offered is None or offered.frames.key != request.headers.get("Frames-Key"):
        return Response(status_code=404, headers=_NO_STORE)
    job, is_unwanted = Job(), threading.Event()
    try:
        values = {
            name: PARAMETERS[name].from_text([request.query_params.get(name, "")])
            for name in offered.frames.values
        }
        if offered.frames.is_large:
            raise TooLargeError("These frames are not made ahead.")
        if not QUEUE.borrow(job):
            raise _GaveWayError
        making = asyncio.create_task(asyncio.to_thread(_make, offered, values, job, is_unwanted))
        while (await asyncio.wait([making], timeout=_POLL_SECONDS))[1]:
            if await request.is_disconnected():
                is_unwanted.set()
        return JSONResponse(making.result(), headers=_NO_STORE)
    except _GaveWayError:
        return Response(status_code=503, headers=_NO_STORE)
    except InputError as error:
        return Response(status_code=413 if isinstance(error, TooLargeError) else 422, headers=_NO_STORE)
    finally:
        is_unwanted.set()
        QUEUE.leave(job)


def _make(offered: _Offer, values: dict[str, float], job: Job, is_unwanted: threading.Event) -> Frame:
    def give_way(*_: object) -> None:
        # It ends and does not pause, as a visitor may be about to wait for the stage that it holds.
        if is_unwanted.is_set() or offered.token not in _offers or not QUEUE.borrow(job):
            raise _GaveWayError

    def refuse_large(n_bytes: float) -> None:
        if n_bytes > _MOST_BYTES:
            raise TooLargeError("This frame needs too much memory to be made ahead.")

    try:
        with caching(CACHE, offered.owner, ahead=True), listening(give_way), watching_memory(refuse_large):
            return offered.frames.make(values)
    finally:
        if offered.owner and offered.token not in _offers:
            # The upload was removed meanwhile, and its last stage must not outlive it.
            CACHE.discard(offered.owner)


ROUTE = Route("/{base:path}frames.json", _answer)
