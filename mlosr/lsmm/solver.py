"""The minimisation of LSMM's objective."""

from typing import NamedTuple

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.lsmm.lbfgs import HISTORY, descend
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import Pairs
from mlosr.lsmm.start import principal_start, random_start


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

    def show_progress() -> None:
        report("Learning the metrics", len(losses) / (max_iter + 1))

    # The line search backs away from a step that overflows.
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        for point in descend(lambda L: objective(L, show_progress), start):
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
