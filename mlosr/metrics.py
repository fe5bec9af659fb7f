"""Metrics for multi-label classification and for the detection of unknown labels.

Every metric takes the truth first and returns a float. With nothing to score it is NaN, without a warning.

Y, predicted : array or sparse matrix of shape (n_rows, n_labels)
    The true and the predicted labels, each as 0/1, ±1 or booleans.
is_unknown, flagged : array of shape (n_rows,)
    Whether a row has an unknown label, and whether it is said to. True, 1 and +1 mean unknown, so the
    `predict` of scikit-learn's outlier detectors must be negated.
scores : array with the shape of the truth
    Higher says that the label is more likely present, or the row more likely unknown, so `score_samples`
    must be negated. Only the order matters. NaN is refused.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import InputError, check_choice, check_labels, read_binary

__all__ = [
    "aupr",
    "auroc",
    "average_precision",
    "coverage",
    "detection_rate",
    "f_measure",
    "false_alarm_rate",
    "fpr_at_95_tpr",
    "get_scorer",
    "hamming_loss",
    "macro_auc",
    "macro_f1",
    "one_error",
    "ranking_loss",
]


def hamming_loss(Y: Matrix, predicted: Matrix) -> float:
    """The share of (row, label) answers that are wrong. Lower is better."""
    Y, predicted = _labels_and_predictions(Y, predicted)
    return _mean(Y != predicted)


def macro_f1(Y: Matrix, predicted: Matrix) -> float:
    """The mean F1 of the labels that have a true or a predicted positive. Higher is better."""
    Y, predicted = _labels_and_predictions(Y, predicted)
    positives = Y.sum(axis=0) + predicted.sum(axis=0)
    hits = (Y & predicted).sum(axis=0)
    return _mean(2 * hits[positives > 0] / positives[positives > 0])


def ranking_loss(Y: Matrix, scores: Matrix) -> float:
    """The share of a row's (true, false) label pairs that are out of order, averaged. Lower is better.

    A tie is out of order. Rows with no label or with every label are skipped.
    """
    Y, rank, hits = _ranking(*_rankable_rows(Y, scores))
    n_true = Y.sum(axis=1)
    return _mean(((rank - hits) * Y).sum(axis=1) / (n_true * (Y.shape[1] - n_true)))


def one_error(Y: Matrix, scores: Matrix) -> float:
    """The share of rows in which a false label has, or shares, the top score. Lower is better.

    Rows with no label or with every label are skipped.
    """
    Y, scores = _rankable_rows(Y, scores)
    on_top = scores == scores.max(axis=1, keepdims=True)
    return _mean((on_top & ~Y).any(axis=1))


def coverage(Y: Matrix, scores: Matrix, *, count_unlabelled: bool = False) -> float:
    """(The deepest rank of a true label − 1) / the number of labels, averaged. Lower is better.

    Tied labels all take the deepest of their ranks. Rows with no label are skipped, unless
    `count_unlabelled` gives them rank 0 as the LSMM authors' code does; the result can then be negative.
    """
    Y, scores = _labels_and_scores(Y, scores)
    lowest_true = np.where(Y, scores, np.inf).min(axis=1, keepdims=True)
    labelled = Y.any(axis=1)
    deepest = (scores >= lowest_true).sum(axis=1) * labelled
    return _mean((deepest if count_unlabelled else deepest[labelled]) - 1) / Y.shape[1]


def average_precision(Y: Matrix, scores: Matrix) -> float:
    """The share of true labels among those scored at least as high as a true one. Higher is better.

    It is averaged over a row's true labels and then over rows, unlike scikit-learn's scorer of the same
    name. Rows with no label or with every label are skipped.
    """
    Y, rank, hits = _ranking(*_rankable_rows(Y, scores))
    return _mean((hits / rank * Y).sum(axis=1) / Y.sum(axis=1))


def macro_auc(Y: Matrix, scores: Matrix) -> float:
    """The mean area under the ROC curve of the labels that have both classes. Higher is better."""
    Y, scores = _labels_and_scores(Y, scores)
    labels = np.flatnonzero(_has_both_classes(Y, axis=0))
    return _mean(np.array([_area_under_roc(Y[:, label], scores[:, label]) for label in labels]))


def auroc(is_unknown: Any, scores: Any) -> float:
    """The chance that an unknown row outscores a known one, a tie counting half. Higher is better.

    Guessing gives 0.5. NaN unless there are both known and unknown rows.
    """
    is_unknown, scores = _truth_and_scores(is_unknown, scores)
    return _area_under_roc(is_unknown, scores) if _has_both_classes(is_unknown) else math.nan


def aupr(is_unknown: Any, scores: Any) -> float:
    """The area under the precision-recall steps of the unknown rows. Higher is better.

    Guessing gives their share. NaN unless there are both known and unknown rows.
    """
    is_unknown, scores = _truth_and_scores(is_unknown, scores)
    if not _has_both_classes(is_unknown):
        return math.nan
    # Only the order matters, and scikit-learn refuses infinite scores.
    places = np.unique(scores, return_inverse=True)[1]
    return float(average_precision_score(is_unknown, places))


def fpr_at_95_tpr(is_unknown: Any, scores: Any) -> float:
    """The false-alarm rate at the highest threshold that flags 95% of the unknown rows. Lower is better.

    A row at the threshold is flagged. NaN unless there are both known and unknown rows.
    """
    is_unknown, scores = _truth_and_scores(is_unknown, scores)
    if not is_unknown.any():
        return math.nan
    unknown_scores = np.sort(scores[is_unknown])
    may_be_missed = len(unknown_scores) // 20
    return _mean(scores[~is_unknown] >= unknown_scores[may_be_missed])


def detection_rate(is_unknown: Any, flagged: Any) -> float:
    """The share of unknown rows that are flagged. Higher is better."""
    is_unknown, flagged = _truth_and_flags(is_unknown, flagged)
    return _mean(flagged[is_unknown])


def false_alarm_rate(is_unknown: Any, flagged: Any) -> float:
    """The share of known rows that are flagged. Lower is better."""
    is_unknown, flagged = _truth_and_flags(is_unknown, flagged)
    return _mean(flagged[~is_unknown])


def f_measure(is_unknown: Any, flagged: Any, *, positive: Literal["unknown", "known"]) -> float:
    """F1 of the class named by `positive`, "unknown" or "known". Higher is better.

    There is no default, as the two can be far apart. NaN if no row is in that class or said to be.
    """
    check_choice("positive", positive, ("unknown", "known"))
    truth, answers = _truth_and_flags(is_unknown, flagged)
    if positive == "known":
        truth, answers = ~truth, ~answers
    return macro_f1(truth[:, None], answers[:, None])


@dataclass(frozen=True)
class Metric:
    """A classification metric, with what a page needs to show it."""

    title: str
    function: Callable[[Matrix, Matrix], float]
    higher_is_better: bool
    takes_scores: bool
    meaning: str


CLASSIFICATION_METRICS: dict[str, Metric] = {
    metric.function.__name__: metric
    for metric in (
        Metric(
            "Average precision",
            average_precision,
            higher_is_better=True,
            takes_scores=True,
            meaning="Of the labels ranked at or above a true label, the share that are true.",
        ),
        Metric(
            "Macro AUC",
            macro_auc,
            higher_is_better=True,
            takes_scores=True,
            meaning="How often a row with a label outscores a row without it; guessing gives 0.5.",
        ),
        Metric(
            "Macro-F1",
            macro_f1,
            higher_is_better=True,
            takes_scores=False,
            meaning="The balance of precision and recall, with rare labels counting as much as common ones.",
        ),
        Metric(
            "Hamming loss",
            hamming_loss,
            higher_is_better=False,
            takes_scores=False,
            meaning="The share of yes-or-no answers about labels that are wrong.",
        ),
        Metric(
            "Ranking loss",
            ranking_loss,
            higher_is_better=False,
            takes_scores=True,
            meaning="How often a false label scores at least as high as a true one of the same row.",
        ),
        Metric(
            "One-error",
            one_error,
            higher_is_better=False,
            takes_scores=True,
            meaning="The share of rows whose top-ranked label is false.",
        ),
        Metric(
            "Coverage",
            coverage,
            higher_is_better=False,
            takes_scores=True,
            meaning="How far down a row's ranking its last true label lies, as a share of all labels.",
        ),
    )
}


class Skipped(NamedTuple):
    """How many rows and labels each metric leaves out."""

    rows: int
    """Rows with no label or every label: left out of ranking loss, one-error and average precision."""
    auc_labels: int
    """Labels on no row or on every row: left out of macro AUC."""
    f1_labels: int
    """Labels never true and never predicted: left out of macro-F1."""


def skipped(Y: Matrix, predicted: Matrix) -> Skipped:
    """How many rows and labels the classification metrics cannot score."""
    Y, predicted = _labels_and_predictions(Y, predicted)
    return Skipped(
        rows=int(np.sum(~_has_both_classes(Y, axis=1))),
        auc_labels=int(np.sum(~_has_both_classes(Y, axis=0))),
        f1_labels=int(np.sum(~(Y | predicted).any(axis=0))),
    )


def get_scorer(name: str) -> Callable[[Any, Any, Matrix], float]:
    """The classification metric of that name, as `scoring` for `GridSearchCV` or `cross_validate`.

    A search takes the highest score, so the scorer negates the metrics for which lower is better.
    Scores come from the estimator's `decision_function`, or else from its `predict_proba`.

    Parameters
    ----------
    name : str
        "average_precision", "coverage", "hamming_loss", "macro_auc", "macro_f1", "one_error" or
        "ranking_loss".

    Returns
    -------
    callable
        ``scorer(estimator, X, Y)``, which gives a float and can be pickled.
    """
    check_choice("The metric's name", name, CLASSIFICATION_METRICS)
    return _Scorer(name)


@dataclass(frozen=True)
class _Scorer:
    """A metric as a scikit-learn scorer.

    `make_scorer` would take the probabilities of two labels for those of one binary target.
    """

    name: str

    def __call__(self, estimator: Any, X: Any, Y: Matrix) -> float:
        metric = CLASSIFICATION_METRICS[self.name]
        value = metric.function(
            Y, label_scores(estimator, X) if metric.takes_scores else estimator.predict(X)
        )
        return value if metric.higher_is_better else -value


def label_scores(estimator: Any, X: Any) -> Matrix:
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    if not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has neither decision_function nor predict_proba, so it cannot "
            "rank labels. Score it with hamming_loss or macro_f1."
        )
    probabilities = estimator.predict_proba(X)
    if not isinstance(probabilities, list):
        return probabilities
    # scikit-learn's multi-output classifiers give one table a label, with a column for each class seen.
    tables = zip(probabilities, estimator.classes_, strict=True)
    return np.column_stack([table @ (classes == 1) for table, classes in tables])


def _mean(values: Array) -> float:
    return float(values.mean()) if values.size else math.nan


def _has_both_classes(present: Array, axis: int = 0) -> Any:
    return present.any(axis=axis) & ~present.all(axis=axis)


def _area_under_roc(positive: Array, scores: Array) -> float:
    positives, negatives = np.sort(scores[positive]), np.sort(scores[~positive])
    beaten = np.searchsorted(negatives, positives, side="left").sum()
    beaten_or_tied = np.searchsorted(negatives, positives, side="right").sum()
    return float((beaten + beaten_or_tied) / (2 * len(positives) * len(negatives)))


def _rankable_rows(Y: Matrix, scores: Matrix) -> tuple[Array, Array]:
    Y, scores = _labels_and_scores(Y, scores)
    rows = _has_both_classes(Y, axis=1)
    return Y[rows], scores[rows]


def _ranking(Y: Array, scores: Array) -> tuple[Array, Array, Array]:
    """Y with each row sorted by falling score, and how many labels, and true ones, score at least as high."""
    order = np.argsort(-scores, axis=1)
    Y, scores = np.take_along_axis(Y, order, axis=1), np.take_along_axis(scores, order, axis=1)
    n_labels = Y.shape[1]
    rank = np.broadcast_to(np.arange(1, n_labels + 1), Y.shape)
    hits = Y.cumsum(axis=1)
    tied_with_next = scores[:, :-1] == scores[:, 1:]
    if tied_with_next.any():
        rank = rank.copy()
        rank[:, :-1][tied_with_next] = n_labels
        rank = np.minimum.accumulate(rank[:, ::-1], axis=1)[:, ::-1]
        hits = np.take_along_axis(hits, rank - 1, axis=1)
    return Y, rank, hits


def _labels_and_predictions(Y: Matrix, predicted: Matrix) -> tuple[Array, Array]:
    Y = check_labels(Y).astype(bool)
    return Y, _as_answers("predicted", predicted, Y.shape)


def _labels_and_scores(Y: Matrix, scores: Matrix) -> tuple[Array, Array]:
    Y = check_labels(Y).astype(bool)
    return Y, _as_scores(scores, Y.shape)


def _truth_and_flags(is_unknown: Any, flagged: Any) -> tuple[Array, Array]:
    is_unknown = _as_truth(is_unknown)
    return is_unknown, _as_answers("flagged", flagged, is_unknown.shape)


def _truth_and_scores(is_unknown: Any, scores: Any) -> tuple[Array, Array]:
    is_unknown = _as_truth(is_unknown)
    return is_unknown, _as_scores(scores, is_unknown.shape)


def _as_truth(is_unknown: Any) -> Array:
    is_unknown = dense(is_unknown)
    if is_unknown.ndim != 1:
        raise InputError(f"is_unknown has shape {is_unknown.shape}. Pass one true or false for each row.")
    return _as_answers("is_unknown", is_unknown, is_unknown.shape)


def _as_answers(name: str, answers: Any, shape: tuple[int, ...]) -> Array:
    answers = _with_shape(name, answers, shape)
    yes, invalid = read_binary(answers)
    if invalid.any():
        raise InputError(
            f"{name} holds {answers[invalid].item(0)!r}. Use 0 and 1 throughout, or -1 and +1 throughout; "
            "cut scores at a threshold first."
        )
    return yes


def _as_scores(scores: Any, shape: tuple[int, ...]) -> Array:
    scores = _with_shape("scores", scores, shape)
    try:
        scores = scores.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"scores are not all numbers ({error}). Pass the model's numeric scores.") from error
    if np.isnan(scores).any():
        row = np.argwhere(np.isnan(scores))[0, 0]
        raise InputError(f"scores hold NaN in row {row} (counting from 0). Give it a score or leave it out.")
    return scores


def _with_shape(name: str, values: Any, shape: tuple[int, ...]) -> Array:
    values = dense(values)
    if values.shape != shape:
        raise InputError(
            f"The shape of {name} is {values.shape}, but that of the truth is {shape}. "
            "Pass one value for each true value, in the same order."
        )
    return values
