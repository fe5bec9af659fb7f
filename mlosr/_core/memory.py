"""The limit on a fit's memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy

MEMORY_LIMIT = 4e9
"""A fit that would need more bytes than this is refused before it starts."""

_listener: ContextVar[Callable[[float], None] | None] = ContextVar("memory_listener", default=None)


class TooLargeError(InputError):
    """A fit that would pass the memory limit. The app answers it with an offer to subsample."""


@contextmanager
def watching_memory(listener: Callable[[float], None]) -> Iterator[None]:
    """Tells the listener how many bytes each fit inside it is about to need."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def check_memory(who: str, needed: float, *remedies: Remedy | str) -> None:
    """Refuses if `needed` bytes are past the limit."""
    if needed > MEMORY_LIMIT:
        raise TooLargeError(
            f"{who} would need about {needed / 1e9:.1f} GB of memory, and the limit is "
            f"{MEMORY_LIMIT / 1e9:g} GB.",
            *remedies,
        )
    if listener := _listener.get():
        listener(needed)


def affordable_share(needed: Callable[[float], float]) -> float:
    """About the largest share of the rows whose `needed` bytes are within the limit."""
    shares = (0.9**step for step in range(200))
    return next((share for share in shares if needed(share) <= MEMORY_LIMIT), 0)
