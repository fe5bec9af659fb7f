"""Similarity searches in a batch: more rows for a label, and groups that were dismissed before."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy import linalg

from mlosr._core.arrays import Array, Matrix, row_blocks, sample_rows, squared_norms
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.encoders.pictures import NETWORK
from mlosr.data.features import Features
from mlosr.data.splits import take_rows
from mlosr.data.term_counts import remembering_terms
from mlosr.detection.batch.features import pool
from mlosr.detection.batch.kernels import KernelUnits, kernel_values
from mlosr.io.formats.picture import COLOURS
from mlosr.scan.decisions import Cells, DismissedGroup
from mlosr.scan.examples import to_cells, to_rows

_N_EXAMPLES = 20
_MOST_LABELLED_ROWS = 1500
_MOST_ACCEPTED_ROWS = 300
_PENALTY = 1.5
_BLOCK_ROWS = 2000
_LEAST_AGREEMENT = 0.7


def most_similar(
    labelled: Dataset, batch: Dataset, encoder: str | None, accepted: Sequence[int], unticked: Sequence[int]
) -> Array:
    """The other rows of the batch, by falling similarity to the accepted ones.

    Kernel ridge regression tells the accepted rows from the labelled and the unticked ones.
    """
    old, new = _rows_beside(labelled, (batch.X,), encoder)
    fitted = pool(old, new[_some(unticked) + _some(accepted)])
    targets = np.arange(fitted.shape[0]) >= fitted.shape[0] - len(_some(accepted))
    order = np.argsort(-_ridge_outputs(fitted, targets, new), kind="stable")
    return order[~np.isin(order, [*accepted, *unticked])]


def examples_of(batch: Dataset, rows: Sequence[int]) -> tuple[Cells, ...]:
    """The cells of a group's most typical rows."""
    return to_cells(batch, rows[:_N_EXAMPLES])


def other_encoder(group: DismissedGroup, batch: Dataset) -> str | None:
    """The encoder of a group of pictures, if the batch's pictures have other features."""
    for encoder in (COLOURS, NETWORK) if batch.pictures else ():
        if encoder.feature_names[0] in group.examples[0].keys() - set(batch.feature_names):
            return encoder.name
    return None


def check_columns(remembered: Sequence[DismissedGroup], batch: Dataset, file_name: str) -> None:
    """Refuses groups that were dismissed among rows with other features. A column left out since is fine."""
    for group in remembered:
        if other_encoder(group, batch):
            continue
        try:
            to_rows(group.examples, batch)
        except InputError as error:
            raise InputError(
                f"The rows dismissed in {file_name} do not fit this batch: {error}. "
                "Scan with the same columns as then, or go on without this review."
            ) from error


def recognised(
    labelled: Dataset,
    batch: Dataset,
    encoder: str | None,
    remembered: Sequence[DismissedGroup],
    groups: Mapping[int, Array],
) -> dict[int, DismissedGroup]:
    """Those of the batch's groups that were dismissed before, by their numbers."""
    examples = {}
    for at, group in enumerate(remembered):
        # The columns may have been given other roles since the review was loaded.
        with suppress(InputError):
            examples[at] = to_rows(group.examples, batch)
    if not (examples and groups):
        return {}
    # The examples take part in the features, or the words that only they have would not count against them.
    old, new, *earlier = _rows_beside(labelled, (batch.X, *examples.values()), encoder)
    centre = old.mean(axis=0)
    dismissed = {at: _MeanShift.of(rows, centre) for at, rows in zip(examples, earlier, strict=True)}
    found = {}
    for number, rows in groups.items():
        departure = _MeanShift.of(new[rows], centre)
        agreement, at = max((departure.agreement(other), at) for at, other in dismissed.items())
        if agreement >= _LEAST_AGREEMENT:
            found[number] = remembered[at]
    return found


@dataclass(frozen=True, eq=False)
class _MeanShift:
    """How a group's mean differs from that of the labelled rows."""

    mean: Array
    variance: float
    """The rows' spread about their own mean, summed over the features."""
    squared_length: float
    """That of `mean`, less what the chance of a few rows adds to it."""

    @classmethod
    def of(cls, rows: Matrix, centre: Array) -> "_MeanShift":
        n_rows, own = rows.shape[0], rows.mean(axis=0)
        variance = max(squared_norms(rows).mean() - own @ own, 0) * n_rows / max(n_rows - 1, 1)
        mean = own - centre
        # For a loose group, subtracting all of the sampling noise could leave a zero divisor.
        return cls(mean, variance, max(mean @ mean - variance / n_rows, mean @ mean / 2))

    def agreement(self, other: "_MeanShift") -> float:
        """About 1 for two samples of one topic, and 0 for unrelated ones or clusters that do not touch."""
        shared, lengths = 2 * self.mean @ other.mean, self.squared_length + other.squared_length
        are_apart = lengths - shared > self.variance + other.variance + 1e-4 * lengths
        return 0.0 if are_apart or not lengths else float(shared / lengths)


def _rows_beside(labelled: Dataset, others: tuple[Any, ...], encoder: str | None) -> tuple[Matrix, ...]:
    """A sample of the labelled rows, and then the other sets, in the kernel's units."""
    sample = take_rows(labelled.X, sample_rows(len(labelled.Y), _MOST_LABELLED_ROWS))
    with remembering_terms(labelled):
        return _kernel_rows(sample, others, encoder)


def _some(rows: Sequence[int]) -> list[int]:
    return [rows[at] for at in sample_rows(len(rows), _MOST_ACCEPTED_ROWS)]


@stage
def _kernel_rows(X: Any, others: tuple[Any, ...], encoder: str | None) -> tuple[Matrix, ...]:
    """X and the other sets of rows as numbers, fitted to them all so that new words count."""
    parts = (X, *others)
    features = Features(encoder=encoder).fit_transform(reduce(pool, parts))
    rows = KernelUnits(features).convert(features)
    ends = np.cumsum([part.shape[0] for part in parts])
    return tuple(rows[start:end] for start, end in zip([0, *ends[:-1]], ends, strict=True))


@stage
def _ridge_outputs(fitted: Matrix, targets: Array, rows: Matrix) -> Array:
    norms = squared_norms(fitted)
    kernel = kernel_values(fitted, norms, fitted)
    kernel[np.diag_indices_from(kernel)] += _PENALTY
    weights = linalg.cho_solve(linalg.cho_factor(kernel), targets.astype(np.float32))
    blocks = row_blocks(rows.shape[0], _BLOCK_ROWS)
    return np.concatenate([weights @ kernel_values(fitted, norms, rows[block]) for block in blocks])
