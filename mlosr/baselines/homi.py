"""HOMI: a linear classifier whose outputs are mixed by learned relations between the labels."""

from typing import Any, Self

import numpy as np
from numpy.linalg import norm
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense, row_blocks
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.estimators import MultiLabelClassifier, draw_seed, label_classes
from mlosr._core.linalg import inverse_factor
from mlosr._core.memory import check_memory
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.threads import call_in_thread, map_in_threads, one_blas_thread

_TASK = "Fitting HOMI"
_BLOCK_ROWS = 128
_ROUNDING = 1e-12


class HOMI(MultiLabelClassifier):
    """High-rank and high-order multi-label classification (Si, Jia, Wang, Zhang, Feng and Qu, 2023).

    L is the Laplacian of the graph that links each row to those most correlated with it. With Y in {0, 1},
    exact updates of W, z, B and t in turn minimise::

        F = X W + 1 zᵀ,   G = F B + 1 tᵀ
        J = ‖Y − F‖² + γ tr(Gᵀ L G) + β ‖Y − Y B − 1 tᵀ‖² + λ (‖W‖² + ‖z‖² + ‖B‖² + ‖t‖²)

    A label is predicted where G is above one half.

    Parameters
    ----------
    beta : float, default=2.0
        β, the weight on explaining each label by the labels.
    gamma : float, default=1.0
        γ, the weight on giving linked rows like scores.
    alpha : float, default=1.0
        λ, the ridge penalty, under scikit-learn's name for it.
    n_neighbors : int, default=10
        s, the links that each row chooses. Ties are all kept, and negative correlations never.
    max_iter : int, default=100
        The most rounds. Reaching it gives no warning.
    tol : float, default=5e-6
        Stop once a round changes J, taken with unsquared norms, by no more than this.
    random_state : int, RandomState or None, default=0
        Seeds the start.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        W B, transposed.
    intercept_ : ndarray of shape (n_labels,)
        zᵀB + tᵀ − 1/2.
    n_iter_ : int
        The rounds done.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self,
        *,
        beta: float = 2.0,
        gamma: float = 1.0,
        alpha: float = 1.0,
        n_neighbors: int = 10,
        max_iter: int = 100,
        tol: float = 5e-6,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.beta = beta
        self.gamma = gamma
        self.alpha = alpha
        self.n_neighbors = n_neighbors
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        for name in ("beta", "alpha"):
            check_number(name, getattr(self, name), low=0, above=True)
        for name in ("gamma", "tol"):
            check_number(name, getattr(self, name), low=0)
        for name in ("n_neighbors", "max_iter"):
            check_number(name, getattr(self, name), low=1, whole=True)
        seed = draw_seed(self.random_state)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (n, d), q = X.shape, Y.shape[1]
        check_memory(
            "HOMI",
            8 * (7 * d * d + 5 * q * q + n * (3 * d + 3 * _BLOCK_ROWS + 4 * q)),
            "use fewer features",
            "train on a subsample of the rows",
        )
        weights = float(self.beta), float(self.gamma), float(self.alpha)
        W, z, B, t, self.n_iter_ = alternate(
            X, Y, weights, int(self.n_neighbors), int(self.max_iter), float(self.tol), seed
        )
        self.coef_, self.intercept_ = (W @ B).T, z @ B + t - 0.5
        self.classes_ = label_classes(q)
        return self

    def decision_function(self, X: Any) -> Array:
        """G less one half, for each row and label: above 0 for a predicted label."""
        return self._check_new_rows(X) @ self.coef_.T + self.intercept_


@stage
def alternate(
    X: Matrix, Y: Array, weights: tuple[float, float, float], s: int, max_iter: int, tol: float, seed: int
) -> tuple[Array, Array, Array, Array, int]:
    """HOMI's alternating minimisation: W, z, B, t and the number of rounds. The weights are (β, γ, λ)."""
    beta, gamma, lambda_ = weights
    X, Y = dense(X), Y.astype(np.float64)
    n, q = Y.shape
    U, mu = _diagonalise(X, gamma * _laplacian(X, s), lambda_)
    UXY, UX1, YY, Y1 = U.T @ (X.T @ Y), U.T @ X.sum(axis=0), Y.T @ Y, Y.sum(axis=0)
    random = np.random.default_rng(seed)
    B, (z, t) = random.random((q, q)), random.random((2, q))
    previous = np.inf
    for finished in range(max_iter):
        report(_TASK, finished / max_iter)
        # In the bases U and V, (XᵀX + λI) W + M W B Bᵀ = Xᵀ(Y − 1 zᵀ) is one equation an entry.
        e, V = np.linalg.eigh(B @ B.T)
        in_U = ((UXY - np.outer(UX1, z)) @ V / (1 + np.outer(mu, np.maximum(e, 0)))) @ V.T
        W, WMW = U @ in_U, in_U.T @ (mu[:, None] * in_U)
        errors = Y - X @ W
        z = errors.sum(axis=0) / (n + lambda_)
        B = np.linalg.solve(beta * YY + lambda_ * np.eye(q) + WMW, beta * (YY - np.outer(Y1, t)))
        t = beta * (Y1 - Y1 @ B) / (beta * n + lambda_)
        monitor = norm(errors - z) + np.vdot(B, WMW @ B) + beta * norm(Y - Y @ B - t)
        monitor += lambda_ * (norm(W) + norm(z) + norm(B) + norm(t))
        if abs(monitor - previous) <= tol:
            break
        previous = monitor
    return W, z, B, t, finished + 1


def _laplacian(X: Array, s: int) -> Matrix:
    n = len(X)
    unit = X - X.mean(axis=1, keepdims=True)
    lengths = norm(unit, axis=1)
    # A constant row has no correlation, though rounding can leave it a hair from its mean.
    unit /= np.where((np.ptp(X, axis=1) > 0) & (lengths > 0), lengths, np.inf)[:, None]
    blocks, n_links = [], 0
    for rows in row_blocks(n, _BLOCK_ROWS):
        report("Linking correlated rows", rows.start / n)
        S = unit[rows] @ unit.T
        np.fill_diagonal(S[:, rows], 0)
        lowest = np.partition(S, -min(s, n), axis=1)[:, [-min(s, n)]]
        S[S < np.maximum(lowest - _ROUNDING, 0)] = 0
        blocks.append(sparse.csr_array(S))
        n_links += blocks[-1].nnz
        check_memory("HOMI's graph", 80 * n_links, Remedy("lower {}", n_neighbors=None), "drop repeated rows")
    S = sparse.vstack(blocks, format="csr")
    S = (S + S.T) / 2
    return sparse.diags_array(S.sum(axis=1)) - S


def _diagonalise(X: Array, L: Matrix, lambda_: float) -> tuple[Array, Array]:
    """U and μ with Uᵀ(XᵀX + λI)U = I and UᵀMU = diag(μ), for M = XᵀLX."""
    # These products cannot report, so this thread does while it waits.
    gram, M = map_in_threads(lambda is_M: X.T @ (L @ X if is_M else X), [False, True], _TASK)
    gram.flat[:: len(gram) + 1] += lambda_
    R = inverse_factor(gram, _TASK)

    def rotate() -> tuple[Array, Array]:
        mu, Q = np.linalg.eigh(R @ M @ R.T)
        return R.T @ Q, np.maximum(mu, 0)

    return call_in_thread(rotate, _TASK)
