"""Turns any per-row score into p-values."""

import math
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError, check_labels
from mlosr._core.estimators import approximations_of
from mlosr.data.features import Features
from mlosr.data.splits import random_generator, take_rows
from mlosr.detection.repeats import as_rows, distinct_rows, merge_labels, near_copy_caution
from mlosr.detection.scan import Scan, rank_among

_ROWS_PER_HELD_OUT = 3
# This many fix a rate of 10% to about one point, so further rows do more good in the fit.
_MOST_HELD_OUT = 999
_ENOUGH_HELD_OUT = 99


class RowDetector(BaseEstimator):
    """Flags rows one at a time, at a false-alarm rate that needs no test labels.

    Identical training rows count once, with all their labels. A third of the distinct rows, 999 at most,
    are held out, and a copy of `estimator` is fitted to the others. A new row's p-value is its rank among
    the held-out rows. If known rows are drawn as the training rows were, then on average no more than
    a share α of them get a p-value of α or less, however poor the estimator.

    Parameters
    ----------
    estimator : object
        Anything with `fit(X, y)` and `score_samples(X)`, where higher is more normal. Put whatever learns
        from the rows, such as `Features`, in a Pipeline with it, so that it sees no held-out row.
    random_state : int, RandomState or None, default=0
        Draws the held-out rows.

    Attributes
    ----------
    estimator_ : object
        The copy that was fitted, to the distinct training rows that were not held out.
    known_scores_ : ndarray of shape (n_held_out,)
        The held-out rows' scores, on the scale of `Scan.scores`.

    Examples
    --------
    >>> from mlosr.baselines import KNNDistance
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> RowDetector(KNNDistance()).fit(X).scan([[0, 0], [9, 9]]).flagged(0.1).tolist()
    [False, True]
    """

    def __init__(self, estimator: Any, *, random_state: Any = 0) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fits a copy of the estimator to some of the rows, and scores the others.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            At least three distinct rows, in a form that the estimator takes. A list reaches it as an array.
        y : array or sparse matrix of shape (n_rows, n_labels), optional
            The known labels, as 0/1, ±1 or booleans. The estimator gets them as a dense matrix of 0 and 1.
        """
        check_estimator_methods(self.estimator)
        X = as_rows(X)
        first, inverse = distinct_rows(X)
        Y = None if y is None else merge_labels(check_labels(y, X.shape[0]), inverse)
        X = take_rows(X, first)
        fitted, held_out = _split(len(first), self.random_state)
        estimator = clone(self.estimator, safe=False)
        estimator.fit(take_rows(X, fitted), None if Y is None else Y[fitted])
        self.known_scores_ = unknown_scores(estimator, take_rows(X, held_out))
        self.estimator_ = estimator
        near_copies = _near_copies(X.to_numpy() if isinstance(X, pd.Series) else X)
        self._cautions = tuple(filter(None, [near_copies, _few_rows_caution(len(held_out))]))
        return self

    def scan(self, X: Any) -> Scan:
        """Scores new rows, each on its own.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            One row or more, like those given to `fit`.

        Returns
        -------
        Scan
            Its scores are minus the estimator's `score_samples`. It has no evidence, share or candidates.
        """
        check_is_fitted(self, "known_scores_")
        X = as_rows(X)
        if X.shape[0] == 0:
            raise InputError("There are no rows to scan. Use at least one.")
        scores = unknown_scores(self.estimator_, X)
        return Scan(
            scores=scores,
            p_values=rank_among(scores, self.known_scores_),
            cautions=self._cautions,
            approximations=approximations_of(self.estimator_),
        )


def check_estimator_methods(estimator: Any) -> None:
    """Refuses anything but an instance with `fit` and `score_samples`."""
    if isinstance(estimator, type):
        raise InputError(f"{estimator.__name__} is a class. Pass an instance: {estimator.__name__}().")
    if isinstance(estimator, Pipeline):
        check_estimator_methods(estimator[-1])
        return
    for method in ("fit", "score_samples"):
        if not callable(getattr(estimator, method, None)):
            raise InputError(
                f"{type(estimator).__name__} has no {method} method. "
                "A detector needs fit(X, y) and score_samples(X), where higher is more normal."
            )


def _split(n_rows: int, random_state: Any) -> tuple[Array, Array]:
    """The positions of the rows to fit and of those to hold out."""
    n_held_out = min(n_rows // _ROWS_PER_HELD_OUT, _MOST_HELD_OUT)
    if n_held_out == 0:
        raise InputError(
            f"Fitting and calibrating take at least {_ROWS_PER_HELD_OUT} distinct training rows, "
            f"but got {n_rows}. Use more rows that differ."
        )
    shuffled = random_generator(random_state).permutation(n_rows)
    return np.sort(shuffled[n_held_out:]), np.sort(shuffled[:n_held_out])


def final_step_and_rows(estimator: Any, X: Any) -> tuple[Any, Any]:
    """A fitted pipeline's last step and the rows as they reach it. Anything else is its own last step."""
    # Pipeline.score_samples refuses a last step that lacks scikit-learn's base class.
    while isinstance(estimator, Pipeline):
        X = estimator[:-1].transform(X) if len(estimator) > 1 else X
        estimator = estimator[-1]
    return estimator, X


def unknown_scores(estimator: Any, X: Any) -> Array:
    """Minus a fitted estimator's `score_samples`, checked to be one finite number for each row."""
    n_rows = X.shape[0]
    estimator, X = final_step_and_rows(estimator, X)
    returned = estimator.score_samples(X)
    source = f"{type(estimator).__name__}.score_samples"
    remedy = "Make it return one finite number for each row."
    try:
        scores = np.asarray(returned, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{source} did not return an array of numbers. {remedy}") from error
    if scores.shape != (n_rows,):
        found = "None" if returned is None else f"shape {scores.shape}"
        raise InputError(f"{source} returned {found} for {n_rows} rows. {remedy}")
    faulty = scores[~np.isfinite(scores)]
    if faulty.size:
        value = "NaN" if np.isnan(faulty).any() else "infinity"
        raise InputError(f"{source} returned {value} for {faulty.size} of {n_rows} rows. {remedy}")
    return -scores


@stage
def _near_copies(X: Any) -> str | None:
    """The caution about near-copies, if any, on automatic features so that all detectors share it."""
    try:
        numbers = Features().set_output(transform="default").fit_transform(X)
    except InputError:
        # The estimator takes rows that Features does not, such as pictures, and there is no distance.
        return None
    return near_copy_caution(numbers)


def _few_rows_caution(n_held_out: int) -> str | None:
    if n_held_out >= _ENOUGH_HELD_OUT:
        return None
    lowest_percent = math.ceil(1000 / (n_held_out + 1)) / 10
    rows_are = "row is" if n_held_out == 1 else "rows are"
    return (
        f"Only {n_held_out} training {rows_are} held out to set the "
        f"threshold, so it is rough, and the lowest false-alarm rate that can flag a row is "
        f"{lowest_percent:g}%. Train on more rows."
    )
