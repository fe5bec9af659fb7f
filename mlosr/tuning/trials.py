"""Trials in which a known label plays the unknown one, so that a detector is scored on training rows."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlosr._core.arrays import Array
from mlosr._core.cache import sharing_stages
from mlosr._core.checks import InputError, check_labels, check_number
from mlosr._core.progress import reporting_as
from mlosr.data.splits import random_generator, take_rows
from mlosr.detection.batch import BatchDetector
from mlosr.detection.repeats import as_rows, distinct_rows, merge_labels
from mlosr.detection.row_detector import RowDetector, check_estimator_methods, unknown_scores
from mlosr.metrics import auroc
from mlosr.slan.estimator import SLAN

N_HIDDEN_LABELS = 10
MAX_ROWS = 400

_FITTED_SHARE = 0.7
_FEWEST_WITH_LABEL = 5
_FEWEST_WITHOUT_LABEL = 20
_ENOUGH_WITH_LABEL = 15
_COMMON_SHARE = 0.4
_CACHE_BYTES = 200_000_000


@dataclass(frozen=True, eq=False)
class Trial:
    """A hidden label, the rows without it that are fitted, and the rows that are scored."""

    label: int
    fitted_rows: Array
    Y_fitted: Array
    """The other labels of the fitted rows."""
    scored_rows: Array
    is_unknown: Array
    """True where a scored row has the hidden label."""


def hidden_label_auroc(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    n_hidden_labels: int = N_HIDDEN_LABELS,
    max_rows: int = MAX_ROWS,
    random_state: Any = 0,
) -> float:
    """A detector's mean AUROC with known labels hidden in turn: its `mean_test_score` in a search."""
    check_detector(estimator)
    trials = draw_trials(X, y, n_hidden_labels=n_hidden_labels, max_rows=max_rows, random_state=random_state)
    return float(score_settings(estimator, [{}], X, trials).mean())


def last_step(estimator: Any) -> tuple[str, Any]:
    """The prefix of the parameters of a pipeline's last step, and that step. Anything else is its own."""
    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, step = last_step(step)
    return f"{name}__{prefix}", step


def check_detector(estimator: Any) -> None:
    """Refuses anything but a detector that scores each row on its own."""
    _, detector = last_step(estimator)
    if isinstance(detector, BatchDetector):
        raise InputError(
            "BatchDetector cannot be tuned by hiding labels: it learns from each batch, so a row's score "
            "depends on the rows beside it. Pass a detector that scores each row on its own, such as SLAN()."
        )
    if isinstance(detector, RowDetector):
        raise InputError("Put the search inside the RowDetector: RowDetector(OpenSetSearchCV(estimator)).")
    check_estimator_methods(estimator)


def draw_trials(X: Any, y: Any, *, n_hidden_labels: int, max_rows: int, random_state: Any) -> list[Trial]:
    """A trial for each label to hide. Identical rows count once, with all their labels."""
    check_number("n_hidden_labels", n_hidden_labels, low=1, whole=True)
    check_number("max_rows", max_rows, low=_FEWEST_WITHOUT_LABEL, whole=True)
    generator = random_generator(random_state)
    first, inverse = distinct_rows(X)
    Y = merge_labels(check_labels(y, len(inverse)), inverse)
    most_scored = max_rows - int(_FITTED_SHARE * max_rows)
    trials = []
    for label in _labels_to_hide(Y, n_hidden_labels, generator):
        known = generator.permutation(np.flatnonzero(Y[:, label] == 0))[:max_rows]
        unknown = generator.permutation(np.flatnonzero(Y[:, label]))[:most_scored]
        n_fitted = int(_FITTED_SHARE * len(known))
        fitted, scored = np.sort(known[:n_fitted]), np.sort(np.concatenate([known[n_fitted:], unknown]))
        Y_fitted = np.delete(Y[fitted], label, axis=1)
        trials.append(Trial(label, first[fitted], Y_fitted, first[scored], Y[scored, label] == 1))
    return trials


def score_settings(
    estimator: Any, settings: Sequence[Mapping[str, Any]], X: Any, trials: Sequence[Trial]
) -> Array:
    """The AUROC of each setting in each trial, of shape (n_settings, n_trials)."""
    if isinstance(last_step(estimator)[1], SLAN) and trials[0].Y_fitted.shape[1] < 2:
        raise InputError(
            "Tuning SLAN takes at least three known labels, one to hide and two to vote, but there are two. "
            "Make another label known."
        )
    X = as_rows(X)
    shared_steps, rest = _split_pipeline(estimator, settings)
    scores = np.empty((len(settings), len(trials)))
    with sharing_stages(_CACHE_BYTES), warnings.catch_warnings(action="ignore"):
        for column, trial in enumerate(trials):
            task = f"Hiding known labels in turn: {column + 1} of {len(trials)}"
            X_fitted, X_scored = take_rows(X, trial.fitted_rows), take_rows(X, trial.scored_rows)
            if shared_steps is not None:
                with reporting_as(task, column / len(trials)):
                    transformer = clone(shared_steps)
                    X_fitted = transformer.fit_transform(X_fitted, trial.Y_fitted)
                    X_scored = transformer.transform(X_scored)
            for row, setting in enumerate(settings):
                with reporting_as(task, (column * len(settings) + row) / scores.size):
                    detector = configured(rest, setting)
                    # A pipeline's step may change its input in place, so each fit gets copies.
                    detector.fit(X_fitted.copy(), trial.Y_fitted.copy())
                    scores[row, column] = auroc(trial.is_unknown, unknown_scores(detector, X_scored.copy()))
    return scores


def configured(estimator: Any, setting: Mapping[str, Any]) -> Any:
    """An unfitted copy of the estimator with these parameters."""
    copy = clone(estimator, safe=False)
    if setting:
        copy.set_params(**{name: clone(value, safe=False) for name, value in setting.items()})
    return copy


def _labels_to_hide(Y: Array, n_labels: int, generator: np.random.RandomState) -> list[int]:
    """Labels drawn at random. Rare ones and common ones are taken only if the others are too few."""
    if Y.shape[1] < 2:
        raise InputError(
            "Tuning hides one known label and learns the others, but there is only one. "
            "Make more labels known."
        )
    counts = Y.sum(axis=0)
    with_rows = np.flatnonzero((counts >= _FEWEST_WITH_LABEL) & (len(Y) - counts >= _FEWEST_WITHOUT_LABEL))
    # The rows without the hidden label must have some other label to learn.
    possible = [label for label in generator.permutation(with_rows) if Y[Y[:, label] == 0].any()]
    if not possible:
        raise InputError(
            f"No known label can be hidden: that takes {_FEWEST_WITH_LABEL} distinct training rows with it, "
            f"and {_FEWEST_WITHOUT_LABEL} without it, some of which have another label. Train on more rows."
        )
    is_poor = (counts < _ENOUGH_WITH_LABEL) | (counts >= _COMMON_SHARE * len(Y))
    return sorted(map(int, sorted(possible, key=lambda label: is_poor[label])[:n_labels]))


def _split_pipeline(estimator: Any, settings: Sequence[Mapping[str, Any]]) -> tuple[Pipeline | None, Any]:
    """The first steps of a pipeline that no setting touches, if there are any, and the rest."""
    if not isinstance(estimator, Pipeline):
        return None, estimator
    touched = {name.partition("__")[0] for setting in settings for name in setting}
    names = [name for name, _ in estimator.steps]
    if not touched <= set(names):
        return None, estimator
    n_shared = min(map(names.index, touched | {names[-1]}))
    return (estimator[:n_shared] if n_shared else None), estimator[n_shared:]
