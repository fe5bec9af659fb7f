"""Our reading of COMMU: a metric that is a weighted sum of fixed directions."""

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, row_blocks, squared_norms
from mlosr._core.cache import stage
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.search import nearest
from mlosr.baselines.descent import Descent, descend
from mlosr.baselines.neighbour_metric import NeighbourMetric

_TASK = "Learning the metric"
_BLOCK_PAIRS = 2048


class COMMU(NeighbourMetric):
    """Our reading of compositional metric learning for multi-label classification (Sun and Zhang, 2021).

    A reconstruction from the abstract. The bases bₖ are the features' axes and, for each label, the unit
    vector from its negatives' mean to its positives'. A triplet t is a row i, a neighbour j whose labels have
    a Jaccard index of at least 1/2 with i's, and a neighbour l whose labels have less. Over w ≥ 0::

        aₜₖ = (bₖᵀ(xᵢ − xₗ))² − (bₖᵀ(xᵢ − xⱼ))²
        minimise ‖w‖²/2 + C meanₜ [1 − aₜᵀw]₊²

    The map has a row √wₖ bₖ for each wₖ > 0. If there is none, as without triplets, it is the identity.
    Pass the estimator as the `metric` of `MLkNN` or `BRkNN`.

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
        stored = 6 * X.nnz if sparse.issparse(X) else X.size
        needed = 8 * (2 * (d + q) * d + k * (2 * stored + n * (3 * q + 2 * k)))
        check_memory("COMMU", needed, "use fewer features", "train on a subsample of the rows")
        return learn_basis_weights(X, Y, k, float(self.C), int(self.max_iter))


@stage
def learn_basis_weights(X: Matrix, Y: Array, k: int, C: float, max_iter: int) -> Descent:
    """Learns the weights of the basis directions. The result's solution is the linear map."""
    d = X.shape[1]
    neighbours = nearest(X, X, k, exclude_self=True)[1]
    is_similar = 2 * (Y[:, None] & Y[neighbours]).sum(axis=2) >= (Y[:, None] | Y[neighbours]).sum(axis=2)
    rows = np.flatnonzero(is_similar.any(axis=1) & ~is_similar.all(axis=1))
    if len(rows) == 0:
        return Descent(np.eye(d), np.zeros(1), True)
    directions = _label_directions(X, Y)
    squares = _squared_differences(X, directions, np.repeat(rows, k), neighbours[rows].ravel())
    near, far = _triplets(is_similar[rows])
    # Each weight is solved for in units that even out the curvature, as features can differ widely in scale.
    units = 1 / np.sqrt(1 + 2 * C * squared_norms(squares.T) / squares.shape[0])

    def loss(scaled: Array) -> tuple[float, Array]:
        w = units * scaled
        distances = squares @ w
        hinges = np.maximum(1 - distances[far] + distances[near], 0)
        pulls = np.bincount(near, hinges, len(distances)) - np.bincount(far, hinges, len(distances))
        return w @ w / 2 + C * np.mean(hinges**2), units * (w + 2 * C / len(hinges) * (squares.T @ pulls))

    descent = descend(loss, np.zeros(len(units)), max_iter, _TASK, low=0)
    w = units * descent.solution
    A = np.sqrt(w[w > 0, None]) * np.vstack([np.eye(d), directions])[w > 0]
    return Descent(A if len(A) else np.eye(d), descent.curve, descent.converged)


def _label_directions(X: Matrix, Y: Array) -> Array:
    """The unit vector between the class means of each label that has two different ones."""
    Y = Y[:, Y.min(axis=0) < Y.max(axis=0)]
    differences = (X.T @ (Y / Y.sum(axis=0) - (1 - Y) / (1 - Y).sum(axis=0))).T
    lengths = np.linalg.norm(differences, axis=1)
    return differences[lengths > 0] / lengths[lengths > 0, None]


def _squared_differences(X: Matrix, directions: Array, first: Array, second: Array) -> Matrix:
    """Each pair's squared difference along each basis."""
    join, stack = (sparse.hstack, sparse.vstack) if sparse.issparse(X) else (np.hstack, np.vstack)
    along = join([X, X @ directions.T])
    along = sparse.csr_array(along) if sparse.issparse(X) else along
    blocks = []
    for pairs in row_blocks(len(first), _BLOCK_PAIRS):
        report(_TASK)
        blocks.append((along[first[pairs]] - along[second[pairs]]) ** 2)
    return stack(blocks)


def _triplets(is_similar: Array) -> tuple[Array, Array]:
    """The positions of each triplet's two pairs, (i, j) and (i, l), in the flattened table of neighbours."""
    row, near, far = np.nonzero(is_similar[:, :, None] & ~is_similar[:, None, :])
    return row * is_similar.shape[1] + near, row * is_similar.shape[1] + far
