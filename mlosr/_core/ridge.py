"""Kernel ridge regression, prepared once for any targets."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix, row_blocks, squared_norms
from mlosr._core.cache import stage
from mlosr._core.kernels import Kernel, product_blocks
from mlosr._core.linalg import inverse_factor, invert_positive_definite
from mlosr._core.nystrom import NystromMap, nystrom_map
from mlosr._core.progress import report

EXACT_ROWS = 4000
"""Up to this many training rows, matrices of rows × rows are affordable."""
AUTO_RANK = 2000

_TASK = "Fitting the kernel classifier"
_BLOCK_PRODUCTS = 1_500_000_000


@dataclass(frozen=True, eq=False)
class KernelModel:
    """A fitted kernel regression: o(x) = k(x, centres) @ weights + intercept."""

    kernel: Kernel
    centres: Matrix
    weights: Array
    intercept: Array


@stage
def predict(model: KernelModel, X: Matrix) -> Array:
    """The model's outputs o(x) for each row."""
    return model.kernel.weighted_sums(X, model.centres, model.weights) + model.intercept


class Ridge:
    """Exact kernel ridge regression.

    Minimises ‖Z − O‖² + penalty ‖W‖² for O = ΦW + 1b, through H = K/penalty + I (SLAN's Eq. 13).
    """

    def __init__(self, X: Matrix, kernel: Kernel, penalty: float) -> None:
        self._kernel, self._centres, self._penalty = kernel, X.copy(), penalty
        H = kernel.matrix(X, "Computing the kernel")
        H /= penalty
        H[np.diag_indices_from(H)] += 1
        self._inverse = invert_positive_definite(H, _TASK)
        self._inverse_sums = self._inverse.sum(axis=0)

    def errors(self, Z: Array) -> Array:
        """The training errors Z − O for the targets Z, which are also the paper's A."""
        return self._inverse @ (Z - self._intercept(Z))

    def fit(self, Z: Array) -> KernelModel:
        """The model for the targets Z."""
        return KernelModel(self._kernel, self._centres, self.errors(Z) / self._penalty, self._intercept(Z))

    def variances(self, X: Matrix) -> Array:
        """The predictive variances of a Gaussian process with noise `penalty` and a flat prior on b.

        With k(x, x) = 1, C = K + penalty I, and k a row's kernel: 1 − kᵀC⁻¹k + (1 − 1ᵀC⁻¹k)² / 1ᵀC⁻¹1.
        """
        variances = np.empty(X.shape[0])
        for rows in product_blocks(X, self._centres, "Scoring rows", len(self._inverse)):
            k = self._kernel(X[rows], self._centres)
            weights = k @ self._inverse / self._penalty
            variances[rows] = 1 - np.einsum("ij,ij->i", k, weights)
            variances[rows] += (1 - weights.sum(axis=1)) ** 2 * self._penalty / self._inverse_sums.sum()
        return variances

    def _intercept(self, Z: Array) -> Array:
        return self._inverse_sums @ Z / self._inverse_sums.sum()


class LowRankRidge:
    """`Ridge` on the rows' Nyström features Φ: W = (ΦᵀΦ + penalty I)⁻¹ΦᵀZ."""

    def __init__(self, X: Matrix, kernel: Kernel, penalty: float, rank: int) -> None:
        self._map, self._Phi, self._mean, gram = centred_features(X, kernel, rank)
        self._penalty = penalty
        self._factor = inverse_factor(gram + penalty * np.eye(len(gram)), _TASK)

    def errors(self, Z: Array) -> Array:
        W, errors = self._weights(Z), Z - Z.mean(axis=0)
        for rows in self._blocks():
            errors[rows] -= self._Phi[rows] @ W
        return errors

    def fit(self, Z: Array) -> KernelModel:
        W, features = self._weights(Z), self._map
        intercept = Z.mean(axis=0) - self._mean @ W
        return KernelModel(features.kernel, features.landmarks, features.whitening @ W, intercept)

    def variances(self, X: Matrix) -> Array:
        """The predictive variances: what the landmarks leave out of k(x, x), and those of φ(x)W and b."""
        variances = np.empty(X.shape[0])
        kernel, landmarks, whitening = self._map.kernel, self._map.landmarks, self._map.whitening
        for rows in product_blocks(X, landmarks, "Scoring rows", 2 * len(whitening)):
            phi = kernel(X[rows], landmarks) @ whitening
            spread = squared_norms((phi - self._mean) @ self._factor.T) + 1 / len(self._Phi)
            variances[rows] = 1 - squared_norms(phi) + self._penalty * spread
        return variances

    def _weights(self, Z: Array) -> Array:
        Z = Z - Z.mean(axis=0)
        products = sum(self._Phi[rows].T @ Z[rows] for rows in self._blocks())
        return self._factor.T @ (self._factor @ products)

    def _blocks(self) -> Iterator[slice]:
        for rows in row_blocks(len(self._Phi), 500):
            report(_TASK)
            yield rows


@stage
def centred_features(X: Matrix, kernel: Kernel, rank: int) -> tuple[NystromMap, Array, Array, Array]:
    """The map, Φ less its mean, that mean, and ΦᵀΦ, none of which depends on the penalty."""
    features = nystrom_map(X, kernel, rank)
    Phi = features.transform(X)
    mean = Phi.mean(axis=0, dtype=np.float64)
    gram = np.zeros((len(mean), len(mean)))
    for rows in row_blocks(len(Phi), min(10_000, _BLOCK_PRODUCTS // gram.size)):
        report("Summing the low-rank kernel", rows.start / len(Phi))
        Phi[rows] -= mean
        block = Phi[rows].astype(np.float64)
        gram += block.T @ block
    return features, Phi, mean, gram


def automatic_rank(n_rows: int) -> int | None:
    """The kernel's rank for that many training rows, or None for the exact kernel."""
    return AUTO_RANK if n_rows > EXACT_ROWS else None


def ridge_bytes(n_rows: int, rank: int | None) -> float:
    """About how much memory `prepare_ridge` needs."""
    return 8.0 * n_rows**2 if rank is None else 4.0 * n_rows * rank + 32.0 * rank**2


@stage
def prepare_ridge(X: Matrix, kernel: Kernel, penalty: float, rank: int | None) -> Ridge | LowRankRidge:
    """A regression on the rows X, ready for any targets. It is exact if `rank` is None."""
    return Ridge(X, kernel, penalty) if rank is None else LowRankRidge(X, kernel, penalty, rank)
