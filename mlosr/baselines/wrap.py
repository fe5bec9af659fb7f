"""Our reading of WRAP: sparse linear models for the labels, in an embedding that they share."""

import math
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import laplacian
from sklearn.metrics.pairwise import cosine_similarity

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.estimators import MultiLabelClassifier, label_classes
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.threads import call_in_thread, one_blas_thread

_TASK = "Fitting WRAP"
_FISTA_STEPS = 30
_TOLERANCE = 1e-8


class WRAP(MultiLabelClassifier):
    """Our reading of wrapped label-specific features (Yu and Zhang, 2022).

    A reconstruction from the abstract. T is the labels as ±1, R the Laplacian of the cosine similarities
    between their 0/1 columns, and V has m = ⌈0.9 min(d, q)⌉ columns. FISTA on U and an exact solution for V
    take turns to minimise::

        ‖X V U + 1 bᵀ − T‖²/2 + (λ₁/2) tr(U R Uᵀ) + (λ₂/2) ‖V‖² + λ₃ ‖U‖₁

    Parameters
    ----------
    lambda1 : float, default=1.0
        λ₁, the weight on giving related labels like models.
    lambda2 : float, default=1.0
        λ₂, the penalty on the embedding.
    lambda3 : float, default=0.1
        λ₃, the penalty that makes the models sparse.
    max_iter : int, default=200
        The most rounds. Reaching it gives no warning.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
        V U, transposed.
    intercept_ : ndarray of shape (n_labels,)
    n_iter_ : int
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self, *, lambda1: float = 1.0, lambda2: float = 1.0, lambda3: float = 0.1, max_iter: int = 200
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.lambda3 = lambda3
        self.max_iter = max_iter

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        check_number("lambda1", self.lambda1, low=0)
        check_number("lambda2", self.lambda2, low=0, above=True)
        check_number("lambda3", self.lambda3, low=0)
        check_number("max_iter", self.max_iter, low=1, whole=True)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (n, d), q = X.shape, Y.shape[1]
        needed = 8 * (4 * n * d + 6 * min(n, d) ** 2 + 3 * (n + d) * q + 8 * q * q)
        check_memory("WRAP", needed, "use fewer features", "train on a subsample of the rows")
        lambdas = float(self.lambda1), float(self.lambda2), float(self.lambda3)
        V, U, b, self.n_iter_ = embed_and_select(X, Y, lambdas, int(self.max_iter))
        self.coef_, self.intercept_ = (V @ U).T, b.copy()
        self.classes_ = label_classes(q)
        return self

    def decision_function(self, X: Any) -> Array:
        """xᵀV U + bᵀ for each row: above 0 for a predicted label."""
        return self._check_new_rows(X) @ self.coef_.T + self.intercept_


@stage
def embed_and_select(
    X: Matrix, Y: Array, lambdas: tuple[float, float, float], max_iter: int
) -> tuple[Array, Array, Array, int]:
    """V, U, b and the number of rounds."""
    lambda1, lambda2, lambda3 = lambdas
    X, T = dense(X), 2.0 * Y - 1
    R = lambda1 * laplacian(cosine_similarity(Y.T))
    # V is held in the principal axes of X, where XᵀX is the diagonal e.
    left, s, axes = call_in_thread(lambda: np.linalg.svd(X - X.mean(axis=0), full_matrices=False), _TASK)
    centred = T - T.mean(axis=0)
    e, XT = s[:, None] ** 2, s[:, None] * (left.T @ centred)
    ridge = XT / (e + lambda2)
    V = np.linalg.svd(ridge, full_matrices=False)[0][:, : math.ceil(0.9 * min(X.shape[1], Y.shape[1]))]
    U, previous = V.T @ ridge, np.inf
    for finished in range(max_iter):
        report(_TASK, finished / max_iter)
        U = _fista(U, V.T @ (e * V), V.T @ XT, R, lambda3)
        values, basis = np.linalg.eigh(U @ U.T)
        V = (XT @ U.T @ basis / (e * np.maximum(values, 0) + lambda2)) @ basis.T
        W = V @ U
        squares = np.vdot(W, e * W - 2 * XT) + np.vdot(centred, centred)
        objective = (squares + np.vdot(U, U @ R) + lambda2 * np.vdot(V, V)) / 2 + lambda3 * np.abs(U).sum()
        if abs(previous - objective) <= _TOLERANCE * objective:
            break
        previous = objective
    V = axes.T @ V
    return V, U, T.mean(axis=0) - X.mean(axis=0) @ V @ U, finished + 1


def _fista(U: Array, gram: Array, target: Array, R: Array, penalty: float) -> Array:
    """Steps from U towards the minimum of tr(Uᵀ gram U + U R Uᵀ)/2 − tr(Uᵀ target) + penalty ‖U‖₁."""
    # Gershgorin's bound gives each row of U a safe step of its own.
    curvature = np.abs(gram).sum(axis=1, keepdims=True) + np.abs(R).sum(axis=1).max()
    step = 1 / np.maximum(curvature, 1e-12)
    ahead = U
    for done in range(_FISTA_STEPS):
        moved = ahead - step * (gram @ ahead + ahead @ R - target)
        U, before = np.sign(moved) * np.maximum(np.abs(moved) - step * penalty, 0), U
        ahead = U + done / (done + 3) * (U - before)
    return U
