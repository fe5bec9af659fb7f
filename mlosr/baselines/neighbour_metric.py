"""The base class of LM and COMMU."""

from abc import ABC, abstractmethod
from typing import Any, Self

from mlosr._core.arrays import Array, Matrix, by_density
from mlosr._core.checks import check_number
from mlosr._core.digest import digest
from mlosr._core.estimators import LinearMetric
from mlosr._core.threads import one_blas_thread
from mlosr.baselines.descent import Descent


class NeighbourMetric(LinearMetric, ABC):
    """Base of the metrics that minimise a squared hinge over each row's Euclidean neighbours."""

    n_components = None

    def __init__(self, *, C: float = 10.0, n_neighbors: int = 10, max_iter: int = 400) -> None:
        self.C = C
        self.n_neighbors = n_neighbors
        self.max_iter = max_iter

    @one_blas_thread()
    def fit(self, X: Any, y: Any) -> Self:
        """Learns the map from rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        check_number("C", self.C, low=0, above=True)
        check_number("n_neighbors", self.n_neighbors, low=1, whole=True)
        X, Y, _ = self._check_training_rows(X, y)
        k = min(int(self.n_neighbors), len(Y) - 1)
        A, curve, self.converged_ = self._learn(by_density(X), Y, k)
        self.components_, self.loss_curve_ = A.copy(), curve.copy()
        self.n_iter_ = len(curve) - 1
        self.maps_digest_ = digest(A)
        return self

    @abstractmethod
    def _learn(self, X: Matrix, Y: Array, k: int) -> Descent:
        """Minimises the method's objective. The result's solution is the linear map."""
