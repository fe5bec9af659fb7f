"""What a setting does besides ranking rows: its false alarms, and its scores on the known labels."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, dense
from mlosr._core.lazy import cached_property
from mlosr.data.splits import random_generator, take_rows
from mlosr.detection.repeats import distinct_rows
from mlosr.detection.row_detector import final_step_and_rows
from mlosr.metrics import label_scores
from mlosr.scoring import CLASSIFICATION_COLUMNS, Scores, classification_scores
from mlosr.slan import vote
from mlosr.slan.estimator import SLAN
from mlosr.tuning.trials import configured, last_step

GUARDED_METRICS = ("average_precision", "macro_auc", "macro_f1", "hamming_loss")

_LARGEST_LOSS = 0.01
_N_FOLDS = 5
_ENOUGH_HELD_OUT = 600


def harms_classifier(before: Scores, after: Scores) -> bool:
    """Whether any guarded metric is worse by over 0.01."""
    signs = {name: 1 if CLASSIFICATION_COLUMNS[name].higher_is_better else -1 for name in GUARDED_METRICS}
    losses = (sign * (before.get(name, np.nan) - after.get(name, np.nan)) for name, sign in signs.items())
    return any(loss > _LARGEST_LOSS for loss in losses)


@dataclass(frozen=True)
class _HeldOut:
    """A setting's results on held-out training rows. Either part is empty if the detector lacks it."""

    classification: Scores
    false_alarms: list[tuple[dict[str, float], Array]]
    """Changes to the setting, each with its flags: none at first, and then SLAN's τ falling."""


class SideEffectCheck:
    """Compares settings with the estimator's own, by cross-validation with no label hidden.

    The folds keep nearly all the rows, as a vote's false alarms depend on how many rows train.
    """

    def __init__(self, estimator: Any, X: Any, Y: Array, random_state: Any) -> None:
        self._estimator, self._X, self._Y = estimator, X, Y
        self._distinct, self._inverse = distinct_rows(X)
        self._fold_of = random_generator(random_state).permutation(len(self._distinct)) % _N_FOLDS

    def accepted(self, setting: Mapping[str, Any]) -> dict[str, Any] | None:
        """The setting, with SLAN's τ lowered until false alarms are no higher, or None if it does harm."""
        own, other = self._own, self._held_out(setting)
        if harms_classifier(own.classification, other.classification):
            return None
        if not (own.false_alarms and other.false_alarms):
            return dict(setting)
        _, own_flags = own.false_alarms[0]
        held = (change for change, flags in other.false_alarms if _flags_no_more(flags, own_flags))
        return next(({**setting, **change} for change in held), None)

    @cached_property
    def _own(self) -> _HeldOut:
        return self._held_out({})

    def _held_out(self, setting: Mapping[str, Any]) -> _HeldOut:
        prefix, detector = last_step(configured(self._estimator, setting))
        if not (hasattr(detector, "predict_unknown") or hasattr(detector, "predict")):
            return _HeldOut({}, [])
        taus = (
            [k / 100 for k in range(99, -1, -1) if k / 100 < detector.tau]
            if isinstance(detector, SLAN)
            else []
        )
        flags, labels = [], []
        with warnings.catch_warnings(action="ignore"):
            for fitted, held_out in self._folds():
                model = configured(self._estimator, setting)
                model.fit(take_rows(self._X, fitted), self._Y[fitted])
                detector, X = final_step_and_rows(model, take_rows(self._X, held_out))
                if hasattr(detector, "predict_unknown"):
                    flags.append(_flags(detector, X, self._Y[fitted], taus))
                if outputs := _label_outputs(detector, X, self._Y[held_out]):
                    labels.append(outputs)
            scores = classification_scores(*map(np.vstack, zip(*labels, strict=True))) if labels else {}
        changes = [{}, *({f"{prefix}tau": tau} for tau in taus)]
        return _HeldOut(scores, list(zip(changes, np.hstack(flags), strict=True)) if flags else [])

    def _folds(self) -> Iterator[tuple[Array, Array]]:
        """The fitted and held-out rows, until enough have been held out. Identical rows stay together."""
        for fold in range(_N_FOLDS):
            if np.sum(self._fold_of < fold) < _ENOUGH_HELD_OUT:
                yield (
                    np.flatnonzero(self._fold_of[self._inverse] != fold),
                    self._distinct[self._fold_of == fold],
                )


def _flags(detector: Any, X: Any, Y_fitted: Array, taus: list[float]) -> Array:
    """A line of flags for the detector as it is, and one for each of SLAN's lower values of τ."""
    if not taus:
        return np.atleast_2d(detector.predict_unknown(X))
    residuals = detector.residuals(X)
    lines = vote.thresholds(detector.training_residuals_, Y_fitted, np.array([detector.tau, *taus]))
    return np.array([vote.deciding_ratio(residuals, rho) > 1 for rho in lines])


def _flags_no_more(flags: Array, own: Array) -> bool:
    """Whether there are fewer flags by two standard errors of the difference. A tie would often be luck."""
    return bool(flags.sum() + 2 * np.sqrt(np.sum(flags != own)) <= own.sum())


def _label_outputs(detector: Any, X: Any, Y: Array) -> tuple[Array, Array, Array] | None:
    """The true labels, their scores and the predictions. An outlier detector's `predict` gives no labels."""
    if not hasattr(detector, "predict") or (predicted := dense(detector.predict(X))).shape != Y.shape:
        return None
    has_scores = hasattr(detector, "decision_function") or hasattr(detector, "predict_proba")
    return Y, label_scores(detector, X) if has_scores else predicted, predicted
