"""The search for a detector's parameters that needs no row with an unknown label."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlosr._core.arrays import Array
from mlosr._core.checks import check_labels
from mlosr._core.estimators import approximations_of
from mlosr._core.progress import reporting_as
from mlosr.detection.repeats import as_rows
from mlosr.detection.row_detector import final_step_and_rows
from mlosr.tuning.grids import settings_to_try
from mlosr.tuning.side_effects import SideEffectCheck
from mlosr.tuning.trials import (
    MAX_ROWS,
    N_HIDDEN_LABELS,
    Trial,
    check_detector,
    configured,
    draw_trials,
    last_step,
    score_settings,
)

_SMALLEST_GAIN = 0.02
_STANDARD_ERRORS = 0.5


def _detector_has(method: str) -> Callable[[Any], bool]:
    return lambda search: hasattr(last_step(getattr(search, "best_estimator_", search.estimator))[1], method)


class OpenSetSearchCV(MetaEstimatorMixin, BaseEstimator):
    """Chooses a detector's parameters from the training rows, by hiding known labels in turn.

    For each hidden label, every setting is fitted to 70% of the rows that lack it, and scored by the AUROC
    with which it tells the rows that have it from the other 30%. Identical rows count once.
    The estimator's own setting stays unless another gains over 0.02 on average, and over half the
    standard error of that gain.

    A winner is then cross-validated against the estimator's own setting, with no label hidden. It is refused
    if it costs the known labels over 0.01 of average precision, macro AUC, macro-F1 or Hamming loss, or if
    `predict_unknown` raises more false alarms. For SLAN, `tau` is first lowered to hold them.
    For flags at a chosen false-alarm rate, put the search in a `RowDetector`.

    Parameters
    ----------
    estimator : object
        A detector with `fit(X, y)` and `score_samples(X)`, or a Pipeline that ends in one.
    param_grid : dict, list of dicts or None, default=None
        The values to try, as in `GridSearchCV`. None is a grid for SLAN, also as a pipeline's last step.
    n_hidden_labels : int, default=10
        The most labels to hide. Those on 15 rows or more and under 40% of all come first.
    max_rows : int, default=400
        The most rows without the hidden label that a trial uses. The check of a winner and the final fit
        use all rows.
    refit : bool, default=True
        Whether to fit the chosen setting to all rows, which the detector's methods need.
    random_state : int, RandomState or None, default=0
        Draws the labels and the rows.

    Attributes
    ----------
    best_params_ : dict
        The chosen setting, with SLAN's `tau` if that was lowered.
    best_score_ : float
        Its mean AUROC over the hidden labels. Having been chosen for it, it errs high.
    best_index_ : int
        Its place in `cv_results_`: 0 if the estimator's own setting stayed.
    best_estimator_ : object
        A copy of the estimator with that setting, fitted to all rows. Only with `refit`.
    cv_results_ : dict
        `params`, `mean_test_score`, `std_test_score`, and `label3_test_score` and so on for each hidden
        label, with an entry for each setting. The first is the estimator's own. `refused` is True for a
        setting that would have won, but did harm.
    hidden_labels_ : ndarray of int
        The columns of y that were hidden, ascending.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlosr import SLAN
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> search = OpenSetSearchCV(SLAN(), {"beta": [0.01, 1]}).fit(X[:80], Y[:80])
    >>> [setting["beta"] for setting in search.cv_results_["params"]]
    [0.1, 0.01, 1]
    >>> search.predict_unknown(X[80:]).shape
    (20,)
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any = None,
        *,
        n_hidden_labels: int = N_HIDDEN_LABELS,
        max_rows: int = MAX_ROWS,
        refit: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.n_hidden_labels = n_hidden_labels
        self.max_rows = max_rows
        self.refit = refit
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Scores the settings, chooses one, and fits it to all the rows.

        Parameters
        ----------
        X : array, sparse matrix, DataFrame or sequence of texts
            Rows in a form that the estimator takes. A list reaches it as an array.
        y : array or sparse matrix of shape (n_rows, n_labels)
            The known labels, as 0/1, ±1 or booleans: two or more, and three or more for SLAN.

        Raises
        ------
        InputError
            If an argument is invalid, or no label can be hidden. The message gives a remedy.
        """
        check_detector(self.estimator)
        settings = settings_to_try(self.estimator, self.param_grid)
        X = as_rows(X)
        Y = check_labels(y, X.shape[0])
        trials = draw_trials(
            X, Y, n_hidden_labels=self.n_hidden_labels, max_rows=self.max_rows, random_state=self.random_state
        )
        scores = score_settings(self.estimator, settings, X, trials)
        with reporting_as("Checking false alarms and the known labels", 1.0):
            best, refused = self._choose_without_side_effects(settings, scores, X, Y, trials)
        if self.refit:
            estimator = configured(self.estimator, settings[best])
            with reporting_as("Fitting the chosen setting to all training rows", 1.0):
                estimator.fit(X, Y)
            self.best_estimator_ = estimator
        elif hasattr(self, "best_estimator_"):
            del self.best_estimator_
        self.hidden_labels_ = np.array([trial.label for trial in trials])
        self.cv_results_: dict[str, Any] = {
            "params": settings,
            "mean_test_score": scores.mean(axis=1),
            "std_test_score": scores.std(axis=1),
            "refused": refused,
            **{f"label{trial.label}_test_score": scores[:, column] for column, trial in enumerate(trials)},
        }
        self.best_index_, self.best_params_ = best, settings[best]
        self.best_score_ = float(self.cv_results_["mean_test_score"][best])
        return self

    def _choose_without_side_effects(
        self, settings: list[dict[str, Any]], scores: Array, X: Any, Y: Array, trials: list[Trial]
    ) -> tuple[int, Array]:
        """The winner, and which settings were refused. One whose τ is lowered is replaced and scored anew."""
        check = SideEffectCheck(self.estimator, X, Y, self.random_state)
        refused, checked = np.zeros(len(settings), dtype=bool), {0}
        while (best := choose_setting(np.where(refused[:, None], scores[0], scores))) not in checked:
            checked.add(best)
            if (accepted := check.accepted(settings[best])) is None:
                refused[best] = True
            elif accepted != settings[best]:
                settings[best], scores[best] = accepted, score_settings(self.estimator, [accepted], X, trials)
        return best, refused

    def score_samples(self, X: Any) -> Array:
        """The tuned detector's score for each row: higher is more normal."""
        return self._call("score_samples", X)

    @available_if(_detector_has("unknown_score"))
    def unknown_score(self, X: Any) -> Array:
        """The tuned detector's `unknown_score`, if it has one."""
        return self._call("unknown_score", X)

    @available_if(_detector_has("predict_unknown"))
    def predict_unknown(self, X: Any) -> Array:
        """The tuned detector's `predict_unknown`, if it has one."""
        return self._call("predict_unknown", X)

    @available_if(_detector_has("decision_function"))
    def decision_function(self, X: Any) -> Array:
        """The tuned detector's `decision_function`, if it has one."""
        return self._call("decision_function", X)

    @available_if(_detector_has("predict"))
    def predict(self, X: Any) -> Array:
        """The tuned detector's `predict`, if it has one."""
        return self._call("predict", X)

    @property
    def approximations_(self) -> tuple[str, ...]:
        return approximations_of(self.best_estimator_)

    @property
    def classes_(self) -> Array:
        return self.best_estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        return self.best_estimator_.n_features_in_

    def _call(self, method: str, X: Any) -> Array:
        check_is_fitted(self, "best_estimator_", msg="This %(name)s has no detector. Fit it with refit=True.")
        detector, X = final_step_and_rows(self.best_estimator_, as_rows(X))
        return getattr(detector, method)(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.estimator, BaseEstimator):
            inner = get_tags(self.estimator)
            tags.estimator_type, tags.classifier_tags = inner.estimator_type, inner.classifier_tags
            tags.input_tags = inner.input_tags
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def choose_setting(scores: Array) -> int:
    """The row of `scores` with the best mean, among those clearly better than row 0, or else 0."""
    gains = scores - scores[0]
    mean = gains.mean(axis=1)
    n_trials = scores.shape[1]
    error = gains.std(axis=1) / np.sqrt(max(n_trials - 1, 1))
    is_clear = (mean > _SMALLEST_GAIN) & (mean > _STANDARD_ERRORS * error)
    return int(np.argmax(np.where(is_clear, mean, 0)))
