"""LSMM's objective J and its gradient: Eq. 4 of the paper for LSMM-SE, and Eq. 7 for LSMM-CL."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.compiling import compiled
from mlosr._core.progress import report
from mlosr.lsmm.pairs import NO_ROW, Pairs

# Above this share of the rows, copying out those that a set needs costs more than projecting them all.
_LARGEST_SHARE_TO_COPY = 0.7
# Below this share of non-zero values, a sparse product beats BLAS.
_LARGEST_SHARE_FOR_SPARSE = 0.1
_CACHE_LINE_BYTES = 64


class Hyperparameters(NamedTuple):
    """The constants λ₁, λ₂, α and γ of J."""

    lambda1: float
    lambda2: float
    alpha: float
    gamma: float


class _PairSet(NamedTuple):
    """The pairs T(p, c). `anchors` and `partners` are positions in `rows`, which is None for all rows."""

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

    With a `basis` B of s orthonormal columns, Lₚᶜ = B Aₚᶜ, and the argument is L₀ on top of the qC matrices
    Aₚᶜ, each s × r. All the terms then share the two products with X.
    """

    def __init__(
        self,
        X: Matrix,
        pairs: Pairs,
        groups: Array,
        n_groups: int,
        hyperparameters: Hyperparameters,
        basis: Array | None = None,
    ) -> None:
        if sparse.issparse(X) or np.count_nonzero(X) < _LARGEST_SHARE_FOR_SPARSE * X.size:
            self._X = sparse.csr_array(X)
        else:
            # J sees only differences, which rows far from the origin would lose to rounding.
            self._X = X - X.mean(axis=0)
        self._n_targets = pairs.n_targets
        self._n_labels = groups.shape[1]
        self._hyperparameters = hyperparameters
        self._n_groups = n_groups
        self._XB = None if basis is None else self._X @ basis
        self._sets = []
        for p, c in np.ndindex(self._n_labels, n_groups):
            report("Pairing rows")
            pair_set = _pair_set(p * n_groups + c, pairs.partners[p], np.flatnonzero(groups[:, p] == c))
            if pair_set.n_pairs:
                self._sets.append(pair_set)

    def split(self, L: Array) -> tuple[Array, Array]:
        """Views of L₀ and of the stack of corrections, which are the Aₚᶜ if there is a basis."""
        d, r = self._X.shape[1], L.shape[-1]
        rows = L.reshape(-1, r)
        return rows[:d], rows[d:].reshape(self._n_labels * self._n_groups, -1, r)

    def __call__(self, L: Array, map_terms: Callable[..., Iterable[Any]] = map) -> tuple[float, Array]:
        """J and ∂J/∂L. `map_terms` acts like `map`, and may use threads: the result is the same."""
        lambda1, lambda2, alpha, gamma = self._hyperparameters
        gradient = np.zeros(L.shape)
        (L0, local), (gradient0, local_gradient) = self.split(L), self.split(gradient)
        features = self._X if self._XB is None else self._XB
        Z0 = None if self._XB is None else self._X @ L0

        @np.errstate(over="ignore", invalid="ignore")
        def term(pair_set: _PairSet) -> tuple[float, Array | None]:
            matrix, rows, anchors, partners, n_pairs = pair_set
            X = features if rows is None else features[rows]
            Z, Z_gradient = _aligned(X.shape[0], L.shape[-1]), _aligned(X.shape[0], L.shape[-1])
            if Z0 is not None:
                np.matmul(X, local[matrix], out=Z)
                Z += Z0 if rows is None else Z0[rows]
            elif sparse.issparse(X):
                Z[:] = X @ (L0 + local[matrix])
            else:
                np.matmul(X, L0 + local[matrix], out=Z)
            weight = 1 / (self._n_labels * n_pairs)
            loss = _hinge_loss(Z, anchors, partners, self._n_targets, alpha, gamma, weight, Z_gradient)
            local_gradient[matrix] = X.T @ Z_gradient
            return loss, None if Z0 is None else Z_gradient

        J, Z0_gradient = 0.0, np.zeros(0 if Z0 is None else Z0.shape)
        for pair_set, (loss, Z_gradient) in zip(self._sets, map_terms(term, self._sets), strict=True):
            J += loss
            if Z_gradient is not None:
                Z0_gradient[slice(None) if pair_set.rows is None else pair_set.rows] += Z_gradient
        gradient0 += local_gradient.sum(axis=0) if Z0 is None else self._X.T @ Z0_gradient
        gradient0 += 2 * lambda2 * L0
        local_penalty = lambda1 / len(local)
        local_gradient += 2 * local_penalty * local
        return float(J + local_penalty * np.vdot(local, local) + lambda2 * np.vdot(L0, L0)), gradient


def _aligned(n_rows: int, n_columns: int) -> Array:
    """An uninitialised matrix that starts on a cache line, where vector loads are fastest."""
    size = 8 * n_rows * n_columns
    memory = np.empty(size + _CACHE_LINE_BYTES, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[start : start + size].view(np.float64).reshape(n_rows, n_columns)


def _pair_set(matrix: int, all_partners: Array, anchors: Array) -> _PairSet:
    anchors = anchors[(all_partners[anchors] != NO_ROW).any(axis=1)]
    partners = all_partners[anchors]
    present = partners != NO_ROW
    needed = np.zeros(len(all_partners), dtype=bool)
    needed[anchors] = needed[partners[present]] = True
    if needed.mean() > _LARGEST_SHARE_TO_COPY:
        return _PairSet(matrix, None, anchors, partners, int(present.sum()))
    position = np.cumsum(needed) - 1
    partners[present] = position[partners[present]]
    return _PairSet(matrix, np.flatnonzero(needed), position[anchors], partners, int(present.sum()))


@compiled(fastmath={"reassoc", "contract"})
def _hinge_loss(
    Z: Array,
    anchors: Array,
    partners: Array,
    n_targets: int,
    alpha: float,
    gamma: float,
    weight: float,
    Z_gradient: Array,
) -> float:
    """The loss weight Σ h(u) over the pairs of projected rows Z. Writes ∂loss/∂Z to `Z_gradient`."""
    Z_gradient.fill(0.0)
    total, rank, n_places = 0.0, Z.shape[1], partners.shape[1]
    anchor, anchor_gradient = np.empty(rank), np.empty(rank)
    active, slopes = np.empty(n_places, dtype=np.uint32), np.empty(n_places)
    for a in range(len(anchors)):
        i = anchors[a]
        for k in range(rank):
            anchor[k], anchor_gradient[k] = Z[i, k], 0.0
        # Listing the pairs that have a loss avoids a branch that the processor cannot predict.
        n_active = 0
        for place in range(n_places):
            if partners[a, place] == NO_ROW:
                continue
            j = np.uint32(partners[a, place])
            distance = 0.0
            for k in range(rank):
                gap = anchor[k] - Z[j, k]
                distance += gap * gap
            theta = 1.0 if place < n_targets else -1.0
            u = theta * (gamma - alpha * distance)
            descent = min(max(1 - u, 0.0), 1.0)  # −h′(u)
            total += descent * (1 - u - descent / 2)  # h(u)
            active[n_active], slopes[n_active] = j, 2 * alpha * theta * descent * weight
            n_active += descent > 0
        for place in range(n_active):
            j, slope = active[place], slopes[place]
            for k in range(rank):
                term = slope * (anchor[k] - Z[j, k])
                anchor_gradient[k] += term
                Z_gradient[j, k] -= term
        for k in range(rank):
            Z_gradient[i, k] += anchor_gradient[k]
    return weight * total
