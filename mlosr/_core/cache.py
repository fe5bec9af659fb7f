"""The stage cache, which memoises pure functions by their arguments, within a byte limit."""

import functools
import sys
import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.digest import digest
from mlosr._core.progress import report

Arguments = ParamSpec("Arguments")
Item = TypeVar("Item")
Result = TypeVar("Result")
Key = tuple[str, str]

WAITING = "Waiting for the same computation, already under way"


class StageCache:
    """A thread-safe store of the stages' results, which drops the least recently used first."""

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.n_bytes = 0
        self.computed: Counter[str] = Counter()
        """How many times each stage has run to its end."""
        self._entries: OrderedDict[Key, tuple[Any, int, str | None]] = OrderedDict()
        self._running: dict[Key, threading.Event] = {}
        self._lock = threading.RLock()
        self._computing_items = threading.RLock()

    def get(self, key: Key, compute: Callable[[], Result], owner: str | None = None) -> Result:
        """The result stored under `key`, computed first if there is none.

        One caller computes a key while the others wait, and take over if it fails or is cancelled.
        """
        while True:
            with self._lock:
                if key in self._entries:
                    self._entries.move_to_end(key)
                    return self._entries[key][0]
                finished = self._running.get(key)
                if finished is None:
                    finished = self._running[key] = threading.Event()
                    break
            while not finished.wait(0.1):
                report(WAITING)
        try:
            result = compute()
            self._store(key, result, owner)
            return result
        finally:
            with self._lock:
                del self._running[key]
            finished.set()

    def get_each(
        self, items: Mapping[Key, Item], compute: Callable[[list[Item]], Iterable[Result]], owner: str | None
    ) -> list[Result]:
        """The result for each item. Those that are not stored yet are computed in one call."""
        # One caller computes at a time, so that no two do the same work.
        with self._computing_items:
            with self._lock:
                found = {key: self._entries[key][0] for key in items if key in self._entries}
                for key in found:
                    self._entries.move_to_end(key)
            if missing := [key for key in items if key not in found]:
                for key, result in zip(missing, compute([items[key] for key in missing]), strict=True):
                    self._store(key, result, owner)
                    found[key] = result
            return [found[key] for key in items]

    def __contains__(self, key: Key) -> bool:
        with self._lock:
            return key in self._entries

    def discard(self, owner: str) -> None:
        """Drops the results that were computed for this owner."""
        with self._lock:
            for key in [key for key, entry in self._entries.items() if entry[2] == owner]:
                self.n_bytes -= self._entries.pop(key)[1]

    def _store(self, key: Key, result: object, owner: str | None) -> None:
        size = _freeze_and_measure(result, set())
        with self._lock:
            self.computed[key[0]] += 1
            if size > self.max_bytes:
                return
            self._entries[key] = (result, size, owner)
            self.n_bytes += size
            while self.n_bytes > self.max_bytes:
                _, (_, freed, _) = self._entries.popitem(last=False)
                self.n_bytes -= freed


_active: ContextVar[tuple[StageCache | None, str | None]] = ContextVar("stage_cache", default=(None, None))


@contextmanager
def caching(cache: StageCache | None, owner: str | None = None) -> Iterator[None]:
    """Makes `cache` the one that stages use inside the block. None turns caching off."""
    token = _active.set((cache, owner))
    try:
        yield
    finally:
        _active.reset(token)


@contextmanager
def sharing_stages(max_bytes: int) -> Iterator[None]:
    """Runs the block with the active cache or, if there is none, with a temporary one of that size."""
    cache, owner = _active.get()
    with caching(cache or StageCache(max_bytes), owner):
        yield


def stage(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a pure function as cacheable. With no cache active it is a plain call.

    The result's arrays become read-only, so it must not hold an array that a caller owns.
    A stage does not warn, as a hit would be silent: it returns what the caller needs to.
    """

    @functools.wraps(function)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        cache, owner = _active.get()
        if cache is None:
            return function(*args, **kwargs)
        return cache.get(_key(function, args, kwargs), lambda: function(*args, **kwargs), owner)

    return cached


_OWNERLESS_ITEMS = StageCache(250_000_000)


def cached_each(
    name: str, items: Iterable[Item], compute: Callable[[list[Item]], Iterable[Result]]
) -> list[Result]:
    """The cached result for each of these distinct items, such as texts. `name` identifies the function.

    An owner's results are in the active cache, and leave it with the owner's others. The rest stay in the
    process, whether or not a cache is active.
    """
    cache, owner = _active.get()
    store = cache if cache is not None and owner is not None else _OWNERLESS_ITEMS
    return store.get_each({(name, digest(item)): item for item in items}, compute, owner)


def is_cached(function: Callable[Arguments, Any], *args: Arguments.args, **kwargs: Arguments.kwargs) -> bool:
    """Whether the result of this call of a stage is in the cache."""
    cache, _ = _active.get()
    return cache is not None and _key(function, args, kwargs) in cache


def _key(function: Callable[..., Any], args: object, kwargs: object) -> Key:
    return f"{function.__module__.removeprefix('mlosr.')}.{function.__qualname__}", digest((args, kwargs))


def _freeze_and_measure(value: Any, seen: set[int]) -> int:
    """Makes the arrays in `value` read-only, and returns about how many bytes it holds."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        # A view keeps the whole of its base alive.
        return value.base.nbytes if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, pd.DataFrame | pd.Series):
        return int(np.sum(value.memory_usage(deep=True)))
    if sparse.issparse(value):
        # SciPy would otherwise do this in place later, and fail on the frozen arrays.
        value.sum_duplicates()
    if isinstance(value, Mapping):
        parts = [*value.keys(), *value.values()]
    elif isinstance(value, tuple | list | set | frozenset):
        parts = list(value)
    else:
        parts = [] if callable(value) else list(getattr(value, "__dict__", {}).values())
    return sys.getsizeof(value) + sum(_freeze_and_measure(part, seen) for part in parts)
