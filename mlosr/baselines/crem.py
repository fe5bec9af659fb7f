"""CREM: a kernel classifier whose confidence in its surest labels says how known a row is."""

from collections.abc import Callable
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.sparse.csgraph import laplacian
from scipy.special import expit

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.checks import check_features, check_labels, check_number
from mlosr._core.estimators import MultiLabelClassifier, label_classes
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import conjugate_gradients
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr._core.ridge import KernelModel, automatic_rank, centred_features, predict, ridge_bytes
from mlosr._core.threads import one_blas_thread
from mlosr.baselines.descent import descend
from mlosr.slan.plan import Plan, describe

_TASK = "Fitting CREM"
_MAX_ROUNDS = 1000


class CREM(MultiLabelClassifier):
    """CREM (Wang, Rui and Zhang, 2026), solved as the reduced system that its objective tends to.

    In the port that this follows, each label's radius only grows, so the hinge on the reciprocal points
    switches off, and they equal W. Neither is built here. With T the labels as ±1, K = exp(−γ ‖x − x′‖²),
    and L the Laplacian of the labels' mean conditional probabilities, what remains is::

        minimise ‖K W + 1 bᵀ − T‖²/2 + (λ₁/2) tr(WᵀK W) + (λ₂/2) tr(K W L Wᵀ)
        that is, (K + λ₁I) W + λ₂ W L = T − 1 bᵀ and 1ᵀW = 0

    A logistic regression with Firth's penalty turns each label's output into a probability π, and the
    confidence in that label is max(π, 1 − π). Use `RowDetector` to flag rows.

    Parameters
    ----------
    gamma : float, default=0.05
        γ, which does not adapt to the features' scale.
    lambda1 : float, default=1.0
        λ₁, the ridge penalty.
    lambda2 : float, default=0.1
        λ₂, the weight on giving related labels like outputs.
    n_surest : int, default=3
        The number of highest confidences that `score_samples` averages.

    Attributes
    ----------
    approximations_ : tuple of str
        A phrase for each approximation in use. Above 4,000 training rows the kernel has a low rank.
    classes_ : ndarray of shape (n_labels,)
        The labels' positions. With one label it is [[0, 1]], that label's values.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(
        self, *, gamma: float = 0.05, lambda1: float = 1.0, lambda2: float = 0.1, n_surest: int = 3
    ) -> None:
        self.gamma = gamma
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.n_surest = n_surest

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Fits rows X, dense or sparse, to their label matrix y of 0/1 or ±1."""
        for name in ("gamma", "lambda1"):
            check_number(name, getattr(self, name), low=0, above=True)
        check_number("lambda2", self.lambda2, low=0)
        check_number("n_surest", self.n_surest, low=1, whole=True)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        n, q = Y.shape
        rank = automatic_rank(n)
        check_memory("CREM", ridge_bytes(n, rank) + 80 * q * (n + q), "train on a subsample of the rows")
        self._model, self._slopes, self._offsets = fit_and_calibrate(
            X, Y, Kernel(1 / self.gamma), float(self.lambda1), float(self.lambda2), rank
        )
        self._n_surest = int(self.n_surest)
        self.approximations_ = describe(Plan(rank, dictionary_size=None), n, has_width=False)
        self.classes_ = label_classes(q)
        return self

    def decision_function(self, X: Any) -> Array:
        """k(x)ᵀW + bᵀ for each row: above 0 for a predicted label."""
        X = self._check_new_rows(X)
        return predict(self._model, X).copy()

    def score_samples(self, X: Any) -> Array:
        """The mean of each row's `n_surest` highest confidences. Higher is more normal."""
        confidences = expit(np.abs(self.decision_function(X) * self._slopes + self._offsets))
        return np.sort(confidences, axis=1)[:, -self._n_surest :].mean(axis=1)


@stage
def fit_and_calibrate(
    X: Matrix, Y: Array, kernel: Kernel, lambda1: float, lambda2: float, rank: int | None
) -> tuple[KernelModel, Array, Array]:
    """The classifier, and the slopes and offsets that turn its outputs into logits."""
    together = Y.T.astype(np.float64) @ Y
    conditional = together / np.maximum(together.diagonal(), 1)
    # In L's eigenbasis, each column is a kernel ridge regression with a penalty of its own.
    e, basis = np.linalg.eigh(laplacian((conditional + conditional.T) / 2))
    penalties, T = lambda1 + lambda2 * np.maximum(e, 0), 2.0 * Y - 1
    targets = (T - T.mean(axis=0)) @ basis
    if rank is None:
        K = kernel.matrix(X, _TASK)
        W = _solve(lambda A: _centred(K @ _centred(A)), penalties, targets) @ basis.T
        centres, outputs = X.copy(), K @ W
    else:
        features, Phi, mean, gram = centred_features(X, kernel, rank)
        A = _solve(lambda A: gram @ A, penalties, Phi.T @ targets.astype(Phi.dtype)) @ basis.T
        centres, W, outputs = features.landmarks, features.whitening @ A, Phi @ A.astype(Phi.dtype) + mean @ A
    b = (T - outputs).mean(axis=0)
    slopes, offsets = np.transpose([firth_line(*label) for label in zip((outputs + b).T, Y.T, strict=True)])
    return KernelModel(kernel, centres, W, b), slopes, offsets


def _centred(A: Array) -> Array:
    return A - A.mean(axis=0)


def _solve(multiply: Callable[[Array], Array], penalties: Array, targets: Array) -> Array:
    """The A with multiply(A) + penalties A = targets. It takes far less time than diagonalising would."""
    rounds = conjugate_gradients(
        lambda A: multiply(A) + penalties * A, targets, np.zeros(targets.shape), np.ones(1)
    )
    for solution, residual in islice(rounds, _MAX_ROUNDS):
        report(_TASK)
        if np.linalg.norm(residual) <= 1e-10 * np.linalg.norm(targets):
            return solution
    return solution


def firth_line(outputs: Array, y: Array) -> tuple[float, float]:
    """The slope and offset that maximise the log-likelihood plus half the log-determinant of information."""
    mean, spread = outputs.mean(), outputs.std()
    if spread < 1e-9:
        return 0.0, np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5))
    design = np.column_stack([(outputs - mean) / spread, np.ones(len(y))])

    def loss(line: Array) -> tuple[float, Array]:
        logits = design @ line
        p = expit(logits)
        weighted = design * (p * (1 - p))[:, None]
        # A trial step can saturate every probability, which would leave no information at all.
        information = design.T @ weighted + 1e-12 * np.eye(2)
        leverages = np.einsum("ij,ij->i", weighted @ np.linalg.inv(information), design)
        value = np.sum(np.logaddexp(0, logits) - y * logits) - np.linalg.slogdet(information)[1] / 2
        return value, design.T @ (p - y - leverages * (0.5 - p))

    slope, offset = descend(loss, np.zeros(2), 200, _TASK, tol=1e-12).solution
    return slope / spread, offset - slope * mean / spread
