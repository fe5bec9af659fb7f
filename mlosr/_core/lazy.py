"""A `cached_property` whose instances do not wait for each other."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

Value = TypeVar("Value")


def cached_property(function: Callable[..., Value]) -> functools.cached_property[Value]:  # noqa: TID251
    """That of functools, without the one lock that Python 3.11 shares among all instances.

    A visitor who waits for a core while holding that lock would stop those who have the cores, for ever.
    """
    descriptor = functools.cached_property(function)  # noqa: TID251
    descriptor.lock = nullcontext()  # type: ignore[attr-defined]
    return descriptor
