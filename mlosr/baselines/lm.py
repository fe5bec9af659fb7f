"""Our reading of LM: a ridge map into the label space, and a large-margin metric there."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.linear_model import ridge_regression

from mlosr._core.arrays import Array, Matrix, with_narrow_indices
from mlosr._core.cache import stage
from mlosr._core.memory import check_memory
from mlosr._core.search import nearest
from mlosr._core.threads import call_in_thread
from mlosr.baselines.descent import Descent, descend
from mlosr.baselines.neighbour_metric import NeighbourMetric

_TASK = "Learning the metric"
_POWERS = (8, 64, 512, 4096)


class LM(NeighbourMetric):
    """Our reading of large-margin metric learning for multi-label prediction (Liu and Tsang, 2015).

    A reconstruction from the abstract and reviews. With Y in {0, 1}, over positive semidefinite Q::

        P = (XᵀX + I)⁻¹ XᵀY,   rᵢⱼ = Pᵀxᵢ − yⱼ
        ξᵢ = max over i's neighbours j of [‖yᵢ − yⱼ‖₁ − rᵢⱼᵀQ rᵢⱼ + rᵢᵢᵀQ rᵢᵢ]₊
        minimise tr(Q)/2 + C meanᵢ ξᵢ²

    The solver moves a factor of Q = LᵀL from L = I, with p-norms of rising p in place of the maximum.
    The map is x → L Pᵀx. Pass the estimator as the `metric` of `MLkNN` or `BRkNN`.

    Parameters
    ----------
    C : float, default=10.0
        The weight of the loss.
    n_neighbors : int, default=10
        The Euclidean neighbours of each row that enter the loss.
    max_iter : int, default=400
        The most iterations of L-BFGS. Reaching it gives no warning.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The map.
    n_iter_ : int
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
    converged_ : bool
    maps_digest_ : str
        A hash of what was learned, by which `MLkNN` and `BRkNN` find cached neighbours.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def _learn(self, X: Matrix, Y: Array, k: int) -> Descent:
        (n, d), q = X.shape, Y.shape[1]
        needed = 8 * (3 * min(n, d) ** 2 + 2 * d * q + 30 * q * q + 3 * n * k * q)
        check_memory("LM", needed, "use fewer features", "train on a subsample of the rows")
        return learn_margin_map(X, Y, k, float(self.C), int(self.max_iter))


@stage
def learn_margin_map(X: Matrix, Y: Array, k: int, C: float, max_iter: int) -> Descent:
    """Minimises the large-margin objective. The result's solution is the map L Pᵀ."""
    Y = Y.astype(np.float64)
    n, q = Y.shape
    neighbours = nearest(X, X, k, exclude_self=True)[1]
    ridge = partial(ridge_regression, with_narrow_indices(X), Y, alpha=1.0, solver="cholesky")
    P = call_in_thread(ridge, _TASK).reshape(q, -1).T
    outputs = X @ P
    differences = Y[neighbours] - Y[:, None]
    margins = np.abs(differences).sum(axis=2)
    labels = sparse.csr_array(Y)

    def loss(power: int, L: Array) -> tuple[float, Array]:
        # rᵢᵢᵀQ rᵢᵢ − rᵢⱼᵀQ rᵢⱼ = 2 (yⱼ − yᵢ)ᵀQ Pᵀxᵢ + yᵢᵀQ yᵢ − yⱼᵀQ yⱼ, so no pair is multiplied by Q.
        Q = L.T @ L
        lengths = np.einsum("iq,iq->i", labels @ Q, Y)
        closeness = (
            2 * np.einsum("ijq,iq->ij", differences, outputs @ Q) + lengths[:, None] - lengths[neighbours]
        )
        xi, slopes = _soft_maxima(np.maximum(margins + closeness, 0), power)
        weights = 2 * C / n * xi[:, None] * slopes
        cross = outputs.T @ np.einsum("ij,ijq->iq", weights, differences)
        net = weights.sum(axis=1) - np.bincount(neighbours.ravel(), weights.ravel(), n)
        gradient = np.eye(q) / 2 + cross + cross.T + labels.T @ (net[:, None] * Y)
        return np.trace(Q) / 2 + C * np.mean(xi**2), 2 * L @ gradient

    L = np.eye(q)
    curve = [loss(_POWERS[0], L)[0]]
    for done, power in enumerate(_POWERS):
        iterations = (max_iter + 1 - len(curve)) // (len(_POWERS) - done)
        L, losses, converged = descend(partial(loss, power), L, iterations, _TASK, tol=1e-7)
        curve.extend(losses[1:])
    return Descent(L @ P.T, np.array(curve), converged)


def _soft_maxima(values: Array, power: int) -> tuple[Array, Array]:
    """The p-norm of each row of non-negative values, and its gradient."""
    largest = values.max(axis=1, keepdims=True)
    shares = values / np.where(largest > 0, largest, 1)
    slopes = shares ** (power - 1)
    sums = np.maximum((slopes * shares).sum(axis=1, keepdims=True), 1)
    return (largest * sums ** (1 / power)).ravel(), slopes * sums ** (1 / power - 1)
