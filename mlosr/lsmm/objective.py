"""LSMM's objective J and its gradient: Eq. 4 of the paper for LSMM-SE, and Eq. 7 for LSMM-CL."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr.lsmm.pairs import NO_ROW, Pairs

# Above this share of the rows, copying out those that a set needs costs more than projecting them all.
_LARGEST_SHARE_TO_COPY = 0.7
# Below this share of non-zero values, a sparse product beats BLAS.
_LARGEST_SHARE_FOR_SPARSE = 0.1
_CACHE_LINE_BYTES = 64


class Hyperparameters(NamedTuple):
    lambda1: float
    lambda2: float
    alpha: float
    gamma: float


class _PairSet(NamedTuple):
    """T(p, c). `anchors` and `partners` are positions in `rows`, which is None for all rows."""

    matrix: int
    rows: Array | None
    anchors: Array
    partners: Array
    n_pairs: int


class Objective:
    """J as a function of the stack [L₀, L₁¹, …, L₁ᶜ, L₂¹, …] of 1 + qC matrices, each d × r.

        u = θ (γ − α ‖(xᵢ − xⱼ)(L₀ + Lₚᶜ)‖²)
        J = (1/q) Σₚ Σ꜀ mean over T(p, c) of h(u)  +  λ₁/(Cq) Σₚ Σ꜀ ‖Lₚᶜ‖²  +  λ₂ ‖L₀‖²

    T(p, c) holds label p's pairs whose anchor i has `groups[i, p] == c`.
    """

    def __init__(
        self, X: Matrix, pairs: Pairs, groups: Array, n_groups: int, hyperparameters: Hyperparameters
    ) -> None:
        if sparse.issparse(X) or np.count_nonzero(X) < _LARGEST_SHARE_FOR_SPARSE * X.size:
            self._X = sparse.csr_array(X)
        else:
            # J sees only differences, which rows far from the origin would lose to rounding.
            self._X = X - X.mean(axis=0)
        self._n_targets = pairs.n_targets
        self._n_labels = groups.shape[1]
        self._hyperparameters = hyperparameters
        sets = (
            _pair_set(1 + p * n_groups + c, pairs.partners[p], np.flatnonzero(groups[:, p] == c))
            for p in range(self._n_labels)
            for c in range(n_groups)
        )
        self._sets = [pair_set for pair_set in sets if pair_set.n_pairs]

    def __call__(self, L: Array, spread: Callable[..., Iterable[float]] = map) -> tuple[float, Array]:
        """J and ∂J/∂L. `spread` acts like `map`, and may use threads without changing a bit of the result."""
        lambda1, lambda2, alpha, gamma = self._hyperparameters
        gradient = np.zeros_like(L)

        @np.errstate(over="ignore", invalid="ignore")
        def add_term(pair_set: _PairSet) -> float:
            matrix, rows, anchors, partners, n_pairs = pair_set
            X = self._X if rows is None else self._X[rows]
            Z, forces = _aligned(X.shape[0], L.shape[2]), _aligned(X.shape[0], L.shape[2])
            if sparse.issparse(X):
                Z[:] = X @ (L[0] + L[matrix])
            else:
                np.matmul(X, L[0] + L[matrix], out=Z)
            loss = _hinge_loss(Z, anchors, partners, self._n_targets, alpha, gamma, forces)
            np.divide(X.T @ forces, self._n_labels * n_pairs, out=gradient[matrix])
            return loss / (self._n_labels * n_pairs)

        J = sum(spread(add_term, self._sets))
        gradient[0] = gradient[1:].sum(axis=0) + 2 * lambda2 * L[0]
        local_penalty = lambda1 / (len(L) - 1)
        gradient[1:] += 2 * local_penalty * L[1:]
        return float(J + local_penalty * np.vdot(L[1:], L[1:]) + lambda2 * np.vdot(L[0], L[0])), gradient


def _aligned(n_rows: int, n_columns: int) -> Array:
    """An uninitialised matrix that starts on a cache line, where vector loads are fastest."""
    size = 8 * n_rows * n_columns
    memory = np.empty(size + _CACHE_LINE_BYTES, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + size].view(np.float64).reshape(n_rows, n_columns)


def _pair_set(matrix: int, all_partners: Array, anchors: Array) -> _PairSet:
    partners = all_partners[anchors]
    present = partners != NO_ROW
    needed = np.zeros(len(all_partners), dtype=bool)
    needed[anchors] = needed[partners[present]] = True
    if needed.mean() > _LARGEST_SHARE_TO_COPY:
        return _PairSet(matrix, None, anchors, partners, int(present.sum()))
    position = np.cumsum(needed) - 1
    partners[present] = position[partners[present]]
    return _PairSet(matrix, np.flatnonzero(needed), position[anchors], partners, int(present.sum()))


@njit(nogil=True, cache=True, fastmath={"reassoc", "contract"})
def _hinge_loss(
    Z: Array, anchors: Array, partners: Array, n_targets: int, alpha: float, gamma: float, forces: Array
) -> float:
    """Σ h(u) over the pairs of projected rows Z. Writes its gradient with respect to Z to `forces`."""
    forces.fill(0.0)
    total = 0.0
    for a in range(len(anchors)):
        i = anchors[a]
        for place in range(partners.shape[1]):
            j = partners[a, place]
            if j == NO_ROW:
                continue
            distance = 0.0
            for k in range(Z.shape[1]):
                gap = Z[i, k] - Z[j, k]
                distance += gap * gap
            theta = 1.0 if place < n_targets else -1.0
            u = theta * (gamma - alpha * distance)
            if u >= 1:
                continue
            descent = 1.0 if u < 0 else 1 - u  # −h′(u)
            total += 0.5 - u if u < 0 else descent * descent / 2
            pull = 2 * alpha * theta * descent
            for k in range(Z.shape[1]):
                force = pull * (Z[i, k] - Z[j, k])
                forces[i, k] += force
                forces[j, k] -= force
    return total
