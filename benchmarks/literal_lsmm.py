"""LSMM as it is written down, with the authors' settings: the baseline for speed.

Every pair has a d-wide difference, formed once, and SciPy's L-BFGS runs for 200 iterations.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from mlosr._core.arrays import Array

LAMBDA1, LAMBDA2, ALPHA, GAMMA = 100.0, 0.001, 0.4, 2.0
N_TARGETS = N_IMPOSTERS = 20
ITERATIONS = 200

PairSets = dict[tuple[int, int], tuple[Array, Array]]


def pair_sets(X: Array, Y: Array, groups: Array) -> PairSets:
    """For each T(p, c), the differences xᵢ − xⱼ and the signs θ."""
    by_distance = np.argsort(cdist(X, X, "sqeuclidean"), axis=1, kind="stable")
    pairs: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for i, p in np.ndindex(Y.shape):
        others = by_distance[i][by_distance[i] != i]
        agrees = Y[others, p] == Y[i, p]
        T = pairs.setdefault((p, int(groups[i, p])), [])
        T += [(i, j, 1) for j in others[agrees][:N_TARGETS]]
        T += [(i, j, -1) for j in others[~agrees][:N_IMPOSTERS]]
    columns = {key: np.array(T).T for key, T in pairs.items()}
    return {key: (X[i] - X[j], theta) for key, (i, j, theta) in columns.items()}


def objective(L: Array, sets: PairSets, q: int, C: int) -> tuple[float, Array]:
    """J (Eq. 4 and 7) and its gradient, for the stack of L₀ and the qC matrices Lₚᶜ."""
    J = LAMBDA1 / (C * q) * np.sum(L[1:] ** 2) + LAMBDA2 * np.sum(L[0] ** 2)
    gradient = np.concatenate([2 * LAMBDA2 * L[:1], 2 * LAMBDA1 / (C * q) * L[1:]])
    for (p, c), (differences, theta) in sets.items():
        mapped = differences @ (L[0] + L[1 + p * C + c])
        u = theta * (GAMMA - ALPHA * np.einsum("ij,ij->i", mapped, mapped))
        J += np.where(u > 1, 0, np.where(u >= 0, (1 - u) ** 2 / 2, 0.5 - u)).mean() / q
        mapped *= (2 * ALPHA * theta * np.clip(1 - u, 0, 1) / (q * len(u)))[:, None]
        term = differences.T @ mapped
        gradient[0] += term
        gradient[1 + p * C + c] += term
    return float(J), gradient


def fit(X: Array, Y: Array, groups: Array, C: int, seed: int = 0) -> tuple[Array, float]:
    """The matrices and the final J, from L₀ uniform on (0, 1) and Lₚᶜ = 0."""
    d, q = X.shape[1], Y.shape[1]
    sets = pair_sets(X, Y, groups)
    start = np.zeros((1 + q * C, d, d))
    start[0] = np.random.default_rng(seed).random((d, d))

    def flat_objective(x: Array) -> tuple[float, Array]:
        J, gradient = objective(x.reshape(start.shape), sets, q, C)
        return J, gradient.ravel()

    result = minimize(
        flat_objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS}
    )
    return result.x.reshape(start.shape), float(result.fun)
