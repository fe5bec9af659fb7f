"""SLAN as the paper states it, as a baseline for speed. Rows are instances, and Y is in ±1.

The paper gives no step sizes or stopping rules. ADMM has ρ = 1 and solves for all rows at once; it stops
when both of its residuals are below 1% of their iterates' size. Each gradient step is 1/L for the
gradient's Lipschitz constant L. T has the library's 0.001 I added, so that both minimise one objective.
"""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from mlosr._core.arrays import Array

ALPHA, BETA, GAMMA, MU0, MU1, TAU = 0.1, 0.1, 10.0, 0.1, 0.1, 0.8
RHO = 1.0
MAX_ROUNDS = 1000


def reconstruct(X: Array, X_new: Array | None = None) -> Array:
    """Eq. 2 by ADMM. With `X_new` None the training rows are rebuilt, and Sᵢᵢ = 0."""
    system = 2 * X @ X.T + RHO * np.eye(len(X))
    products = 2 * X @ (X if X_new is None else X_new).T
    V, U = np.zeros_like(products), np.zeros_like(products)
    for _ in range(MAX_ROUNDS):
        S = np.linalg.solve(system, products + RHO * (V - U))
        previous, V = V, np.sign(S + U) * np.maximum(np.abs(S + U) - MU0 / RHO, 0)
        if X_new is None:
            np.fill_diagonal(V, 0)
        U += S - V
        primal, dual = np.linalg.norm(S - V), np.linalg.norm(V - previous)
        if primal <= 0.01 * np.linalg.norm(V) and dual <= 0.01 * np.linalg.norm(U):
            break
    return V.T


def equation_2(S: Array, X: Array, targets: Array) -> float:
    return float(np.sum((S @ X - targets) ** 2) + MU0 * np.abs(S).sum())


def kernel(A: Array, X: Array) -> Array:
    sigma = euclidean_distances(X).sum() / (len(X) * (len(X) - 1))
    return rbf_kernel(A, X, gamma=1 / (2 * sigma**2))


def algorithm_1(S: Array, K: Array, Y: Array) -> tuple[Array, Array, Array, Array, float]:
    """Steps 3 to 9, until Eq. 6 falls by less than a millionth. Returns Z, the Fₖ, A, b and Eq. 6."""
    m, q = Y.shape
    identity = np.eye(m)
    P = [np.delete(np.eye(q), k, axis=1) for k in range(q)]
    B = [Y[:, [k]] < 0 for k in range(q)]
    T = (S - identity).T @ (S - identity) + 1e-3 * identity
    H = K / MU1 + identity
    Z_step, F_step = 1 / (1 + GAMMA + ALPHA * q), 1 / (BETA * np.linalg.eigvalsh(T)[-1] + ALPHA)
    Z, F, outputs, loss = Y.copy(), np.array([Y @ P[k] for k in range(q)]), Y.copy(), np.inf
    for _ in range(MAX_ROUNDS):
        pull = sum((B[k] * (Z @ P[k] - F[k])) @ P[k].T for k in range(q))
        Z -= Z_step * (Z - outputs + GAMMA * (Z - Y) + ALPHA * pull)  # Eq. 8
        for k in range(q):
            F[k] -= F_step * (BETA * (T @ F[k]) + ALPHA * B[k] * (F[k] - Z @ P[k]))  # Eq. 10
        solved = np.linalg.solve(H, np.column_stack([np.ones(m), Z]))  # Eq. 13
        b = solved[:, 1:].sum(axis=0) / solved[:, 0].sum()
        A = solved[:, 1:] - solved[:, :1] * b
        outputs = K @ A / MU1 + b

        terms = np.sum((Z - outputs) ** 2) + GAMMA * np.sum((Z - Y) ** 2) + np.vdot(A, outputs - b)
        for k in range(q):
            terms += BETA * np.vdot(F[k], T @ F[k]) + ALPHA * np.sum(B[k] * (Z @ P[k] - F[k]) ** 2)
        previous, loss = loss, terms / 2
        if previous - loss < 1e-6 * loss:
            break
    return Z, F, A, b, float(loss)


def fit_and_predict(X: Array, Y: Array, X_new: Array) -> tuple[Array, Array, Array, Array]:
    """The known labels (Eq. 14), the vote (Eq. 4), and the weights of the training and the new rows."""
    S = reconstruct(X)
    Z, F, A, b, _ = algorithm_1(S, kernel(X, X), Y)
    S_new = reconstruct(X, X_new)
    scores = kernel(X_new, X) @ A / MU1 + b
    g = []
    for k in np.flatnonzero((Y > 0).any(axis=0)):
        training = np.sum((F[k] - np.delete(Z, k, axis=1)) ** 2, axis=1)
        new = np.sum((S_new @ F[k] - np.delete(scores, k, axis=1)) ** 2, axis=1)
        g.append(np.where(new > np.quantile(training[Y[:, k] > 0], 1 - TAU), -1, 1))
    return scores >= 0, np.sum(g, axis=0) <= 0, S, S_new
