"""Principal axes of dense or sparse rows, the same on every run."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, cast

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy

_MAX_DENSE_CELLS = 50_000_000
# Axes with less variance than this share are rounding error, and point anywhere.
_NO_VARIANCE = 1e-13


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """A fitted PCA: the rows' mean, the axes, and the share of the variance that they hold."""

    mean: Array
    axes: Array
    """The unit vectors, one a column, by falling variance."""
    variance_share: float

    def project(self, X: Matrix) -> Array:
        """The rows' coordinates along the axes."""
        if sparse.issparse(X):
            return X @ self.axes - self.mean @ self.axes
        return (X - self.mean) @ self.axes


def check_n_components(wanted: Any) -> None:
    """Refuses anything but a count of axes, a share of the variance, or None."""
    is_count = isinstance(wanted, Integral) and int(wanted) >= 1
    is_share = isinstance(wanted, Real) and 0 < cast(float, wanted) <= 1
    if isinstance(wanted, bool) or not (wanted is None or is_count or is_share):
        raise InputError(
            f"n_components is {wanted!r}. Use a whole number of at least 1, a share of the variance "
            "such as 0.95, or None for no PCA."
        )


def principal_axes(X: Matrix, n_components: float) -> PrincipalAxes:
    """The PCA of X with a count of axes, or enough for a share of the variance; never more than X spans."""
    # Rows that differ only by rounding have no axes, and would stop the solvers.
    if np.allclose(dense(X.min(axis=0)), dense(X.max(axis=0)), rtol=1e-12, atol=1e-100):
        return PrincipalAxes(dense(X[:1]).ravel().copy(), np.eye(X.shape[1], 1), 1.0)
    count = int(n_components) if isinstance(n_components, Integral) else None
    pca = _fit_pca(X, count)
    shares = pca.explained_variance_ratio_
    if count is None:
        count = int(np.searchsorted(np.cumsum(shares), n_components)) + 1
    count = min(count, int(np.sum(shares > _NO_VARIANCE)))
    return PrincipalAxes(X.mean(axis=0), pca.components_[:count].T.copy(), float(shares[:count].sum()))


def _fit_pca(X: Matrix, count: int | None) -> PCA:
    n_rows, n_features = X.shape
    too_large = sparse.issparse(X) and n_rows * n_features > _MAX_DENSE_CELLS
    if count is not None and count < min(X.shape) / (2 if too_large else 10):
        return PCA(count, svd_solver="arpack", random_state=0).fit(X)
    if too_large and n_features**2 <= _MAX_DENSE_CELLS / 2:
        return PCA(svd_solver="covariance_eigh").fit(X)
    if too_large:
        raise InputError(
            f"That needs every principal axis of {n_rows:,} rows with {n_features:,} features, which takes "
            "too much memory.",
            Remedy(f"set {{}} to a count below {min(X.shape) // 2:,}", **{"Features.n_components": None}),
        )
    # Rows far from the origin would lose their covariance to rounding.
    centred = dense(X) - X.mean(axis=0)
    return PCA(svd_solver="covariance_eigh" if n_rows >= n_features else "full").fit(centred)
