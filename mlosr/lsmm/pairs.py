"""The pairs of rows that LSMM pulls together and pushes apart."""

from typing import NamedTuple

import numpy as np

from mlosr._core.arrays import Array, Matrix, sample_rows
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr._core.search import nearest_by_subset, without_self

NO_ROW = -1


class Pairs(NamedTuple):
    """Every row's partners for every label.

    `partners[p, i]` lists row i's targets for label p, then its imposters, each nearest first.
    The first `n_targets` places are for targets. A place that cannot be filled holds `NO_ROW`.
    """

    partners: Array
    n_targets: int


@stage
def find_pairs(X: Matrix, Y: Array, n_targets: int, n_imposters: int, n_anchors: int | None = None) -> Pairs:
    """Each row's targets (its nearest rows that agree on a label) and imposters (its nearest that do not).

    With `n_anchors`, only a fixed random sample of that many rows gets partners, from among all the rows.
    """
    m, q = Y.shape
    n_targets, n_imposters = min(n_targets, m - 1), min(n_imposters, m - 1)
    partners = np.empty((q, m, n_targets + n_imposters), dtype=np.int32)
    for of_label in partners:
        report("Pairing rows")
        of_label.fill(NO_ROW)
    sample = np.arange(m) if n_anchors is None else sample_rows(m, n_anchors)
    classes = [np.flatnonzero(Y[:, p] == value) for p in range(q) for value in (0, 1)]

    def keep(rows: slice, position: int, distances: Array, indices: Array) -> None:
        p, value = divmod(position, 2)
        anchors = sample[rows]
        agrees = Y[anchors, p] == value
        targets = without_self(distances[agrees], indices[agrees], anchors[agrees])[1][:, :n_targets]
        imposters = indices[~agrees, :n_imposters]
        partners[p, anchors[agrees], : targets.shape[1]] = targets
        partners[p, anchors[~agrees], n_targets : n_targets + imposters.shape[1]] = imposters

    queries = X if n_anchors is None else X[sample]
    nearest_by_subset(queries, X, max(n_targets + 1, n_imposters), classes, keep, "Pairing rows")
    return Pairs(partners, n_targets)
