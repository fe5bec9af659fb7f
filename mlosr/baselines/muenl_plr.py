"""MuENL's classifier for the known labels: linear, with a pairwise label ranking loss."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, by_density
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.compiling import compiled
from mlosr._core.estimators import MultiLabelClassifier, draw_seed, label_classes
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread

_STEPS_PER_LABEL = 10
_SMALLEST_GRADIENT = 1e-3
_ARMIJO = 1e-4
_MOST_HALVINGS = 60


class MuENLPLR(MultiLabelClassifier):
    """The pairwise label ranking classifier of MuENL (Zhu, Ting and Zhou, 2018).

    With labels y = ±1, a constant 1 appended to x, and [u]₊ = max(u, 0), each label k in turn takes up to ten
    subgradient steps on::

        Jₖ = (1/n) Σᵢ [1 − yᵢₖ wₖ·xᵢ]₊
             + C₁/(n(q − 1)) Σⱼ≠ₖ Σᵢ [1 − (yᵢₖ − yᵢⱼ)(wₖ − wⱼ)·xᵢ]₊  +  C₂ ‖wₖ‖²

    A label is predicted where wₖ·x is above 0.

    Parameters
    ----------
    C1 : float, default=1.0
        C₁, the weight of the ranking loss.
    C2 : float, default=0.0001
        C₂, the penalty on the weights, the intercept among them.
    max_iter : int, default=20
        The sweeps over the labels.
    random_state : int, RandomState or None, default=0
        Seeds the first weights, which are uniform on [0, 1).

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
    n_iter_ : int
        The sweeps done. They end early only if one changes nothing.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self,
        *,
        C1: float = 1.0,
        C2: float = 1e-4,
        max_iter: int = 20,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.C1 = C1
        self.C2 = C2
        self.max_iter = max_iter
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        for name in ("C1", "C2"):
            check_number(name, getattr(self, name), low=0)
        check_number("max_iter", self.max_iter, low=1, whole=True)
        seed = draw_seed(self.random_state)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (n, d), q = X.shape, Y.shape[1]
        check_memory(
            "MuENL's classifier",
            8 * (2 * q * d + 9 * n * q + (20 * X.nnz if sparse.issparse(X) else n * d)),
            "Use fewer features, or train on a subsample of the rows.",
        )
        W, self.n_iter_ = sweep_labels(X, Y, float(self.C1), float(self.C2), int(self.max_iter), seed)
        self.coef_, self.intercept_ = W[:, :-1].copy(), W[:, -1].copy()
        self.classes_ = label_classes(q)
        return self

    def decision_function(self, X: Any) -> Array:
        """wₖ·x for each row and label."""
        return self._check_new_rows(X) @ self.coef_.T + self.intercept_


@stage
def sweep_labels(X: Matrix, Y: Array, C1: float, C2: float, max_iter: int, seed: int) -> tuple[Array, int]:
    """The fitted weights, one label a row with the intercept last, and the number of sweeps."""
    n, q = Y.shape
    X, ones = by_density(X), np.ones((n, 1))
    X = sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])
    transposed, signs = X.T, 2.0 * Y - 1
    W = np.random.default_rng(seed).random((q, X.shape[1]))
    scores = X @ W.T
    for finished in range(max_iter):
        has_moved = False
        for k, w in enumerate(W):
            rows, slopes, slacks = _hinges(signs, scores, k, C1)
            for _ in range(_STEPS_PER_LABEL):
                report("Fitting the ranking classifier", (finished + k / q) / max_iter)
                g = transposed @ _score_gradient(rows, slopes, slacks, n) + 2 * C2 * w
                if not _descend(w, g, X @ g, rows, slopes, slacks, C2):
                    break
                has_moved = True
            scores[:, k] = X @ w
        if not has_moved:
            break
    return W, finished + 1


@compiled()
def _hinges(signs: Array, scores: Array, k: int, C1: float) -> tuple[Array, Array, Array]:
    """Jₖ's terms as [slack]₊, where a slack falls by its slope for each unit that its row's score rises.

    Where two labels agree the ranking term is constant, so it is left out.
    """
    n, q = signs.shape
    rows, slopes, slacks = np.empty(n * q, dtype=np.uint32), np.empty(n * q), np.empty(n * q)
    count = 0
    for i in range(n):
        for j in range(q):
            if j == k:
                weight, y, margin = 1 / n, signs[i, k], scores[i, k]
            elif signs[i, j] != signs[i, k]:
                weight, y, margin = C1 / (n * (q - 1)), 2 * signs[i, k], scores[i, k] - scores[i, j]
            else:
                continue
            rows[count], slopes[count], slacks[count] = i, weight * y, weight * (1 - y * margin)
            count += 1
    return rows[:count], slopes[:count], slacks[:count]


@compiled()
def _score_gradient(rows: Array, slopes: Array, slacks: Array, n: int) -> Array:
    gradient = np.zeros(n)
    for term in range(len(rows)):
        gradient[rows[term]] -= slopes[term] * (slacks[term] > 0)
    return gradient


@compiled(fastmath={"reassoc", "contract"})
def _descend(w: Array, g: Array, Xg: Array, rows: Array, slopes: Array, slacks: Array, C2: float) -> bool:
    """Moves w and the slacks by the first step along −g that passes Armijo's test, if there is one."""
    gg, wg = 0.0, 0.0
    for column in range(len(w)):
        gg += g[column] * g[column]
        wg += w[column] * g[column]
    if gg <= _SMALLEST_GRADIENT**2:
        return False
    rises = np.empty(len(rows))
    for term in range(len(rows)):
        rises[term] = slopes[term] * Xg[rows[term]]
    step = 1.0
    for _ in range(_MOST_HALVINGS):
        change = C2 * step * (step * gg - 2 * wg)
        for term in range(len(rows)):
            change += max(slacks[term] + step * rises[term], 0.0) - max(slacks[term], 0.0)
        if change <= -_ARMIJO * step * gg:
            for column in range(len(w)):
                w[column] -= step * g[column]
            for term in range(len(rows)):
                slacks[term] += step * rises[term]
            return True
        step /= 2
    return False
