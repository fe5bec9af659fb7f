"""The minimisation of LSMM's objective."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.lsmm.lbfgs import HISTORY, descend
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import Pairs
from mlosr.lsmm.start import principal_start, random_start

_MAX_THREADS = 8
# With fewer projected values than this, a set of pairs is done before a thread would wake.
_FEWEST_CELLS_FOR_THREADS = 8000


class Solution(NamedTuple):
    L: Array
    """The stack of matrices that `Objective` takes."""
    loss_curve: Array
    converged: bool


def memory_needed(n_features: int, rank: int, n_local_matrices: int, max_iter: int) -> int:
    """Roughly the bytes that `learn_metrics` holds at its peak, in copies of the unknowns."""
    copies = 2 * min(max_iter, HISTORY) + 10
    return 8 * copies * (1 + n_local_matrices) * n_features * rank


@stage
def learn_metrics(
    X: Matrix,
    pairs: Pairs,
    groups: Array,
    n_groups: int,
    hyperparameters: Hyperparameters,
    *,
    rank: int,
    seed: int | None,
    max_iter: int,
    tol: float,
) -> Solution:
    """Starts from a random L₀ if there is a seed, else from the principal axes, and from Lₚᶜ = 0."""
    start = np.zeros((1 + groups.shape[1] * n_groups, X.shape[1], rank))
    if seed is None:
        start[0] = principal_start(X, pairs, rank, margin=hyperparameters.gamma / hyperparameters.alpha)
    else:
        start[0] = random_start(X.shape[1], rank, seed)
    objective = Objective(X, pairs, groups, n_groups, hyperparameters)
    losses: list[float] = []

    with (
        _mapper(threaded=X.shape[0] * rank >= _FEWEST_CELLS_FOR_THREADS) as map_terms,
        # The line search backs away from a step that overflows.
        np.errstate(over="ignore", invalid="ignore", divide="ignore"),
    ):

        def spread(function: Callable[[Any], float], items: Iterable[Any]) -> Iterator[float]:
            for term in map_terms(function, items):
                report("Learning the metrics", len(losses) / (max_iter + 1))
                yield term

        for point in descend(lambda L: objective(L, spread), start):
            if not losses and not np.isfinite(point.value + np.linalg.norm(point.gradient)):
                raise InputError(
                    "LSMM's objective overflows at its start, as the features are too large or too small. "
                    "Standardise them."
                )
            converged = bool(losses) and losses[-1] - point.value <= tol * losses[-1]
            losses.append(point.value)
            if converged or len(losses) > max_iter:
                return Solution(point.x, np.array(losses), converged)
    return Solution(point.x, np.array(losses), converged=True)


@contextmanager
def _mapper(*, threaded: bool) -> Iterator[Callable[..., Iterator[float]]]:
    """`map`, over threads that last for the whole fit."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS))
    try:
        yield pool.map if threaded else map
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
