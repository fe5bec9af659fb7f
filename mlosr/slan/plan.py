"""Which approximations a fit uses, and whether it fits in memory."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from mlosr._core.approximation import resolve_limit
from mlosr._core.arrays import Array, Matrix
from mlosr._core.kernels import DISTANCE_SAMPLE
from mlosr._core.memory import affordable_share, check_memory
from mlosr._core.messages import Remedy
from mlosr._core.ridge import AUTO_RANK, EXACT_ROWS, ridge_bytes
from mlosr.slan.graph import MAX_SUPPORT

AUTO_DICTIONARY_SIZE = 128


@dataclass(frozen=True)
class Plan:
    """The sizes of a fit's two approximations. None means that the part is exact."""

    kernel_rank: int | None
    dictionary_size: int | None


def make_plan(n_rows: int, kernel_rank: int | str | None, dictionary_size: int | str | None) -> Plan:
    """The plan for that many training rows, from `SLAN`'s arguments of the same names."""
    return Plan(
        resolve_limit(kernel_rank, n_rows, automatic=AUTO_RANK, exact_rows=EXACT_ROWS),
        resolve_limit(dictionary_size, n_rows, automatic=AUTO_DICTIONARY_SIZE, exact_rows=EXACT_ROWS),
    )


def describe(plan: Plan, n_rows: int, *, has_width: bool) -> tuple[str, ...]:
    """A phrase for each approximation in the plan. `has_width` is whether the kernel is RBF."""
    phrases = []
    if plan.kernel_rank is not None:
        phrases.append(f"a low-rank kernel on {plan.kernel_rank:,} landmark rows")
        if has_width and n_rows > DISTANCE_SAMPLE:
            phrases.append(f"the kernel's width from a sample of {DISTANCE_SAMPLE:,} rows")
    if plan.dictionary_size is not None:
        phrases.append(f"each row rebuilt from a shortlist of {plan.dictionary_size:,} rows")
    return tuple(phrases)


def solves_directly(Y: Array, dictionary_size: int | None, share: float = 1) -> bool:
    """Whether to find the sub-labels by inversion: on an exact graph, or where that takes less memory."""
    return dictionary_size is None or _direct_bytes(Y, share) < _iterative_bytes(Y, share)


def memory_needed(plan: Plan, X: Matrix, Y: Array, share: float = 1) -> float:
    """The peak bytes of a fit on that share of the rows, erring high."""
    m, q = round(share * len(Y)), Y.shape[1]
    rows = 4 * share * (12 * X.nnz if sparse.issparse(X) else X.nbytes)
    S = 48.0 * m * min(plan.dictionary_size or MAX_SUPPORT, X.shape[1] + 1, m)
    sublabels = (_direct_bytes if solves_directly(Y, plan.dictionary_size, share) else _iterative_bytes)(
        Y, share
    )
    joint = 8.0 * 40 * m * q + ridge_bytes(m, plan.kernel_rank) + sublabels
    if plan.dictionary_size is not None:
        return rows + S + joint + 64.0 * plan.dictionary_size**2
    # The Gram matrix and ADMM's two inverses are gone before the rest is made.
    return rows + S + max(20.0 * m**2, joint)


def _direct_bytes(Y: Array, share: float) -> float:
    """T, the large inverse, a factor for each label, and three copies of the corrections."""
    m, positives = share * len(Y), share * Y.sum(axis=0)
    return 8.0 * (2 * m**2 + np.sum(positives**2) + 3 * positives.sum() * Y.shape[1])


def _iterative_bytes(Y: Array, share: float) -> float:
    """Two copies of every Fₖ."""
    return 16.0 * share * len(Y) * Y.shape[1] ** 2


def check_plan(plan: Plan, X: Matrix, Y: Array) -> None:
    """Refuses a fit that would pass the memory limit, and offers what would help."""
    m, q = Y.shape
    share = affordable_share(partial(memory_needed, plan, X, Y))
    remedies: list[Remedy | str] = [
        f"train on a subsample of at most {int(share * m):,} rows",
        "make fewer labels known",
    ]
    if m > EXACT_ROWS and None in (plan.kernel_rank, plan.dictionary_size):
        remedies.append(Remedy("use {}", kernel_rank="auto", dictionary_size="auto"))
    else:
        remedies.append(Remedy("lower {}", kernel_rank=None, dictionary_size=None))
    check_memory(f"SLAN on {m:,} rows and {q:,} labels", memory_needed(plan, X, Y), *remedies)
