"""Predictions of a batch's known labels, from the scan's kernel ridge outputs calibrated to probabilities."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from mlosr._core.arrays import Array, row_blocks, sample_rows
from mlosr._core.progress import report
from mlosr._core.wording import counted
from mlosr.data.dataset import Dataset
from mlosr.detection.batch.analysis import Analysis

_N_BEST = 3
_LEAST_SCORE_SHOWN = 0.01
_LEAST_SCORE_OF_A_TOP_LABEL = 0.1
_CONFIDENT_SCORE = 0.9
_LEAST_SHARE_WITH_OTHER_LABELS = 0.2
_CELLS_THAT_CALIBRATE = 300_000
_FEWEST_ROWS_THAT_CALIBRATE = 50
_WEAK_PENALTY = 0.01


@dataclass(frozen=True)
class HeldOut:
    """How well distinct labelled rows are predicted, each by a model that has seen no copy of it."""

    n_rows: int
    exactly_right: float
    """The share of them whose predicted labels are their labels, no more and no fewer."""
    best_label_right: float | None
    """Of those with a label, the share that have their best-scoring one. None if none has a label."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """The known labels' probabilities and predictions for a batch's rows."""

    label_names: tuple[str, ...]
    scores: Array
    """For each batch row and label, the probability that the row has it, unless the row's topic is new."""
    predicted: Array
    goes_with_others: Array
    """For each label, whether its labelled rows often have another too."""
    held_out: HeldOut
    n_untagged: int = 0
    """The number of earlier rows that were not learnt from, as nobody has tagged them."""

    def labels(self, row: int) -> list[str]:
        """The labels that are predicted for a row."""
        return [self.label_names[label] for label in np.flatnonzero(self.predicted[row])]

    def best(self, row: int) -> list[tuple[str, float]]:
        """A row's likeliest labels, up to three, with their scores from 0 to 1."""
        scores = self.scores[row]
        order = np.argsort(-scores, kind="stable")[:_N_BEST]
        return [(self.label_names[at], float(scores[at])) for at in order if scores[at] >= _LEAST_SCORE_SHOWN]

    def beside(self, row: int, accepted: Collection[str]) -> tuple[str, ...]:
        """The known labels to keep for a row beside those that a person accepted.

        The next scan learns from them, so a doubtful one is left out. So is one that usually stands alone:
        it is more likely the nearest thing to the accepted label than a second topic.
        """
        is_kept = (self.scores[row] >= _CONFIDENT_SCORE) & self.goes_with_others
        return tuple(name for at in np.flatnonzero(is_kept) if (name := self.label_names[at]) not in accepted)

    def accuracy(self) -> str:
        """The figures of `held_out`, and the rows that they leave out, in words."""
        held_out = self.held_out
        if held_out.best_label_right is None:
            return "No labelled row has a label, so none is predicted."
        said = (
            f"On {held_out.n_rows:,} distinct labelled rows, each held out in turn, the predicted labels are "
            f"exactly right for {held_out.exactly_right:.0%}, and the best label is right for "
            f"{held_out.best_label_right:.0%} of those that have any; rows with a new label are not covered."
        )
        if not self.n_untagged:
            return said
        return (
            f"{said} The predictions and the labels' shares leave out "
            f"{counted(self.n_untagged, 'earlier row')} without tags."
        )


def predict_labels(labelled: Dataset, analysis: Analysis) -> Predictions:
    """Scores and labels for the batch, by rules that are fitted to the held-out labelled rows."""
    report("Predicting the known labels")
    rows = analysis.rows
    all_Y, is_used = labelled.Y > 0, rows.of_training >= 0
    places = rows.of_training[is_used]
    known, first_copy = np.unique(places, return_index=True)
    Y, has_several = all_Y[is_used][first_copy], all_Y.sum(axis=1) > 1
    scores = _calibrated(analysis.comparison.label_outputs, known, Y)
    no_label_probability = _no_label_probabilities(scores, known, Y)
    held_out = _held_out(
        Y, scores[known], _chosen(scores[known], no_label_probability[known], has_several.any())
    )

    # A batch row that repeats labelled rows takes their labels, and the model counts as one more of them.
    np.add.at(scores, places, all_Y[is_used])
    np.add.at(no_label_probability, places, ~all_Y[is_used].any(axis=1))
    votes = 1 + np.bincount(places, minlength=len(scores))[rows.of_batch]
    scores = scores[rows.of_batch] / votes[:, None]
    predicted = _chosen(scores, no_label_probability[rows.of_batch] / votes, has_several.any())

    goes_with_others = all_Y[has_several].sum(axis=0) > _LEAST_SHARE_WITH_OTHER_LABELS * all_Y.sum(axis=0)
    return Predictions(labelled.label_names, scores, predicted, goes_with_others, held_out)


