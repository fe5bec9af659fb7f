"""A digest of a value's whole content."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse


def digest(value: object) -> str:
    """A SHA-256 of the content of plain values, arrays, frames, and containers of them."""
    hasher = hashlib.sha256()
    _feed(hasher, value)
    return hasher.hexdigest()


def _feed(hasher: Any, value: Any) -> None:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        hasher.update(f"{value!r};".encode())
    elif isinstance(value, bytes):
        hasher.update(f"bytes {len(value)};".encode() + value)
    elif isinstance(value, np.ndarray):
        hasher.update(f"array {value.dtype} {value.shape};".encode())
        if value.dtype.hasobject:
            _feed(hasher, value.tolist())
        else:
            hasher.update(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
    elif sparse.issparse(value):
        rows = value.tocsr()
        _feed(hasher, ("sparse", rows.shape, rows.indptr, rows.indices, rows.data))
    elif isinstance(value, pd.DataFrame):
        cells = pd.util.hash_pandas_object(value, index=False).to_numpy()
        _feed(hasher, ("frame", [f"{name} {kind}" for name, kind in value.dtypes.items()], cells))
    elif isinstance(value, Mapping):
        _feed(hasher, ("mapping", sorted(value.items())))
    elif isinstance(value, tuple | list):
        hasher.update(f"sequence {len(value)};".encode())
        for item in value:
            _feed(hasher, item)
    elif hasattr(value, "cache_key"):
        # A large object is hashed by its `cache_key`, not by its content.
        _feed(hasher, (type(value).__qualname__, value.cache_key))
    elif dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        _feed(hasher, (type(value).__qualname__, fields))
    else:
        raise TypeError(f"A {type(value).__name__} has no digest; pass its arrays and plain values.")
