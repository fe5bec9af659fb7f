"""Our reading of RELIAB: a softmax model of how much each label matters to a row."""

from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.preprocessing import StandardScaler

from mlosr._core.arrays import Array, Matrix, dense, row_blocks
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.estimators import MultiLabelClassifier, label_classes
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread
from mlosr.baselines.descent import descend

_TASK = "Fitting RELIAB"
_BLOCK_ROWS = 256
# I − P/2 has a condition number of at most 3, so this many rounds leave an error of about 1e-8.
_PROPAGATION_ROUNDS = 14


class RELIAB(MultiLabelClassifier):
    """Our reading of learning with relative labelling importance (Zhang, Zhang, Fang, Li and Geng, 2021).

    A reconstruction from a draft of the objective and others' accounts. Label 0 is a virtual one, between
    the relevant and the irrelevant labels. With Y in {0, 1}, and rᵢ row i's ratio of those two counts::

        Aᵢⱼ = exp(−‖xᵢ − xⱼ‖²/2),   Aᵢᵢ = 0,   D = diag(A 1),   P = D^(−1/2) A D^(−1/2)
        U = the rows of (I − P/2)⁻¹ [τ 1, Y], each scaled to sum to 1
        fᵢ = softmax(Θᵀxᵢ + b),   cᵢₗ = 1 if l is relevant, else −rᵢ,   cᵢ₀ = −Σₗ cᵢₗ
        minimise Σᵢ KL(Uᵢ ‖ fᵢ) − λ Σᵢ cᵢᵀfᵢ

    Label l is predicted where fₗ > f₀. Nothing penalises Θ, so it overfits when features are many.

    Parameters
    ----------
    tau : float, default=0.2
        τ, the virtual label's importance before propagation.
    alpha : float, default=0.1
        λ, the weight on ranking relevant labels first.
    max_iter : int, default=200
        The most iterations of L-BFGS. Reaching it gives no warning.

    Attributes
    ----------
    coef_ : ndarray of shape (n_labels + 1, n_features)
        Θ, transposed. The virtual label comes first.
    intercept_ : ndarray of shape (n_labels + 1,)
    n_iter_ : int
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(self, *, tau: float = 0.2, alpha: float = 0.1, max_iter: int = 200) -> None:
        self.tau = tau
        self.alpha = alpha
        self.max_iter = max_iter

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        check_number("tau", self.tau, low=0, above=True)
        check_number("alpha", self.alpha, low=0)
        check_number("max_iter", self.max_iter, low=1, whole=True)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (n, d), q = X.shape, Y.shape[1]
        needed = 8 * (n * (n + 4 * d + 10 * q) + 40 * d * q)
        check_memory("RELIAB", needed, "use fewer features", "train on a subsample of the rows")
        Theta, b, self.n_iter_ = fit_softmax(X, Y, float(self.tau), float(self.alpha), int(self.max_iter))
        self.coef_, self.intercept_ = Theta.T.copy(), b.copy()
        self.classes_ = label_classes(q)
        return self

    def decision_function(self, X: Any) -> Array:
        """fₗ − f₀ for each row and label: above 0 for a predicted label."""
        f = softmax(self._check_new_rows(X) @ self.coef_.T + self.intercept_, axis=1)
        return f[:, 1:] - f[:, :1]


@stage
def fit_softmax(X: Matrix, Y: Array, tau: float, lambda_: float, max_iter: int) -> tuple[Array, Array, int]:
    """Θ, b and the number of iterations."""
    X = dense(X)
    n, q = Y.shape
    U = _importances(X, Y, tau)
    relevant = Y.sum(axis=1, keepdims=True)
    c = np.where(Y == 1, 1.0, -relevant / np.maximum(q - relevant, 1))
    c = lambda_ * np.column_stack([-c.sum(axis=1), c])
    # As Θ is not penalised, standardising changes the path and not the objective.
    scaler = StandardScaler().set_output(transform="default").fit(X)
    design = np.column_stack([scaler.transform(X), np.ones(n)])

    def loss(weights: Array) -> tuple[float, Array]:
        log_f = log_softmax(design @ weights, axis=1)
        f = np.exp(log_f)
        rewards = (c * f).sum(axis=1, keepdims=True)
        return -(np.vdot(U, log_f) + rewards.sum()) / n, design.T @ (f - U - f * (c - rewards)) / n

    weights, curve, _ = descend(loss, np.zeros((design.shape[1], q + 1)), max_iter, _TASK)
    Theta = weights[:-1] / scaler.scale_[:, None]
    return Theta, weights[-1] - scaler.mean_ @ Theta, len(curve) - 1


def _importances(X: Array, Y: Array, tau: float) -> Array:
    P = Kernel(2.0).matrix(X, _TASK)
    np.fill_diagonal(P, 0)
    degrees = P.sum(axis=1)
    scales = 1 / np.sqrt(np.where(degrees > 0, degrees, np.inf))
    for rows in row_blocks(len(P), _BLOCK_ROWS):
        report(_TASK)
        block = P[rows] * scales[rows, None] * scales
        # Links this weak change nothing, and would lead to subnormal numbers, which are very slow.
        P[rows] = np.where(block > 1e-30, block, 0)

    def apply(F: Array) -> Array:
        report(_TASK)
        return F - P @ F / 2

    start = np.column_stack([np.full(len(Y), tau), Y])
    F, _ = next(islice(conjugate_gradients(apply, start, start, np.ones(1)), _PROPAGATION_ROUNDS, None))
    return F / F.sum(axis=1, keepdims=True)
