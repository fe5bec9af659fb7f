"""How often each text has each term. A scan fits many sets of features, and splits each text only once."""

import itertools
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, with_narrow_indices
from mlosr.data.feature_text import reporting, terms


@dataclass(frozen=True, eq=False)
class NumberedTexts:
    """Texts as the numbers of their terms, one text after another."""

    numbers: Array
    starts: Array
    """Where each text starts in `numbers`, and where the last one ends."""
    names: list[str]
    """The term of each number. It may list some that none of these texts has."""

    def counts(self) -> Matrix:
        """A CSC array with a row for each text and a column for each of `names`."""
        cells = np.ones(len(self.numbers), np.int32), self.numbers.copy(), self.starts.copy()
        counts = with_narrow_indices(sparse.csr_array(cells, shape=(len(self.starts) - 1, len(self.names))))
        # Changing the format sorts the entries in linear time.
        counts = counts.tocsc()
        counts.sum_duplicates()
        return counts


class _Vocabulary:
    """The terms met so far, and the texts that have been split into them."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        self._of_text: dict[str, Array] = {}
        self._lock = threading.Lock()

    def number(self, texts: Iterable[str]) -> NumberedTexts:
        rows = [np.zeros(0, np.int32), *map(self._numbers_of, reporting(texts))]
        with self._lock:
            names = list(self._numbers)
        return NumberedTexts(np.concatenate(rows), np.cumsum(list(map(len, rows))), names)

    def _numbers_of(self, text: str) -> Array:
        with self._lock:
            if text not in self._of_text:
                self._of_text[text] = np.fromiter(map(self._numbers.__getitem__, terms(text)), np.int32)
            return self._of_text[text]


_active: ContextVar[_Vocabulary | None] = ContextVar("vocabulary", default=None)
_of_owner: WeakKeyDictionary[object, _Vocabulary] = WeakKeyDictionary()


@contextmanager
def remembering_terms(owner: object = None) -> Iterator[None]:
    """Splits each text once inside the block and, given an `owner`, once for as long as that object lives."""
    vocabulary = _active.get() if owner is None else _of_owner.setdefault(owner, _Vocabulary())
    token = _active.set(vocabulary or _Vocabulary())
    try:
        yield
    finally:
        _active.reset(token)


def number_terms(texts: Iterable[str]) -> NumberedTexts:
    return (_active.get() or _Vocabulary()).number(texts)
