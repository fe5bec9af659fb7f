"""The stage cache, which memoises pure functions by their arguments, within a byte limit."""

import functools
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, ParamSpec, TypeVar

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

# A full store makes some room to spare, so that it sorts its results seldom.
_SHARE_KEPT = 0.9


class CachedResult(NamedTuple):
    result: Any
    n_bytes: int
    owner: str | None
    seconds: float
    """How long it took to compute."""


class _Store:
    """Results within a byte limit, which are dropped by the GreedyDual-Size rule.

    A result's credit is its seconds for each byte, on top of the credit of the last one dropped before its
    last use. So large matrices that are quickly remade do not push out small fits that took long, and what
    nobody uses goes in the end.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes, self.n_bytes = max_bytes, 0
        self.entries: dict[Key, CachedResult] = {}
        self._credits: dict[Key, float] = {}
        self._last_dropped = 0.0

    def add(self, key: Key, entry: CachedResult) -> None:
        if entry.n_bytes > self.max_bytes:
            return
        if self.n_bytes + entry.n_bytes > self.max_bytes:
            self._shrink_to(_SHARE_KEPT * self.max_bytes - entry.n_bytes)
        self.entries[key] = entry
        self.n_bytes += entry.n_bytes
        self.use(key)

    def pop(self, key: Key) -> CachedResult:
        self.n_bytes -= self.entries[key].n_bytes
        del self._credits[key]
        return self.entries.pop(key)

    def use(self, key: Key) -> Any:
        entry = self.entries[key]
        # Of equal credits, the least recently used goes first.
        self._credits.pop(key, None)
        self._credits[key] = self._last_dropped + entry.seconds / max(entry.n_bytes, 1)
        return entry.result

    def _shrink_to(self, n_bytes: float) -> None:
        for key, credit in sorted(self._credits.items(), key=lambda item: item[1]):
            if self.n_bytes <= n_bytes:
                return
            self._last_dropped = credit
            self.pop(key)


class StageCache:
    """A thread-safe store of the stages' results, which keeps those that save most time for their size.

    Results that are computed ahead have `ahead_bytes` of their own, so they push out none that was asked for.
    """

    def __init__(
        self, max_bytes: int, ahead_bytes: int = 0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._clock = clock
        self.computed: Counter[str] = Counter()
        """How many times each stage has run to its end."""
        self._asked, self._ahead = _Store(max_bytes), _Store(ahead_bytes)
        self._running: dict[Key, threading.Event] = {}
        self._lock = threading.RLock()
        self._computing_items = threading.RLock()

    @property
    def max_bytes(self) -> int:
        return self._asked.max_bytes

    @property
    def n_bytes(self) -> int:
        return self._asked.n_bytes + self._ahead.n_bytes

    def get(
        self, key: Key, compute: Callable[[], Result], owner: str | None = None, ahead: bool = False
    ) -> Result:
        """The result stored under `key`, computed first if there is none.

        One caller computes a key while the others wait, and take over if it fails or is cancelled.
        """
        while True:
            with self._lock:
                if key in self._ahead.entries and not ahead:
                    self._asked.add(key, self._ahead.pop(key))
                for store in (self._asked, self._ahead):
                    if key in store.entries:
                        return store.use(key)
                finished = self._running.get(key)
                if finished is None:
                    finished = self._running[key] = threading.Event()
                    break
            while not finished.wait(0.1):
                report(WAITING)
        try:
            started, result = self._clock(), compute()
            self._store(key, result, owner, self._clock() - started, ahead)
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
                found = {key: self._asked.use(key) for key in items if key in self._asked.entries}
            if missing := [key for key in items if key not in found]:
                started, results = self._clock(), list(compute([items[key] for key in missing]))
                seconds = (self._clock() - started) / len(missing)
                for key, result in zip(missing, results, strict=True):
                    self._store(key, result, owner, seconds)
                    found[key] = result
            return [found[key] for key in items]

    def __contains__(self, key: Key) -> bool:
        with self._lock:
            return key in self._asked.entries or key in self._ahead.entries

    def discard(self, owner: str) -> None:
        """Drops the results that were computed for this owner."""
        with self._lock:
            for store in (self._asked, self._ahead):
                for key in [key for key, entry in store.entries.items() if entry.owner == owner]:
                    store.pop(key)

    def _store(
        self, key: Key, result: object, owner: str | None, seconds: float, ahead: bool = False
    ) -> None:
        entry = CachedResult(result, _freeze_and_measure(result, set()), owner, seconds)
        with self._lock:
            self.computed[key[0]] += 1
            (self._ahead if ahead else self._asked).add(key, entry)


_active: ContextVar[tuple[StageCache | None, str | None, bool]] = ContextVar(
    "stage_cache", default=(None, None, False)
)


@contextmanager
def caching(cache: StageCache | None, owner: str | None = None, *, ahead: bool = False) -> Iterator[None]:
    """Makes `cache` the one that stages use inside the block. None turns caching off.

    `ahead` marks work that nobody has asked for yet.
    """
    token = _active.set((cache, owner, ahead))
    try:
        yield
    finally:
        _active.reset(token)


def active_owner() -> str | None:
    return _active.get()[1]


@contextmanager
def sharing_stages(max_bytes: int) -> Iterator[None]:
    """Runs the block with the active cache or, if there is none, with a temporary one of that size."""
    cache, owner, ahead = _active.get()
    with caching(cache or StageCache(max_bytes), owner, ahead=ahead):
        yield


def stage(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a pure function as cacheable. With no cache active it is a plain call.

    The result's arrays become read-only, so it must not hold an array that a caller owns.
    A stage does not warn, as a hit would be silent: it returns what the caller needs to.
    """

    @functools.wraps(function)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        cache, owner, ahead = _active.get()
        if cache is None:
            return function(*args, **kwargs)
        return cache.get(_key(function, args, kwargs), lambda: function(*args, **kwargs), owner, ahead)

    return cached


_OWNERLESS_ITEMS = StageCache(250_000_000)


def cached_each(
    name: str, items: Iterable[Item], compute: Callable[[list[Item]], Iterable[Result]]
) -> list[Result]:
    """The cached result for each of these distinct items, such as texts. `name` identifies the function.

    An owner's results are in the active cache, and leave it with the owner's others. The rest stay in the
    process, whether or not a cache is active.
    """
    cache, owner, _ = _active.get()
    store = cache if cache is not None and owner is not None else _OWNERLESS_ITEMS
    return store.get_each({(name, digest(item)): item for item in items}, compute, owner)


def is_cached(function: Callable[Arguments, Any], *args: Arguments.args, **kwargs: Arguments.kwargs) -> bool:
    """Whether the result of this call of a stage is in the cache."""
    cache, *_ = _active.get()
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
