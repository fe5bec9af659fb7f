"""The known labels whose share of the rows has changed."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from mlosr._core.arrays import Array
from mlosr.detection.batch.features import Rows
from mlosr.detection.scan import Shift
from mlosr.detection.summary import EVIDENCE_LEVEL

_FEWEST_ROWS_OF_A_SHIFT = 5


def find_shifts(
    rows: Rows,
    label_outputs: Array,
    row_p_values: Array,
    outside_candidates: Array,
    label_names: Sequence[str],
    *,
    has_evidence: bool,
) -> tuple[Shift, ...]:
    """The significant changes among the batch rows outside the candidates, the clearest first."""
    rest = np.flatnonzero((rows.batch_copies > 0) & rows.is_compared & outside_candidates)
    reference, before = rows.reference, rows.label_shares
    changes, p_values = _share_changes(
        rows.Y[reference], label_outputs[reference], label_outputs[rest], before
    )
    only_in_batch = row_p_values[rest[rest >= rows.n_training]]
    p_values[_explained_by_new_rows(changes, before, only_in_batch, len(rest), has_evidence)] = 1
    after = np.clip(before + changes, 0, 1)
    return tuple(
        Shift(label_names[label], float(before[label]), float(after[label]), float(p_values[label]))
        for label in np.argsort(p_values, kind="stable")
        if p_values[label] <= EVIDENCE_LEVEL
    )


def _share_changes(
    Y: Array, training_outputs: Array, batch_outputs: Array, shares: Array
) -> tuple[Array, Array]:
    """The estimated change from each label's share in `shares`, and its p-value, allowing for all labels.

    The outputs are the label model's, leave-one-out for the training rows. They blur and confuse labels, so
    they are unmixed by their regression on the true ones (black-box shift estimation, Lipton et al. 2018).
    """
    changes, p_values = np.zeros(Y.shape[1]), np.ones(Y.shape[1])
    counts = Y.sum(axis=0)
    tested = np.flatnonzero(np.minimum(counts, len(Y) - counts) >= _FEWEST_ROWS_OF_A_SHIFT)
    if not len(tested) or len(batch_outputs) < 2 * _FEWEST_ROWS_OF_A_SHIFT:
        return changes, p_values
    centred = Y[:, tested] - Y[:, tested].mean(axis=0)
    confusion = linalg.solve(
        centred.T @ centred + 0.1 * np.eye(len(tested)), centred.T @ training_outputs[:, tested]
    )
    unmix = linalg.solve(confusion.T @ confusion + 1e-3 * np.eye(len(tested)), confusion.T)
    old, new = training_outputs[:, tested] @ unmix, batch_outputs[:, tested] @ unmix
    changes[tested] = new.mean(axis=0) - old.mean(axis=0) + (Y.mean(axis=0) - shares)[tested]
    # A rare label's variance is too small in whichever set happens to have few rows with it.
    pooled = np.vstack([old, new]).var(axis=0) * (1 / len(old) + 1 / len(new))
    variance = np.maximum(old.var(axis=0) / len(old) + new.var(axis=0) / len(new), pooled)
    z = np.abs(changes[tested]) / np.sqrt(np.maximum(variance, 1e-12))
    p_values[tested] = np.minimum(2 * special.ndtr(-z) * len(tested), 1)
    return changes, p_values


def _explained_by_new_rows(
    changes: Array, shares: Array, p_values: Array, n_rows: int, has_evidence: bool
) -> Array:
    """Which changes could come from new rows among the `n_rows` outside the candidates.

    A share ε of new rows can add ε(1 − s) to a label's share s, or take εs from it. ε is Storey's estimate
    from the `p_values` of the rows that only the batch has. Where something is new it is doubled and given
    its standard error, as it misses new rows that look known, and unmixing can count one for more than a row.
    """
    n_rows = max(n_rows, 1)
    new_share = max(len(p_values) - 2 * int(np.sum(p_values > 0.5)), 0) / n_rows
    if has_evidence:
        new_share = 2 * new_share + 1 / np.sqrt(n_rows)
    return np.abs(changes) <= new_share * np.where(changes > 0, 1 - shares, shares)
