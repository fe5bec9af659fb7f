"""A per-row score from SLAN's lasso, which the SLAN paper does not use."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from mlosr._core.approximation import check_limit
from mlosr._core.arrays import Array, Matrix, row_blocks, squared_norms
from mlosr._core.checks import check_features, check_new_rows, check_number
from mlosr._core.estimators import TakesSparseRows
from mlosr._core.memory import check_memory
from mlosr._core.progress import report
from mlosr.slan.graph import reconstruct
from mlosr.slan.plan import describe, make_plan

_CELLS_OF_A_BLOCK = 4_000_000


class ReconstructionError(TakesSparseRows):
    """A novelty score from what is left of a row after rebuilding it from a few training rows.

    It is not the SLAN paper's method. It takes the weights s of that paper's Eq. 2, which minimise
    ‖x − sX‖² + μ₀‖s‖₁, and scores the row by ‖x − sX‖² where SLAN goes on to a vote. It uses no labels.

    Parameters
    ----------
    mu0 : float, default=0.1
        μ₀: the sparsity of the weights. It is on the scale of a row's squared length.
    dictionary_size : "auto", int or None, default="auto"
        The most training rows that may rebuild one row, as in `SLAN`.

    Attributes
    ----------
    approximations_ : tuple of str
        A phrase for each approximation in use.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(self, *, mu0: float = 0.1, dictionary_size: int | str | None = "auto") -> None:
        self.mu0 = mu0
        self.dictionary_size = dictionary_size

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keeps a copy of the rows X, dense or sparse. `y` is ignored."""
        check_number("mu0", self.mu0, low=0, above=True)
        check_limit("dictionary_size", self.dictionary_size)
        X = check_features(self, X, reset=True)
        plan = make_plan(X.shape[0], None, self.dictionary_size)
        needed = 20.0 * (plan.dictionary_size or X.shape[0]) ** 2
        check_memory("ReconstructionError", needed, "train on a subsample of the rows")
        self._X, self._mu0, self._dictionary_size = X.copy(), float(self.mu0), plan.dictionary_size
        self.approximations_ = describe(plan, X.shape[0], has_width=False)
        return self

    def score_samples(self, X: Any) -> Array:
        """−‖x − sX‖² for each row. Higher is more normal."""
        X = check_new_rows(self, X, "_X")
        return -squared_errors(self._X, X, reconstruct(self._X, X, self._mu0, self._dictionary_size))


def squared_errors(X_train: Matrix, X_new: Matrix, S: sparse.csr_array) -> Array:
    """‖x − sX‖² for each new row x and its weights s."""
    n, d = X_new.shape
    errors = np.empty(n)
    for rows in row_blocks(n, _CELLS_OF_A_BLOCK // d):
        report("Computing reconstruction errors", rows.start / n)
        errors[rows] = squared_norms(X_new[rows] - S[rows] @ X_train)
    # Rows of unit length that nothing rebuilds must tie, and not be ranked by their rounding errors.
    mantissas, exponents = np.frexp(errors)
    return np.ldexp(mantissas.round(12), exponents)
