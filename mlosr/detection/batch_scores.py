"""Scores that set a batch against the training rows, and what they say about the batch as a whole."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr.detection.smoother import fit_smoother, to_unit_spread

_N_PERMUTATIONS = 199
_LEVELS = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
_SMALLEST_VARIANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Contrast:
    scores: Array
    evidence_p_value: float


@stage
def contrast(X: Matrix, Y: Array, compared: Array, in_batch: Array, seed: int) -> Contrast:
    """Scores the `compared` rows of X, whose first rows have the labels Y. No two rows are the same."""
    rows = to_unit_spread(X)
    probabilities, variances = _known_labels(rows, Y)
    probabilities, variances = probabilities[compared], variances[compared]

    random = np.random.default_rng(seed)
    sides = np.column_stack([in_batch, *(random.permutation(in_batch) for _ in range(_N_PERMUTATIONS))])
    sides = sides - in_batch.mean()
    likeness = fit_smoother(rows[compared], 1.0, "Comparing the batch with the training rows").leave_one_out(
        sides
    )
    agreement = np.einsum("ij,ij->j", sides, likeness)
    scores = (
        _standardised(likeness[:, 0])
        - _standardised(probabilities.max(axis=1)) / 2
        + _standardised(np.sum(probabilities * (1 - probabilities), axis=1)) / 4
        + _standardised(np.log(variances + _SMALLEST_VARIANCE)) / 4
    )
    return Contrast(scores, float(np.mean(agreement >= agreement[0] - 1e-4)))


def least_new_share(p_values: Array, n_known: int) -> float:
    """A 95% lower bound on the share of new rows, from the excess of small p-values."""
    slack = np.sqrt(np.log(20) * (1 / n_known + 1 / len(p_values)) / 2)
    excess = np.mean(p_values[:, None] <= _LEVELS, axis=0) - _LEVELS - slack
    return max(0.0, float(np.max(excess / (1 - _LEVELS))))


def _known_labels(rows: Matrix, Y: Array) -> tuple[Array, Array]:
    smoother = fit_smoother(rows[: len(Y)], 0.1, "Learning the known labels")
    outputs, variances = smoother.predict(rows[len(Y) :], Y)
    return (
        np.vstack([smoother.leave_one_out(Y), outputs]).clip(0, 1),
        np.concatenate([smoother.leave_one_out_variance(), variances]),
    )


def _standardised(values: Array) -> Array:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-5 else np.zeros_like(values)
