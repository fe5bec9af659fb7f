"""Kernel ridge regression, prepared once for any targets."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel
from mlosr._core.linalg import invert_positive_definite
from mlosr._core.progress import report


@dataclass(frozen=True, eq=False)
class KernelModel:
    """o(x) = k(x, centres) @ weights + intercept."""

    kernel: Kernel
    centres: Matrix
    weights: Array
    intercept: Array


@stage
def predict(model: KernelModel, X: Matrix) -> Array:
    return model.kernel.weighted_sums(X, model.centres, model.weights) + model.intercept


class Ridge:
    """Minimises ‖Z − O‖² + penalty ‖W‖² for O = ΦW + 1b, through H = K/penalty + I (SLAN's Eq. 13)."""

    def __init__(self, X: Matrix, kernel: Kernel, penalty: float) -> None:
        self._kernel, self._centres, self._penalty = kernel, X.copy(), penalty
        report("Fitting the kernel classifier")
        H = kernel(X, X)
        H /= penalty
        H[np.diag_indices_from(H)] += 1
        report("Fitting the kernel classifier")
        self._inverse = invert_positive_definite(H)
        self._inverse_sums = self._inverse.sum(axis=0)
        self.own_errors = self._inverse.diagonal() - self._inverse_sums**2 / self._inverse_sums.sum()
        """How much of a change in a row's own target stays in its error: one less its leverage."""

    def errors(self, Z: Array) -> Array:
        """Z − O, which is also the paper's A."""
        return self._inverse @ (Z - self._intercept(Z))

    def fit(self, Z: Array) -> KernelModel:
        return KernelModel(self._kernel, self._centres, self.errors(Z) / self._penalty, self._intercept(Z))

    def leave_one_out(self, Z: Array) -> Array:
        """Each training row's output from a model fitted to all the other rows."""
        return Z - self.errors(Z) / self.own_errors[:, None]

    def _intercept(self, Z: Array) -> Array:
        return self._inverse_sums @ Z / self._inverse_sums.sum()


@stage
def prepare_ridge(X: Matrix, kernel: Kernel, penalty: float) -> Ridge:
    return Ridge(X, kernel, penalty)
