"""A metric in closed form: rows are compared by the labels that ridge regression predicts for them."""

from typing import Any, Self

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from mlosr._core.arrays import Array, Matrix, dense, with_narrow_indices
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_features, check_labels, check_number
from mlosr._core.digest import digest
from mlosr._core.estimators import LinearMetric
from mlosr._core.memory import check_memory
from mlosr._core.threads import call_in_thread

_PENALTIES = np.logspace(-10, 1, 23)
"""In units of the centred rows' sum of squares, so that the choice does not depend on the features' unit."""


class RidgeMetric(LinearMetric):
    """A metric learner that compares rows by the labels that ridge regression predicts for them.

    With X and Y centred, and Y in {0, 1}, the map is x → xW::

        W = argmin ‖Y − XW‖² + α‖W‖² = (XᵀX + αI)⁻¹ XᵀY

    It is a baseline of our own, and is neither LSMM nor one of that paper's comparison methods. It has one
    map for all labels, and keeps only the directions that predict them. Nothing is random. Pass the estimator
    as the `metric` of `MLkNN` or `BRkNN`.

    Parameters
    ----------
    alpha : float or None, default=None
        The penalty α. None takes the one with the least leave-one-out squared error on the training rows,
        among two values a decade.

    Attributes
    ----------
    components_ : ndarray of shape (n_labels, n_features)
        The map Wᵀ. `transform` gives the predicted labels, up to a constant for each label.
    alpha_ : float
        The penalty in use.
    maps_digest_ : str
        A hash of what was learned, by which `MLkNN` and `BRkNN` find cached neighbours.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X had column names.
    """

    def __init__(self, *, alpha: float | None = None) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        """Learns the map from rows X, dense or sparse, and their label matrix y of 0/1 or ±1."""
        if self.alpha is not None:
            check_number("alpha", self.alpha, low=0, above=True)
        X = check_features(self, X, reset=True)
        Y = check_labels(y, X.shape[0])
        (n, d), q = X.shape, Y.shape[1]
        if n < 2:
            raise InputError("RidgeMetric learns how rows differ, but got 1 sample. Use at least two.")
        needed = 8 * (4 * n * min(n, d) + 4 * (n + d) * q)
        check_memory("RidgeMetric", needed, "use fewer features", "train on a subsample of the rows")
        components, self.alpha_ = learn_ridge_map(X, Y, self.alpha)
        self.components_, self.maps_digest_ = components.copy(), digest(components)
        return self


@stage
def learn_ridge_map(X: Matrix, Y: Array, alpha: float | None) -> tuple[Array, float]:
    """Wᵀ, and the penalty at which it was found."""
    n, d = X.shape
    sum_of_squares = n * StandardScaler(with_mean=False).fit(X).var_.sum()
    ridge = RidgeCV(alphas=[alpha] if alpha else _PENALTIES * (sum_of_squares or 1))
    # Tall sparse rows would cost a d × d product for each penalty.
    rows = dense(X) if n > d else with_narrow_indices(X)
    call_in_thread(lambda: ridge.fit(rows, Y.astype(np.float64)), "Learning the metric")
    return ridge.coef_.reshape(Y.shape[1], d), float(ridge.alpha_)
