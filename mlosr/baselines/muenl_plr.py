"""MuENL's classifier for the known labels: linear, with a pairwise label ranking loss."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from sklearn.exceptions import ConvergenceWarning

from mlosr._core.arrays import Array, Matrix, by_density, dense
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.compiling import compiled
from mlosr._core.estimators import MultiLabelClassifier, draw_seed, label_classes
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread

_TOLERANCE = 3e-4
# ADMM's penalty ρ is set to balance its two residuals, ever more seldom so that it settles.
_ADAPTING_ROUNDS = frozenset(int(10 * 1.4**power) for power in range(16))
_TINY = 1e-10


class _Hinges(NamedTuple):
    """The terms weight · [1 − slopes · scores[cells]]₊, each on two cells of the flattened scores."""

    cells: Array
    slopes: Array
    weights: Array


class MuENLPLR(MultiLabelClassifier):
    """The pairwise label ranking classifier of MuENL (Zhu, Ting and Zhou, 2018).

    With labels y = ±1, a constant 1 appended to x, and [u]₊ = max(u, 0), each label's weights minimise::

        Jₖ = (1/n) Σᵢ [1 − yᵢₖ wₖ·xᵢ]₊
             + C₁/(n(q − 1)) Σⱼ≠ₖ Σᵢ [1 − (yᵢₖ − yᵢⱼ)(wₖ − wⱼ)·xᵢ]₊  +  C₂ ‖wₖ‖²

    The Jₖ are parts of one convex objective, which counts each pair of labels once and is solved by ADMM.
    A label is predicted where wₖ·x is above 0.

    Parameters
    ----------
    C1 : float, default=1.0
        C₁, the weight of the ranking loss.
    C2 : float, default=0.0001
        C₂, the penalty on the weights, the intercept among them.
    max_iter : int, default=5000
        The most rounds. Reaching it gives a ConvergenceWarning.
    random_state : int, RandomState or None, default=0
        Seeds the order in which the terms are visited. The minimum does not depend on it.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels, n_features)
    intercept_ : ndarray of shape (n_labels,)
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
        C1: float = 1.0,
        C2: float = 1e-4,
        max_iter: int = 5000,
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
        n_terms, n_cells = (n + int(Y.sum())) * q, 20 * X.nnz if sparse.issparse(X) else n * d
        check_memory(
            "MuENL's classifier",
            8 * (2 * q * d + 12 * n_terms + n_cells + 4 * min(n, d) ** 2),
            "use fewer features",
            "train on a subsample of the rows",
        )
        W, self.n_iter_, converged = solve(X, Y, float(self.C1), float(self.C2), int(self.max_iter), seed)
        self.coef_, self.intercept_ = W[:-1].T.copy(), W[-1].copy()
        self.classes_ = label_classes(q)
        if not converged:
            message = f"MuENL's classifier did not converge in {self.n_iter_} rounds. Raise max_iter or C2."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def decision_function(self, X: Any) -> Array:
        """wₖ·x for each row and label."""
        return self._check_new_rows(X) @ self.coef_.T + self.intercept_


@stage
def solve(X: Matrix, Y: Array, C1: float, C2: float, max_iter: int, seed: int) -> tuple[Array, int, bool]:
    """The weights, one label a column with the intercept last, the rounds done, and whether they sufficed.

    ADMM on the constraint S = XW: W is a ridge regression, and S the proximal point of the hinges.
    """
    n = len(Y)
    X, ones = by_density(X), np.ones((n, 1))
    X = sparse.hstack([X, ones], format="csr") if sparse.issparse(X) else np.hstack([X, ones])
    gram, hinges = dense(X @ X.T if n < X.shape[1] else X.T @ X), _hinges(Y, C1, seed)
    duals, S, multipliers, rho = np.zeros(len(hinges.weights)), 2.0 * Y - 1, np.zeros(Y.shape), 0.1
    ridge = _ridge(X, gram, 2 * n * C2 / rho)
    for done in range(1, max_iter + 1):
        report("Fitting the ranking classifier")
        W = ridge(S + multipliers / rho)
        scores, previous = X @ W, S
        S = scores.copy()
        # Ever more passes, as ADMM converges only if the errors of its steps die away.
        for _ in range(3 + done // 20):
            _ascend(S.reshape(-1), duals, rho, *hinges)
        multipliers += rho * (S - scores)
        size = np.linalg.norm(S)
        primal = np.linalg.norm(scores - S) / size
        dual = rho * np.linalg.norm(S - previous) / max(np.linalg.norm(multipliers), _TINY)
        if max(primal, dual) <= _TOLERANCE:
            return W, done, True
        if done in _ADAPTING_ROUNDS:
            rho *= float(np.clip(np.sqrt(primal / max(dual, _TINY)), 0.2, 5))
            ridge = _ridge(X, gram, 2 * n * C2 / rho)
    return W, max_iter, False


def _ridge(X: Matrix, gram: Array, penalty: float) -> Callable[[Array], Array]:
    """The function from targets to their ridge regression's weights. `gram` is the smaller Gram matrix."""
    # The slight excess keeps it positive definite where C₂ is 0 or lost in rounding.
    factor = cho_factor(gram + np.diag(penalty + _TINY * (gram.diagonal() + _TINY)), overwrite_a=True)
    if len(gram) < X.shape[1]:
        return lambda targets: X.T @ cho_solve(factor, targets, check_finite=False)
    return lambda targets: cho_solve(factor, X.T @ targets, check_finite=False)


def _hinges(Y: Array, C1: float, seed: int) -> _Hinges:
    """n times the losses. Where two labels agree the ranking term is constant, so it is left out."""
    q, own = Y.shape[1], np.arange(Y.size)
    rows, positive = np.nonzero(Y)
    pair, negative = np.nonzero(Y[rows] == 0)
    pairs = q * rows[pair, None] + np.column_stack([positive[pair], negative])
    cells = np.vstack([np.column_stack([own, own]), pairs])
    slopes = np.vstack([np.outer(2 * Y - 1, [1.0, 0.0]), np.tile([2.0, -2.0], (len(pairs), 1))])
    weights = np.repeat([1.0, C1 / max(q - 1, 1)], [Y.size, len(pairs)])
    # Row by row, which keeps the scores in the processor's cache.
    order = np.argsort(cells[:, 0] // q + np.random.default_rng(seed).random(len(cells)))
    return _Hinges(cells[order], slopes[order], weights[order])


@compiled()
def _ascend(scores: Array, duals: Array, rho: float, cells: Array, slopes: Array, weights: Array) -> None:
    """Moves the scores towards the hinges' proximal point, by coordinate ascent on the terms' duals."""
    for term in range(len(duals)):
        i, j, a, b = cells[term, 0], cells[term, 1], slopes[term, 0], slopes[term, 1]
        slack = 1 - a * scores[i] - b * scores[j]
        if slack > 0 or duals[term] > 0:
            dual = min(max(duals[term] + rho * slack / (a * a + b * b), 0.0), weights[term])
            step, duals[term] = (dual - duals[term]) / rho, dual
            scores[i] += a * step
            scores[j] += b * step
