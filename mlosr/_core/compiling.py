"""The decorator that compiles loops with Numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Numba's `njit`, releasing the GIL, and keeping the machine code on disk where that is possible."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(nogil=True, cache=True, **options)(function)
        except RuntimeError:
            # Numba found no folder to write to, as in a read-only install with no home.
            return njit(nogil=True, **options)(function)

    return decorate
