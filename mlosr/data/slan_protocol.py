"""The data and the splits of the SLAN paper's experiments (its Section 4.1 and Table 1)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import InputError, check_labels, check_number
from mlosr._core.messages import Remedy
from mlosr.data.catalogue import paper_steps
from mlosr.data.dataset import Dataset
from mlosr.data.splits import (
    MIN_TRAINING_ROWS,
    OpenSetSplit,
    count_training_rows,
    open_set_split,
    random_generator,
    take_rows,
    with_rows,
)

_MIN_POSITIVES = 20
_NEGATIVES_PER_POSITIVE = 50
# Half of the labels stay known, and SLAN's vote needs two.
_MIN_LABELS = 4
_MAX_DRAWS = 1000


def slan_paper_split(
    data: Dataset, *, n_batch_labels: int | None = None, train_size: float = 0.6, random_state: Any = 0
) -> OpenSetSplit:
    """One repeat of the SLAN paper's protocol: rare labels dropped, and a random half of the rest hidden.

    A label is kept if it has 20 or more positives and under 50 negatives for each. Half of those kept,
    rounding down, stay known, and the rows are then split as by `open_set_split`.

    Parameters
    ----------
    data : Dataset
        The whole set, with its rare labels.
    n_batch_labels : int or None, default=None
        The paper's #label, from 0 to the number of unknown labels. A row is tested only if its unknown labels
        are all among that many at the start of `unknown_labels`, which always lists them all. None tests
        every row that does not train. The labels drawn and the training rows do not depend on it.
    train_size : float, default=0.6
        The share that trains, of the rows with no unknown label: above 0 and below 1.
    random_state : int, RandomState or None, default=0
        Decides the unknown labels, their order and the training rows. A draw that would leave fewer than
        10 training rows is made again.

    Returns
    -------
    OpenSetSplit
        As from `open_set_split`. A dropped label is in neither `known_labels` nor `unknown_labels`.

    Raises
    ------
    InputError
        If fewer than 4 labels are kept, no draw leaves 10 training rows, or an argument is out of range.

    Notes
    -----
    Three sets of the catalogue, known by `data.catalogue_name`, lose more, so as to match the paper's
    Table 1. llog and slashdot lose one label and then their unlabelled rows. llog also loses its all-zero
    features and bibtex a repeated one, so their columns no longer match `data.feature_names`.
    """
    subset, rows = paper_subset_and_rows(data)
    split = paper_split(
        subset, n_batch_labels=n_batch_labels, train_size=train_size, random_state=random_state
    )
    return replace(split, train_rows=rows[split.train_rows], test_rows=rows[split.test_rows])


def paper_subset(data: Dataset) -> Dataset:
    """The data with only the labels that have 20 or more positives and under 50 negatives for each.

    The paper gives no numbers for its filter. These, with one more step each for llog, slashdot and
    bibtex, reproduce its Table 1.
    """
    return paper_subset_and_rows(data)[0]


def paper_subset_and_rows(data: Dataset) -> tuple[Dataset, Array]:
    """`paper_subset`, and the positions in `data` of the rows that it keeps."""
    data = replace(data, Y=check_labels(data.Y, data.X.shape[0]))
    rows = np.arange(len(data.Y))
    steps = paper_steps(data.catalogue_name)
    if steps.slan_label_dropped_first in data.label_names:
        data, rows = _labelled_rows(_without_label(data, steps.slan_label_dropped_first))
        data = _with_features(data, dense((data.X != 0).sum(axis=0)).ravel() > 0)
    subset = _with_frequent_labels(without_features(data, steps.slan_dropped_features))
    if steps.slan_label_dropped_last in data.label_names:
        subset, kept = _labelled_rows(_without_label(subset, steps.slan_label_dropped_last))
        rows = rows[kept]
    if len(subset.label_names) < _MIN_LABELS:
        raise InputError(
            f"The SLAN paper's protocol needs {_MIN_LABELS} labels that are each on at least "
            f"{_MIN_POSITIVES} rows and 2% of all rows, but {data.name} has {len(subset.label_names)}.",
            Remedy("choose {} yourself", unknown_labels=None),
            "use another data set",
        )
    return subset, rows


def paper_split(
    subset: Dataset, *, n_batch_labels: int | None = None, train_size: float = 0.6, random_state: Any = 0
) -> OpenSetSplit:
    """`slan_paper_split`, for the result of `paper_subset`."""
    random = random_generator(random_state)
    unknown_labels = _draw_half(subset, train_size, random)
    split = open_set_split(subset, unknown_labels=unknown_labels, train_size=train_size, random_state=random)
    if n_batch_labels is None:
        return split
    check_number("n_batch_labels", n_batch_labels, low=0, high=len(unknown_labels), whole=True)
    kept = np.flatnonzero(~split.Y_unknown[:, n_batch_labels:].any(axis=1))
    return replace(
        split,
        X_test=take_rows(split.X_test, kept),
        Y_test=split.Y_test[kept],
        is_unknown=split.is_unknown[kept],
        test_rows=split.test_rows[kept],
        Y_unknown=split.Y_unknown[kept],
    )


def without_features(data: Dataset, names: Sequence[str]) -> Dataset:
    return _with_features(data, ~np.isin(data.feature_names, names)) if names else data


def _draw_half(data: Dataset, train_size: float, random: np.random.RandomState) -> list[str]:
    Y = check_labels(data.Y).astype(bool)
    n_labels = Y.shape[1]
    for _ in range(_MAX_DRAWS):
        unknown = random.permutation(n_labels)[n_labels // 2 :]
        n_free_rows = int(np.sum(~Y[:, unknown].any(axis=1)))
        if count_training_rows(n_free_rows, train_size) >= MIN_TRAINING_ROWS:
            return [data.label_names[column] for column in unknown]
    larger_share = [Remedy("raise {}", train_size=None)] if train_size < 0.9 else []
    raise InputError(
        f"Hiding half of the labels of {data.name} left fewer than {MIN_TRAINING_ROWS} training rows in "
        f"each of {_MAX_DRAWS} draws.",
        *larger_share,
        Remedy("choose {} yourself, and fewer of them", unknown_labels=None),
    )


def _with_frequent_labels(data: Dataset) -> Dataset:
    positives = data.Y.sum(axis=0)
    negatives = len(data.Y) - positives
    return _with_labels(
        data, (positives >= _MIN_POSITIVES) & (negatives < _NEGATIVES_PER_POSITIVE * positives)
    )


def _without_label(data: Dataset, name: str | None) -> Dataset:
    return _with_labels(data, np.array([label != name for label in data.label_names], dtype=bool))


def _labelled_rows(data: Dataset) -> tuple[Dataset, Array]:
    rows = np.flatnonzero(data.Y.any(axis=1))
    return with_rows(data, rows), rows


def _with_labels(data: Dataset, kept: Array) -> Dataset:
    columns = np.flatnonzero(kept)
    return replace(data, Y=data.Y[:, columns], label_names=tuple(data.label_names[at] for at in columns))


def _with_features(data: Dataset, kept: Array) -> Dataset:
    columns = np.flatnonzero(kept)
    names = tuple(data.feature_names[at] for at in columns)
    X = data.X.iloc[:, columns] if isinstance(data.X, pd.DataFrame) else data.X[:, columns]
    return replace(data, X=X, feature_names=names)
