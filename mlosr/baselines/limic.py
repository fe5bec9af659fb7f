"""LIMIC: a global metric, and a correction to it for each label."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_new_rows, check_number
from mlosr._core.digest import digest
from mlosr._core.estimators import LinearMetric
from mlosr._core.memory import check_memory
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.threads import one_blas_thread
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import Pairs, find_pairs
from mlosr.lsmm.start import principal_axes

_FIRST_STEP, _STEP_GROWTH = 0.1, 1.01
_FEWEST_ITERATIONS = 50


class LIMIC(LinearMetric):
    """Label-specific multi-semantics metric learning (Mao, Wang and Zhang, 2023).

    Learns a global map L₀ and a correction Lₚ for each label p. Tₚ pairs each row with its nearest rows that
    agree with it on the label (θ = +1) and its nearest that do not (θ = −1). With cₚᵣ the number of rows that
    have both labels p and r, gradient descent from L₀ = I and Lₚ = 0 minimises::

        u = θ (γ − ‖(xᵢ − xⱼ)(L₀ + Lₚ)‖²)
        h(u) = 0 for u > 1,   (1 − u)²/2 for 0 ≤ u ≤ 1,   1/2 − u for u < 0
        Wₚᵣ = (cₚᵣ/cₚₚ + cₚᵣ/cᵣᵣ)/2
        J = Σₚ mean over Tₚ of h(u)  +  λ₁ Σₚ ‖Lₚ‖²  +  λ₂ Σₚ Σᵣ Wₚᵣ ‖Lₚ − Lᵣ‖²

    A label with fewer than two rows in either class is left out of J, and uses L₀ alone.
    Pass the estimator as the `metric` of `MLkNN` or `BRkNN`.

    Parameters
    ----------
    lambda1 : float, default=1.0
        λ₁, the penalty on the corrections.
    lambda2 : float, default=100.0
        λ₂, which draws together the corrections of labels that share rows.
    gamma : float, default=2.0
        γ, the squared distance that divides targets from imposters.
    n_targets, n_imposters : int, default=10
        The agreeing and the disagreeing partners of each row for each label, or as many as there are.
    n_components : int or None, default=None
        The rank of the maps. None is the authors' full rank. A lower one is our addition for wide data,
        and starts L₀ at the leading principal axes.
    max_iter : int, default=500
        The most iterations. Reaching it gives no warning.
    tol : float, default=0.001
        After 50 iterations, stop once one changes J by less than this.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        L₀ transposed.
    local_components_ : ndarray of shape (n_labels, 1, n_components, n_features)
        The corrections Lₚ, laid out as those of `LSMM` with one group.
    groups_ : ndarray of shape (n_training_rows, n_labels)
        All 0.
    n_iter_ : int
        The iterations done.
    loss_curve_ : ndarray of shape (n_iter_ + 1,)
        J at the start and after each iteration.
    converged_ : bool
        Whether `tol` ended the fit, as opposed to `max_iter`.
    maps_digest_ : str
        A hash of what was learned, by which `MLkNN` and `BRkNN` find cached neighbours.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self,
        *,
        lambda1: float = 1.0,
        lambda2: float = 100.0,
        gamma: float = 2.0,
        n_targets: int = 10,
        n_imposters: int = 10,
        n_components: int | None = None,
        max_iter: int = 500,
        tol: float = 1e-3,
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.gamma = gamma
        self.n_targets = n_targets
        self.n_imposters = n_imposters
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the maps from rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        for name in ("lambda1", "lambda2", "tol"):
            check_number(name, getattr(self, name), low=0)
        check_number("gamma", self.gamma, low=0, above=True)
        for name in ("n_targets", "n_imposters"):
            check_number(name, getattr(self, name), low=1, whole=True)
        X, Y, rank = self._check_training_rows(X, y)
        (n, d), q = X.shape, Y.shape[1]
        usable = np.minimum(Y.sum(axis=0), n - Y.sum(axis=0)) >= 2
        if not usable.any():
            raise InputError(
                "LIMIC needs a label that at least two rows have and at least two lack. Use more rows."
            )
        n_partners = min(int(self.n_targets), n) + min(int(self.n_imposters), n)
        copies_of_X = 4 * X.nnz if sparse.issparse(X) else 2 * n * d
        check_memory(
            "LIMIC",
            8 * (7 * (q + 1) * d * rank + 4 * n * rank + n * q * (n_partners + 4) + copies_of_X),
            Remedy("lower {}", n_components=None),
            "use fewer features or rows",
        )

        L, curve, self.converged_ = learn_maps(
            X,
            Y[:, usable],
            find_pairs(X, Y[:, usable], int(self.n_targets), int(self.n_imposters)),
            (float(self.lambda1), float(self.lambda2), float(self.gamma)),
            rank=rank,
            max_iter=int(self.max_iter),
            tol=float(self.tol),
        )
        self.components_ = L[0].T.copy()
        self.local_components_ = np.zeros((q, 1, rank, d))
        self.local_components_[usable, 0] = L[1:].transpose(0, 2, 1)
        self.groups_ = np.zeros_like(Y)
        self.loss_curve_ = curve.copy()
        self.n_iter_ = len(curve) - 1
        self.maps_digest_ = digest((L, usable))
        return self

    def local_transform(self, X: Any, *, label: int, group: int = 0) -> Array:
        """The rows under the map of one label p, counted from 0: X (L₀ + Lₚ). The only group is 0."""
        X = check_new_rows(self, X, "components_")
        check_number("label", label, low=0, high=len(self.local_components_) - 1, whole=True)
        check_number("group", group, low=0, high=0, whole=True)
        return X @ (self.components_ + self.local_components_[label, 0]).T


