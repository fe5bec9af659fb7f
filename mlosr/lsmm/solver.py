"""The minimisation of LSMM's objective."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.threads import n_threads
from mlosr.lsmm.lbfgs import HISTORY, descend
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import Pairs
from mlosr.lsmm.start import principal_axes, principal_start, random_start

# Below this many rows × rank, handing work to a thread costs more than the work.
_FEWEST_CELLS_FOR_THREADS = 8000


class LearnedMetrics(NamedTuple):
    """The learned maps, and the course of the fit."""

    L0: Array
    local: Array
    """The qC corrections Lₚᶜ or, with a basis B, the Aₚᶜ for which Lₚᶜ = B Aₚᶜ."""
    basis: Array | None
    loss_curve: Array
    converged: bool


def memory_needed(
    m: int,
    rank: int,
    *,
    d: int,
    q: int,
    n_groups: int,
    n_partners: int,
    n_axes: int | None,
    row_bytes: float,
    max_iter: int,
) -> float:
    """Roughly the bytes that a fit holds at its peak."""
    corrections = 8 * q * n_groups * (n_axes or d) * rank
    optimiser = (2 * min(max_iter, HISTORY) + 10) * (8 * d * rank + corrections)
    # A partner takes 4 bytes in `Pairs` and 4 in the objective. Labels, groups and row numbers take 8 each.
    pairs = m * q * (2 * 4 * n_partners + 8 * (3 + n_groups))
    per_thread = m * (row_bytes + 8 * (4 * rank + (n_axes or 0)))
    return optimiser + corrections + pairs + (n_threads() + 1) * per_thread


@stage
def learn_metrics(
    X: Matrix,
    pairs: Pairs,
    groups: Array,
    n_groups: int,
    hyperparameters: Hyperparameters,
    *,
    rank: int,
    n_axes: int | None,
    seed: int | None,
    max_iter: int,
    tol: float,
) -> LearnedMetrics:
    """Minimises J from Lₚᶜ = 0 and a random L₀ if there is a seed, else from the principal axes.

    With `n_axes`, the corrections are confined to that many leading principal axes.
    """
    d = X.shape[1]
    basis = None if n_axes is None else principal_axes(X, n_axes)
    start = np.zeros((d + groups.shape[1] * n_groups * (n_axes or d), rank))
    if seed is None:
        start[:d] = principal_start(X, pairs, rank, margin=hyperparameters.gamma / hyperparameters.alpha)
    else:
        start[:d] = random_start(d, rank, seed)
    objective = Objective(X, pairs, groups, n_groups, hyperparameters, basis)
    losses: list[float] = []

    def tick() -> None:
        report("Learning the metrics", len(losses) / (max_iter + 1))

    with (
        _mapper(threaded=X.shape[0] * rank >= _FEWEST_CELLS_FOR_THREADS) as map_terms,
        # The line search backs away from a step that overflows.
        np.errstate(over="ignore", invalid="ignore", divide="ignore"),
    ):

        def map_reporting(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            for term in map_terms(function, items):
                tick()
                yield term

        for point in descend(lambda L: objective(L, map_reporting), start, tick):
            if not losses and not np.isfinite(point.value + np.linalg.norm(point.gradient)):
                raise InputError(
                    "LSMM's objective overflows at its start, as the features are too large or too small. "
                    "Standardise them."
                )
            converged = bool(losses) and losses[-1] - point.value <= tol * losses[-1]
            losses.append(point.value)
            if converged or len(losses) > max_iter:
                return LearnedMetrics(*objective.split(point.x), basis, np.array(losses), converged)
    return LearnedMetrics(*objective.split(point.x), basis, np.array(losses), converged=True)


@contextmanager
def _mapper(*, threaded: bool) -> Iterator[Callable[..., Iterator[Any]]]:
    """`map`, over threads that last for the whole fit."""
    pool = ThreadPoolExecutor(n_threads())
    try:
        yield pool.map if threaded else map
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
