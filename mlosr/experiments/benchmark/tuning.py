"""Choosing LSMM's λ₁ and λ₂ inside a training fold."""

import itertools

import numpy as np
from sklearn.base import clone

from mlosr import metrics
from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import MLkNN

LAMBDA1 = (1.0, 100.0)
LAMBDA2 = (1e-4, 1e-3)

# Four full fits for each fold would take several times as long as all the rest.
_MOST_ROWS = 600
_QUICK = {"n_components": 32, "max_iter": 20}


def tuned(lsmm: LSMM, X: Matrix, Y: Array) -> LSMM:
    return clone(lsmm).set_params(**_best_penalties(lsmm.get_params(), X, Y))


@stage
def _best_penalties(arguments: dict[str, object], X: Matrix, Y: Array) -> dict[str, float]:
    """By ML-kNN's average precision on held-out rows, after a short fit on up to 600 others."""
    rows = np.random.default_rng(0).permutation(len(Y))
    held_out, fitted = rows[: len(Y) // 4][:_MOST_ROWS], rows[len(Y) // 4 :][:_MOST_ROWS]

    def precision(penalties: dict[str, float]) -> float:
        knn = MLkNN(metric=LSMM().set_params(**arguments | _QUICK | penalties)).fit(X[fitted], Y[fitted])
        return np.nan_to_num(metrics.average_precision(Y[held_out], knn.decision_function(X[held_out])))

    return max(
        ({"lambda1": one, "lambda2": two} for one, two in itertools.product(LAMBDA1, LAMBDA2)), key=precision
    )
