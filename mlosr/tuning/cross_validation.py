"""Cross-validation of a classifier on training rows, and the penalties of LSMM that are worth trying."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import KFold

from mlosr._core.arrays import Array, Matrix, total_variance
from mlosr._core.checks import InputError
from mlosr._core.progress import reporting_as
from mlosr.detection.repeats import distinct_rows
from mlosr.scoring import Scores, classification_scores

N_FOLDS = 3
MAX_ROWS = 600

_FEWEST_ROWS = 30
_SMALLEST_GAIN = 0.01
# Scaling the features by s acts like dividing both penalties by s², so these are in units of total variance.
_RELATIVE_LAMBDA1S = (10.0, 0.03, 1e-3)
_RELATIVE_LAMBDA2S = (2e-4, 5e-3)


def draw_folds(X: Matrix, seed: int) -> list[tuple[Array, Array]]:
    """Each fold's fitted and held-out rows. Identical rows count once, so that none is scored by its twin."""
    distinct, _ = distinct_rows(X)
    if len(distinct) < _FEWEST_ROWS:
        raise InputError(
            f"Cross-validation takes {_FEWEST_ROWS} distinct training rows, but there are {len(distinct)}. "
            "Train on more rows."
        )
    rows = np.random.default_rng(seed).permutation(distinct)[:MAX_ROWS]
    return [(rows[fitted], rows[held_out]) for fitted, held_out in KFold(N_FOLDS).split(rows)]


def fold_scores(classifier: Any, X: Matrix, Y: Array, seed: int) -> list[Scores]:
    """The classification metrics on each fold's held-out rows."""
    scores = []
    for number, (fitted, held_out) in enumerate(draw_folds(X, seed)):
        with reporting_as("Cross-validating", number / N_FOLDS), warnings.catch_warnings(action="ignore"):
            model = clone(classifier).fit(X[fitted], Y[fitted])
            decisions, predicted = model.decision_function(X[held_out]), model.predict(X[held_out])
            scores.append(classification_scores(Y[held_out], decisions, predicted))
    return scores


def lsmm_penalties(X: Matrix) -> list[dict[str, float]]:
    """Penalties for these features, from one metric for all labels to nearly free local ones."""
    variance = total_variance(X)
    return [
        {"lambda1": variance * lambda1, "lambda2": variance * lambda2}
        for lambda1 in _RELATIVE_LAMBDA1S
        for lambda2 in _RELATIVE_LAMBDA2S
    ]


def clear_winner(scores: Array) -> int:
    """The best row of `scores` that beats row 0 in every fold, and by over 0.01 on average, or else 0."""
    gains = scores - scores[0]
    is_clear = (gains > 0).all(axis=1) & (gains.mean(axis=1) > _SMALLEST_GAIN)
    return int(np.argmax(np.where(is_clear, gains.mean(axis=1), 0)))
