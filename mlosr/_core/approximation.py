"""Checks of the arguments that choose between an exact method and an approximation for large data."""

from numbers import Integral
from typing import Any

import numpy as np

from mlosr._core.checks import InputError


def check_approximate(approximate: Any) -> None:
    """Refuses an `approximate` argument that is not "auto", True or False."""
    if not (isinstance(approximate, bool | np.bool_) or _is_auto(approximate)):
        raise InputError(f'approximate is {approximate!r}. Use "auto", True or False.')


def approximates(approximate: bool | str, *, is_large: bool) -> bool:
    """Whether to approximate: as asked, or for "auto" if the data is large."""
    return is_large if _is_auto(approximate) else bool(approximate)


def check_limit(name: str, limit: Any) -> None:
    """Refuses an invalid limit on the rows that a method uses at once, such as a kernel's rank."""
    is_count = isinstance(limit, Integral) and not isinstance(limit, bool) and int(limit) > 0
    if not (limit is None or _is_auto(limit) or is_count):
        raise InputError(f'{name} is {limit!r}. Use "auto", a whole number of at least 1, or None for exact.')


def resolve_limit(limit: int | str | None, n_rows: int, *, automatic: int, exact_rows: int) -> int | None:
    """The limit to use on `n_rows` rows, or None for the exact method.

    "auto" is exact up to `exact_rows`, and `automatic` beyond.
    """
    if _is_auto(limit):
        return automatic if n_rows > exact_rows else None
    return None if limit is None or int(limit) >= n_rows else int(limit)


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"
