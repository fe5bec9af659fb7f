"""Which approximations a fit uses, and whether it fits in memory."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError
from mlosr._core.kernels import DISTANCE_SAMPLE
from mlosr._core.memory import MEMORY_LIMIT, check_memory
from mlosr._core.ridge import AUTO_RANK, EXACT_ROWS, ridge_bytes
from mlosr.slan.graph import MAX_SUPPORT

AUTO_DICTIONARY_SIZE = 128


@dataclass(frozen=True)
class Plan:
    """None is exact."""

    kernel_rank: int | None
    dictionary_size: int | None


def make_plan(n_rows: int, kernel_rank: Any, dictionary_size: Any) -> Plan:
    return Plan(
        _resolve("kernel_rank", kernel_rank, AUTO_RANK, n_rows),
        _resolve("dictionary_size", dictionary_size, AUTO_DICTIONARY_SIZE, n_rows),
    )


def describe(plan: Plan, n_rows: int, *, has_width: bool) -> tuple[str, ...]:
    phrases = []
    if plan.kernel_rank is not None:
        phrases.append(f"a low-rank kernel on {plan.kernel_rank:,} landmark rows")
        if has_width and n_rows > DISTANCE_SAMPLE:
            phrases.append(f"the kernel's width from a sample of {DISTANCE_SAMPLE:,} rows")
    if plan.dictionary_size is not None:
        phrases.append(f"each row rebuilt from a shortlist of {plan.dictionary_size:,} rows")
    return tuple(phrases)


def memory_needed(plan: Plan, X: Matrix, Y: Array, share: float = 1) -> float:
    """The peak bytes of a fit on that share of the rows, erring high."""
    m, q = round(share * len(Y)), Y.shape[1]
    rows = 4 * share * (12 * X.nnz if sparse.issparse(X) else X.nbytes)
    F_and_Z = 8.0 * m * q * (2 * q + 40)
    S = 48.0 * m * min(plan.dictionary_size or MAX_SUPPORT, X.shape[1] + 1, m)
    ridge = ridge_bytes(m, plan.kernel_rank)
    if plan.dictionary_size is not None:
        return rows + F_and_Z + S + ridge + 64.0 * plan.dictionary_size**2
    positives = share * Y.sum(axis=0)
    sublabels = 8.0 * (m**2 + np.sum(positives**2) + m * positives.max())
    # The Gram matrix and ADMM's two inverses are gone before the rest is made.
    return rows + S + max(20.0 * m**2, F_and_Z + ridge + sublabels)


def check_plan(plan: Plan, X: Matrix, Y: Array) -> None:
    """Refuses a fit that would pass the memory limit, and offers what would help."""
    m, q = Y.shape
    shares = (0.9**step for step in range(100))
    share = next((share for share in shares if memory_needed(plan, X, Y, share) <= MEMORY_LIMIT), 0)
    remedies = [f"Train on a subsample of at most {int(share * m):,} rows", "make fewer labels known"]
    if m > EXACT_ROWS and None in (plan.kernel_rank, plan.dictionary_size):
        remedies.append('set kernel_rank and dictionary_size to "auto"')
    else:
        remedies.append("use a lower rank (kernel_rank) or dictionary_size")
    check_memory(
        f"SLAN on {m:,} rows and {q:,} labels", memory_needed(plan, X, Y), "{}, {}, or {}.".format(*remedies)
    )


def _resolve(name: str, value: Any, automatic: int, n_rows: int) -> int | None:
    if value is None:
        return None
    if isinstance(value, str) and value == "auto":
        return automatic if n_rows > EXACT_ROWS else None
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f'{name} is {value!r}. Use "auto", a whole number of at least 1, or None for exact.')
    return int(value) if int(value) < n_rows else None