def _calibrated(outputs: Array, known: Array, Y: Array) -> Array:
    """Probabilities for all rows, by one logistic regression for all labels. Those at `known` have Y."""
    counts, block_size = Y.sum(axis=0), max(_CELLS_THAT_CALIBRATE // Y.shape[1], 1)
    log_shares, sample = np.log((counts + 1) / (len(Y) + 1)), sample_rows(len(Y), block_size)
    if len(Y) < _FEWEST_ROWS_THAT_CALIBRATE or Y[sample].all() or not Y[sample].any():
        return outputs.clip(0, 1)
    # A row's own label is missing from its held-out output, which a negative slope would learn to read.
    slopes = _logistic(_predictors(outputs[known[sample]], log_shares), Y[sample].ravel(), n_rising=4)
    blocks = row_blocks(len(outputs), block_size)
    log_odds = np.concatenate([_predictors(outputs[rows], log_shares) @ slopes for rows in blocks])
    return np.where(counts > 0, special.expit(log_odds).reshape(outputs.shape), 0)


def _predictors(outputs: Array, log_shares: Array) -> Array:
    """The predictors for each row and label: its output, the best other one, and its frequency."""
    ranked = np.sort(np.column_stack([outputs, np.zeros(len(outputs))]), axis=1)
    rivals = np.where(outputs == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    shares = np.broadcast_to(log_shares, outputs.shape)
    predictors = [
        outputs,
        np.sqrt(outputs.clip(0)),
        -rivals,
        -outputs * shares,
        shares,
        np.ones(outputs.shape),
    ]
    return np.column_stack([predictor.ravel() for predictor in predictors])


def _no_label_probabilities(scores: Array, known: Array, Y: Array) -> Array:
    is_blank = np.asarray(~Y.any(axis=1))
    if is_blank.all() or not is_blank.any():
        return np.full(len(scores), is_blank.mean())
    predictors = np.column_stack([-scores.max(axis=1), np.ones(len(scores))])
    return special.expit(predictors @ _logistic(predictors[known], is_blank, n_rising=1))


def _logistic(predictors: Array, answers: Array, n_rising: int) -> Array:
    """The slopes of a logistic regression, of which the first `n_rising` may not be negative."""

    def loss(slopes: Array) -> tuple[float, Array]:
        log_odds = predictors @ slopes
        value = np.sum(np.logaddexp(0, log_odds) - answers * log_odds) + _WEAK_PENALTY * slopes @ slopes / 2
        return value, (special.expit(log_odds) - answers) @ predictors + _WEAK_PENALTY * slopes

    bounds = [(0 if at < n_rising else None, None) for at in range(predictors.shape[1])]
    return optimize.minimize(loss, np.zeros(predictors.shape[1]), jac=True, bounds=bounds).x


def _chosen(scores: Array, no_label_probability: Array, may_be_several: bool) -> Array:
    """The predicted labels: the best, if it is likelier than no label, and any other above one half."""
    chosen = scores > 0.5 if may_be_several else np.zeros(scores.shape, bool)
    least = np.clip(no_label_probability, _LEAST_SCORE_OF_A_TOP_LABEL, 0.5)
    chosen[np.arange(len(scores)), scores.argmax(axis=1)] = scores.max(axis=1) >= least
    return chosen


def _held_out(Y: Array, scores: Array, predicted: Array) -> HeldOut:
    best_is_right = Y[np.arange(len(Y)), scores.argmax(axis=1)][Y.any(axis=1)]
    return HeldOut(
        len(Y),
        float((predicted == Y).all(axis=1).mean()),
        float(best_is_right.mean()) if len(best_is_right) else None,
    )
