"""LJE: a linear map under which squared distance imitates the Jaccard distance between label sets."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from mlosr._core.arrays import Array, Matrix, dense, row_blocks, squared_norms
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_number
from mlosr._core.compiling import compiled
from mlosr._core.digest import digest
from mlosr._core.estimators import LinearMetric, draw_seed
from mlosr._core.memory import check_memory
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread

_PATIENCE = 5
_BLOCK_UPDATES, _BLOCK_CELLS = 2**25, 2**20
# Adam squares a gradient that grows as ‖x‖⁴, which single precision holds up to about here.
_LARGEST_SQUARED_NORM_FOR_SINGLE = 1e6


class LJE(LinearMetric):
    """Linear Jaccard embedding (Gouk, Pfahringer and Cree, 2016).

    Learns a map A from random pairs of rows, with label sets Yᵢ and Yⱼ, by one step of Adam a pair on::

        t = 1 − |Yᵢ ∩ Yⱼ| / |Yᵢ ∪ Yⱼ|,   or 0 if both are empty
        e = ‖A (xᵢ − xⱼ)‖²
        loss = (t − e)² for t < 1,   −min(1, e) for t = 1

    An epoch gives every row one partner. The fit ends after five epochs in a row without a new lowest loss.
    Pass the estimator as the `metric` of `MLkNN` or `BRkNN`.

    Parameters
    ----------
    n_components : int or None, default=None
        The number of rows of A. None, or a value above the number of features, means full rank.
    learning_rate : float, default=0.0001
        Adam's rate.
    max_iter : int, default=100
        The most epochs. The limit is ours, and reaching it gives no warning.
    random_state : int, RandomState or None, default=0
        Seeds the first A and the partners.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        A.
    n_iter_ : int
        The epochs done.
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
        The summed loss of the first A on one draw of partners, then of each epoch. It is noisy, and
        can be negative.
    converged_ : bool
        Whether the loss stopped falling, as opposed to the fit being cut off at `max_iter`.
    maps_digest_ : str
        A hash of what was learned, by which `MLkNN` and `BRkNN` find cached neighbours.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self,
        *,
        n_components: int | None = None,
        learning_rate: float = 1e-4,
        max_iter: int = 100,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the map from rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        check_number("learning_rate", self.learning_rate, low=0, high=1, above=True)
        seed = draw_seed(self.random_state)
        X, Y, rank = self._check_training_rows(X, y)
        check_memory(
            "LJE", 8 * 4 * rank * X.shape[1], Remedy("lower {}", n_components=None), "use fewer features"
        )
        A, curve, self.converged_ = learn_map(X, Y, rank, float(self.learning_rate), int(self.max_iter), seed)
        self.components_ = A.astype(np.float64)
        self.loss_curve_ = curve.copy()
        self.n_iter_ = len(curve) - 1
        self.maps_digest_ = digest(A)
        return self


@stage
def learn_map(
    X: Matrix, Y: Array, m: int, rate: float, max_iter: int, seed: int
) -> tuple[Array, Array, bool]:
    """The map A of m rows, the loss of each epoch, and whether it stopped falling."""
    n, d = X.shape
    random = np.random.default_rng(seed)
    dtype = np.float32 if squared_norms(X).max() <= _LARGEST_SQUARED_NORM_FOR_SINGLE else np.float64
    A = (random.standard_normal((m, d)) / (d + m)).astype(dtype)
    first_moment, second_moment = np.zeros_like(A), np.zeros_like(A)
    constants = np.array([rate, 0.9, 0.1, 0.999, 0.001, 1e-8, 1e-25, 0], dtype=dtype)
    curve: list[float] = []

    def draw_pairs() -> Iterator[tuple[Array, Array]]:
        """One epoch's differences xᵢ − xⱼ and targets t, in blocks."""
        partners = random.integers(n, size=n)
        either = (Y | Y[partners]).sum(axis=1)
        t = (either - (Y & Y[partners]).sum(axis=1)) / np.maximum(either, 1)
        for rows in row_blocks(n, min(_BLOCK_UPDATES // A.size, _BLOCK_CELLS // d)):
            report("Learning the metric", len(curve) / (max_iter + 1))
            yield np.ascontiguousarray(dense(X[rows] - X[partners[rows]]), dtype=dtype), t[rows]

    while len(curve) <= max_iter:
        loss = 0.0
        for differences, t in draw_pairs():
            with np.errstate(over="ignore", invalid="ignore"):
                if curve:
                    e = _adam_steps(A, first_moment, second_moment, differences, t, constants)
                else:
                    e = squared_norms(differences @ A.T)
                loss += np.where(t < 1, (t - e) ** 2, -np.minimum(1, e)).sum()
        if not (np.isfinite(loss) and np.isfinite(second_moment).all()):
            raise InputError("LJE's loss overflows, as the features are too large. Standardise them.")
        curve.append(loss)
        epochs = curve[1:]
        if len(epochs) > _PATIENCE and min(epochs[-_PATIENCE:]) >= min(epochs[:-_PATIENCE]):
            return A, np.array(curve), True
    return A, np.array(curve), False


@compiled(error_model="numpy", fastmath={"reassoc", "contract", "arcp", "afn", "nsz"})
def _adam_steps(
    A: Array, first_moment: Array, second_moment: Array, differences: Array, t: Array, constants: Array
) -> Array:
    """Takes a step for each pair, in place, and returns the e that each had before its step.

    The constants come as an array so that the arithmetic stays in the precision of A.
    """
    rate, beta1, rest1, beta2, rest2, epsilon, tiny, zero = constants
    m, d = A.shape
    e, z = np.zeros(len(t)), np.empty(m, dtype=A.dtype)
    for pair in range(len(t)):
        delta = differences[pair]
        for row in range(m):
            total = zero
            for column in range(d):
                total += A[row, column] * delta[column]
            z[row] = total
            e[pair] += total * total
        c = 2 * (e[pair] - t[pair]) if t[pair] < 1 else -1.0 if e[pair] < 1 else 0.0
        for row in range(m):
            z[row] *= c
            force, weights, firsts, seconds = z[row], A[row], first_moment[row], second_moment[row]
            for column in range(d):
                g = force * delta[column]
                first = beta1 * firsts[column] + rest1 * g
                second = beta2 * seconds[column] + rest2 * (g * g)
                # The moments of a rare feature would decay into subnormal numbers, which are very slow.
                first = first if abs(first) > tiny else zero
                second = second if second > tiny else tiny
                firsts[column], seconds[column] = first, second
                weights[column] -= rate * first / np.sqrt(second + epsilon)
    return e