@stage
def learn_maps(
    X: Matrix,
    Y: Array,
    pairs: Pairs,
    hyperparameters: tuple[float, float, float],
    *,
    rank: int,
    max_iter: int,
    tol: float,
) -> tuple[Array, Array, bool]:
    """The stack [L₀, L₁, …], the values of J, and whether they converged. Takes (λ₁, λ₂, γ)."""
    d, q = X.shape[1], Y.shape[1]
    lambda1, lambda2, gamma = hyperparameters
    # LSMM's objective with one group, α = 1 and no penalty on L₀ is the first two terms, divided by q.
    first_terms = Objective(X, pairs, np.zeros_like(Y), 1, Hyperparameters(lambda1, 0.0, 1.0, gamma))
    c = Y.T @ Y
    W = (c / c.diagonal() + c / c.diagonal()[:, None]) / 2
    laplacian = np.diag(W.sum(axis=1)) - W
    curve: list[float] = []

    def reporting(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            report("Learning the metrics", len(curve) / (max_iter + 1))
            yield function(item)

    def objective(L: Array) -> tuple[float, Array]:
        J, gradient = first_terms(L, reporting)
        pull = np.tensordot(4 * lambda2 * laplacian, L[1:], axes=1)
        gradient *= q
        gradient[1:] += pull
        return q * J + float(np.vdot(L[1:], pull)) / 2, gradient

    L = np.zeros((q + 1, d, rank))
    L[0] = np.eye(d) if rank == d else principal_axes(X, rank)
    step, converged = _FIRST_STEP, False
    # A step that overflows is halved like any other that does not lower J.
    with np.errstate(over="ignore", invalid="ignore"):
        J, gradient = objective(L)
        if not np.isfinite(J + np.linalg.norm(gradient)):
            raise InputError("LIMIC's objective overflows, as the features are too large. Standardise them.")
        curve.append(J)
        while len(curve) <= max_iter and not converged:
            trial = L - step * gradient
            J, trial_gradient = objective(trial)
            if J <= curve[-1]:
                converged = len(curve) > _FEWEST_ITERATIONS and curve[-1] - J < tol
                curve.append(J)
                L, gradient, step = trial, trial_gradient, step * _STEP_GROWTH
            else:
                step /= 2
    return L, np.array(curve), converged
