"""LSMM as the benchmark runs it, with λ₁ and λ₂ chosen inside the training fold."""

import numpy as np

from mlosr import metrics
from mlosr._core.arrays import Array, Matrix, total_variance
from mlosr._core.cache import stage
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import MLkNN

_AUTHORS_PENALTIES = (100.0, 1e-3)
# From one metric for all labels to nearly free local ones. Scaling the features by s acts like dividing both
# penalties by s², so these are in units of the features' total variance.
_RELATIVE_PENALTIES = ((1.0, 4e-4), (0.03, 2e-4), (1e-3, 1e-4))
_MOST_CELLS_FOR_LONG_FIT = 15_000
_SHORT_FIT = {"n_components": 16, "max_iter": 20}


def tuned_lsmm(partition: str, X: Matrix, Y: Array, seed: int) -> LSMM:
    """An unfitted LSMM with the best penalties. It is exact, as the approximations count on a high λ₁."""
    max_iter = 200 if Y.size <= _MOST_CELLS_FOR_LONG_FIT else 50
    lsmm = LSMM(partition=partition, max_iter=max_iter, approximate=False, random_state=seed)
    return lsmm.set_params(**_best_penalties(lsmm.get_params() | _SHORT_FIT, X, Y))


def candidate_penalties(X: Matrix) -> list[dict[str, float]]:
    variance = total_variance(X)
    scaled = [(variance * one, variance * two) for one, two in _RELATIVE_PENALTIES]
    return [{"lambda1": one, "lambda2": two} for one, two in (_AUTHORS_PENALTIES, *scaled)]


@stage
def _best_penalties(arguments: dict[str, object], X: Matrix, Y: Array) -> dict[str, float]:
    """The penalties that give ML-kNN the best average precision on a held-out quarter of the rows."""
    held_out, fitted = np.split(np.random.default_rng(0).permutation(len(Y)), [len(Y) // 4])

    def precision(penalties: dict[str, float]) -> float:
        knn = MLkNN(metric=LSMM().set_params(**arguments | penalties)).fit(X[fitted], Y[fitted])
        return np.nan_to_num(metrics.average_precision(Y[held_out], knn.decision_function(X[held_out])))

    return max(candidate_penalties(X), key=precision)
