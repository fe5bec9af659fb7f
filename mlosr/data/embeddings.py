"""Sentence embeddings of texts, with a cache."""

import functools
import re
import threading
import uuid
from collections import deque
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, row_blocks
from mlosr._core.cache import cached_each
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.data.encoders import minilm

_TEXTS_PER_CALL = 64
_MAX_ENCODERS = 2
_DIMENSION = re.compile(r"(dinov2|\bemb(ed(ding)?s?)?|_embeddings?|vectors?)[\[ _.]?\d+\]?$", re.IGNORECASE)
_REMEDY = "Its encode(texts) must return a row of finite numbers for each text, all of one length."


def is_dimension(name: str) -> bool:
    """Whether a feature's name, such as embedding[292], is that of a dimension which means nothing alone."""
    return _DIMENSION.search(name) is not None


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
    name, encode = _name_of(encoder), functools.partial(_encode, encoder)
    distinct = list(dict.fromkeys(texts))
    vectors: dict[str, Array] = {}
    for block in row_blocks(len(distinct), _TEXTS_PER_CALL):
        report("Encoding the meaning of texts", block.start / len(distinct))
        vectors |= zip(distinct[block], cached_each(name, distinct[block], encode), strict=True)
    check_one_length({len(vector) for vector in vectors.values()})
    return np.array([vectors[text] for text in texts], dtype=np.float64)


def check_one_length(lengths: set[int]) -> None:
    if len(lengths) > 1:
        raise InputError(f"The encoder gave vectors of {min(lengths)} and {max(lengths)} numbers. {_REMEDY}")


def _encode(encoder: Any, texts: list[str]) -> list[Array]:
    model = minilm.load() if isinstance(encoder, str) else encoder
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
    return [vector.copy() for vector in vectors]


_names: deque[tuple[Any, str]] = deque(maxlen=_MAX_ENCODERS)
_names_lock = threading.Lock()


def _name_of(encoder: Any) -> str:
    """The name under which its vectors are cached. An object's id could pass to another once it is freed."""
    if isinstance(encoder, str):
        return encoder
    with _names_lock:
        if not any(known is encoder for known, _ in _names):
            _names.append((encoder, uuid.uuid4().hex))
        return next(name for known, name in _names if known is encoder)
