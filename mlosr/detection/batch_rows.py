"""The rows that a scan works on: each distinct row once, and no more training rows than it can use."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError
from mlosr.data.splits import MIN_TRAINING_ROWS
from mlosr.detection.repeats import distinct_rows, merge_labels

_FEWEST_SAMPLED = 4000
_SAMPLED_PER_BATCH_ROW = 20
_FEWEST_OF_A_LABEL = 20
_HIGHEST_QUANTILE_OF_A_REPEAT = 0.88
_REPEATS_BY_CHANCE = 20


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """The training rows, and then the rows that only the batch has."""

    positions: Array
    """Each one's first position among the pooled rows."""
    Y: Array
    """The labels of all copies, for each training row."""
    training: Array
    """Each training row's place in this list, or -1 if a sample left it out."""
    batch: Array
    """Each batch row's place in this list."""
    copies: Array
    copies_in_batch: Array
    n_unsampled: int
    """How many distinct training rows there were, before any sample was taken."""
    label_shares: Array
    """Each label's share of all those rows."""

    def batch_rows_at(self, places: Array) -> Array:
        """The batch rows that are at these places in the list, in the same order."""
        order = np.full(len(self.positions), -1)
        order[places] = np.arange(len(places))
        copies = np.flatnonzero(order[self.batch] >= 0)
        return copies[np.argsort(order[self.batch[copies]], kind="stable")]

    def chances_of_batch(self) -> Array:
        """For each row, the share of its copies that are the batch's own.

        Where two exports overlap, far more single training rows recur than the pairs among the training
        rows predict (Good and Turing). The batch's copies are then the training rows themselves.
        """
        m = len(self.Y)
        old, new = (self.copies - self.copies_in_batch), self.copies_in_batch
        expected = 2 * np.sum(old == 2) * new.sum() / old.sum()
        if np.sum((old == 1) & (new > 0)) > 2 * expected + _REPEATS_BY_CHANCE or len(self.positions) == m:
            new = np.maximum(new - old, 0)
        return new / (old + new)

    def quantiles_of_repeats(self) -> Array:
        """For each training row, where among the known rows' scores a batch row that equals it belongs.

        Rows can share their features but not their labels, as short texts do. So it is the middle, moved by
        how much commoner the row has become in the batch.
        """
        m, share = len(self.Y), self.copies_in_batch.sum() / self.copies.sum()
        # A row in both sets has one copy in each whatever else is true, so those two say nothing.
        others, in_batch = np.maximum(self.copies[:m] - 2, 0), self.copies_in_batch[:m] - 1
        z = (in_batch - others * share) / np.sqrt(others * share * (1 - share) + 1)
        return 0.5 + (_HIGHEST_QUANTILE_OF_A_REPEAT - 0.5) * np.tanh(z / 2)


def collapse(pooled: Matrix, Y: Array, random: np.random.Generator, *, may_sample: bool) -> DistinctRows:
    """The distinct rows of `pooled`, which starts with the training rows whose labels are Y."""
    first, inverse = distinct_rows(pooled)
    training, batch = inverse[: len(Y)], inverse[len(Y) :]
    labels = merge_labels(Y, training)
    if len(labels) < MIN_TRAINING_ROWS:
        raise InputError(
            f"Without repeats, the {len(Y)} training rows come to {len(labels)}. "
            f"Pass at least {MIN_TRAINING_ROWS} rows whose features differ."
        )
    in_batch = np.bincount(batch, minlength=len(first))
    is_kept = np.ones(len(first), bool)
    if may_sample:
        is_kept[: len(labels)] = _sample(labels, int(np.count_nonzero(in_batch)), random)
    is_kept[batch] = True
    places = np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    return DistinctRows(
        positions=first[is_kept],
        Y=labels[is_kept[: len(labels)]],
        training=places[training],
        batch=places[batch],
        copies=np.bincount(inverse)[is_kept],
        copies_in_batch=in_batch[is_kept],
        n_unsampled=len(labels),
        label_shares=labels.mean(axis=0),
    )


def _sample(Y: Array, n_batch: int, random: np.random.Generator) -> Array:
    """Which training rows to keep. Beyond many times the batch, more of them cost time and add little."""
    size = max(_FEWEST_SAMPLED, _SAMPLED_PER_BATCH_ROW * n_batch)
    if len(Y) <= 1.5 * size:
        return np.ones(len(Y), bool)
    order = random.permutation(len(Y))
    is_kept = np.zeros(len(Y), bool)
    is_kept[order[:size]] = True
    # A rare label that the sample missed would be announced as new.
    for has_label in Y[order].T:
        is_kept[order[np.flatnonzero(has_label)[:_FEWEST_OF_A_LABEL]]] = True
    return is_kept
