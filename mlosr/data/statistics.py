"""Figures that describe a data set's labels."""

import math
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import check_labels
from mlosr.data.dataset import Dataset


@dataclass(frozen=True)
class Statistics:
    """The columns of Table 1 in the SLAN paper."""

    n_rows: int
    n_features: int
    n_labels: int
    cardinality: float
    """LCard: the mean number of labels on a row."""
    density: float
    """LDen: the cardinality as a share of all labels."""
    n_label_sets: int
    """DL: the number of distinct sets of labels, the empty set included."""
    label_set_share: float
    """PDL: distinct label sets per row."""


def describe(data: Dataset) -> Statistics:
    """The size of a data set and the statistics of its labels."""
    Y = check_labels(data.Y, data.X.shape[0])
    n_rows, n_labels = Y.shape
    cardinality = int(Y.sum()) / n_rows if n_rows else math.nan
    n_label_sets = len({row.tobytes() for row in np.packbits(Y, axis=1)})
    return Statistics(
        n_rows=n_rows,
        n_features=data.X.shape[1],
        n_labels=n_labels,
        cardinality=cardinality,
        density=cardinality / n_labels,
        n_label_sets=n_label_sets,
        label_set_share=n_label_sets / n_rows if n_rows else math.nan,
    )


def cooccurrence(Y: Matrix) -> Array:
    """The matrix whose entry [j, k] counts the rows that have both label j and label k."""
    # NumPy hands only floating-point products to BLAS, and these counts are exact in them.
    present = check_labels(Y).astype(np.float64)
    return (present.T @ present).astype(np.int64)
