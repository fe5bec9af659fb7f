"""LSMM's objective J and its gradient: Eq. 4 of the paper for LSMM-SE, and Eq. 7 for LSMM-CL."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr.lsmm.pairs import NO_ROW, Pairs

# Above this share of the rows, copying out those that a set needs costs more than projecting them all.
_LARGEST_SHARE_TO_COPY = 0.7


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
        # J sees only differences, which rows far from the origin would lose to rounding.
        self._X = X if sparse.issparse(X) else X - X.mean(axis=0)
        self._n_targets = pairs.n_targets
        self._n_labels = groups.shape[1]
        self._hyperparameters = hyperparameters
        sets = (
            _pair_set(1 + p * n_groups + c, pairs.partners[p], np.flatnonzero(groups[:, p] == c))
            for p in range(self._n_labels)
            for c in range(n_groups)
        )
        self._sets = [pair_set for pair_set in sets if pair_set.n_pairs]

    def __call__(self, L: Array, on_step: Callable[[], None] = lambda: None) -> tuple[float, Array]:
        """J and ∂J/∂L. `on_step` is called for each T(p, c), as one evaluation can be long."""
        lambda1, lambda2, alpha, gamma = self._hyperparameters
        gradient = L * (2 * lambda1 / (len(L) - 1))
        gradient[0] = 2 * lambda2 * L[0]
        J = float(np.vdot(gradient, L)) / 2
        for matrix, rows, anchors, partners, n_pairs in self._sets:
            on_step()
            X = self._X if rows is None else self._X[rows]
            projected = X @ (L[0] + L[matrix])
            forces = np.zeros_like(projected)
            loss = _hinge_loss(projected, anchors, partners, self._n_targets, alpha, gamma, forces)
            weight = 1 / (self._n_labels * n_pairs)
            J += weight * loss
            share = X.T @ forces
            share *= weight
            gradient[0] += share
            gradient[matrix] += share
        return J, gradient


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
    """Σ h(u) over the pairs of projected rows Z. Adds its gradient with respect to Z to `forces`."""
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
