"""Texts as a sentence encoder's vectors, each computed once."""

import sys
import threading
from collections import OrderedDict
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, row_blocks
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.data import minilm

_TEXTS_PER_CALL = 64
_MAX_BYTES = 250_000_000
_MAX_ENCODERS = 2
_REMEDY = "Its encode(texts) must return a row of finite numbers for each text, all of one length."


def check_encoder(encoder: Any) -> None:
    """Refuses anything but None, "minilm", or an object with a method `encode`."""
    if isinstance(encoder, str):
        is_usable = encoder == minilm.NAME
    else:
        has_method = callable(getattr(encoder, "encode", None)) and not isinstance(encoder, type)
        is_usable = encoder is None or has_method
    if not is_usable:
        raise InputError(
            f'encoder is {encoder!r}. Use "{minilm.NAME}" for English, an object with a method '
            "encode(texts), or None to compare texts by their words alone."
        )


def embed(encoder: Any, texts: list[str]) -> Array:
    """The encoder's vector for each of one or more texts, as float64."""
    cache = _cache_of(encoder)
    distinct = list(dict.fromkeys(texts))
    vectors: dict[str, Array] = {}
    for block in row_blocks(len(distinct), _TEXTS_PER_CALL):
        report("Encoding the meaning of texts", block.start / len(distinct))
        vectors |= cache.vectors(distinct[block])
    check_one_length({len(vector) for vector in vectors.values()})
    return np.array([vectors[text] for text in texts], dtype=np.float64)


def check_one_length(lengths: set[int]) -> None:
    if len(lengths) > 1:
        raise InputError(f"The encoder gave vectors of {min(lengths)} and {max(lengths)} numbers. {_REMEDY}")


class _VectorCache:
    """One encoder's vectors by text, which drops the least recently used first."""

    def __init__(self, encoder: Any) -> None:
        self._encoder = encoder
        self._vectors: OrderedDict[str, Array] = OrderedDict()
        self._n_bytes = 0
        self._lock = threading.Lock()

    def vectors(self, texts: list[str]) -> dict[str, Array]:
        """The vectors of distinct texts. One thread encodes at a time, so that no two do the same work."""
        with self._lock:
            if missing := [text for text in texts if text not in self._vectors]:
                for text, vector in zip(missing, self._encode(missing), strict=True):
                    self._vectors[text] = vector.copy()
                    self._n_bytes += sys.getsizeof(text) + vector.nbytes
            found = {text: self._vectors[text] for text in texts}
            for text in texts:
                self._vectors.move_to_end(text)
            while self._n_bytes > _MAX_BYTES:
                text, vector = self._vectors.popitem(last=False)
                self._n_bytes -= sys.getsizeof(text) + vector.nbytes
            return found

    def _encode(self, texts: list[str]) -> Array:
        model = minilm.load() if isinstance(self._encoder, str) else self._encoder
        output = model.encode(list(texts))
        try:
            with np.errstate(over="ignore"):
                vectors = np.asarray(output, dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"The encoder's output is not an array of numbers. {_REMEDY}") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise InputError(
                f"The encoder's output has shape {vectors.shape}, not ({len(texts)}, n_dimensions). {_REMEDY}"
            )
        if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
            text = texts[is_finite.argmin()]
            raise InputError(f"The encoder gave NaN or infinity for the text {text[:60]!r}. {_REMEDY}")
        return vectors


_caches: OrderedDict[str | int, _VectorCache] = OrderedDict()
_caches_lock = threading.Lock()


def _cache_of(encoder: Any) -> _VectorCache:
    # A cache holds its encoder, so no other object can take over that id.
    key = encoder if isinstance(encoder, str) else id(encoder)
    with _caches_lock:
        cache = _caches[key] = _caches.pop(key) if key in _caches else _VectorCache(encoder)
        if len(_caches) > _MAX_ENCODERS:
            _caches.popitem(last=False)
        return cache
