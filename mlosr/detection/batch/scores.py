"""The rows' scores and p-values, and the share of new rows that those imply.

No row's score uses its own labels or whether it is in the batch, so a known row scores alike in either set.
"""

import numpy as np
from scipy import sparse, special

from mlosr._core.arrays import Array, Matrix, squared_norms
from mlosr.detection.batch.features import Rows
from mlosr.detection.batch.kernels import Smoother
from mlosr.detection.batch.null_hypothesis import ShareModel
from mlosr.detection.scan import rank_among

_HIGHEST_QUANTILE_OF_A_REPEAT = 0.88
_FULL_BATCH = 50
_SHARE_LEVELS = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
_CLEAR_DIFFERENCE = 3
_STRICTNESS = 22
_LEAST_SPREAD = 0.6
# The solver works in single precision, so differences below this are its rounding.
_ROUNDING = 1e-5

Components = list[tuple[float, Array]]
"""The components of a score: each one's weight, and its value for every row."""


def word_rarity(X: Matrix, n_training: int) -> Array:
    """The mean over a row's words, by squared value, of 1 / (1 + the other training rows with that word)."""
    cells = sparse.coo_array(X, copy=True)
    cells.eliminate_zeros()
    is_training = cells.row < n_training
    others = np.bincount(cells.col[is_training], minlength=X.shape[1])[cells.col] - is_training
    totals = np.bincount(cells.row, cells.data**2 / (1 + others), minlength=X.shape[0])
    return totals / np.maximum(squared_norms(X), np.finfo(np.float64).tiny)


def novelty_components(
    outputs: Array, variances: Array, rarity: Array | None, frequencies: Array
) -> Components:
    """Measures of how poorly the training rows and labels account for a row. Only words have a `rarity`."""
    probabilities = outputs.clip(0, 1)
    components = [
        # Far from the training rows, the predictions fall back to the labels' frequencies.
        (-1.0, np.linalg.norm(outputs - frequencies, axis=1)),
        (-0.3, probabilities.max(axis=1)),
        (0.3, np.sum(probabilities * (1 - probabilities), axis=1)),
        (0.5 if rarity is None else 0.2, np.log(variances + 10 * _ROUNDING)),
    ]
    return components if rarity is None else [*components, (0.7, rarity)]


def sum_components(components: Components, random: np.random.Generator) -> tuple[Array, Array]:
    """The components' weighted sum, standardised, and its slope with respect to each component."""
    total = np.sum([weight * _standardised(values) for weight, values in components], axis=0)
    # Where rows hardly differ, noise must rank them, or the slight bias of leave-one-out would.
    total += np.sqrt(max(_LEAST_SPREAD**2 - total.var(), 0)) * random.standard_normal(len(total))
    slopes = np.array([weight / _spread(values) for weight, values in components]) / _spread(total)
    return _standardised(total), slopes


def score_rows(
    novelty: Array, pooled: Smoother, shares: ShareModel, in_batch: Array, outside_candidates: Array, z: float
) -> tuple[Array, Array, Array]:
    """The scores, π refitted to the rows that look known, and the scaled residuals `in_batch` − π.

    Up to a constant, a score is the row's `novelty` plus the leave-one-out prediction of its scaled residual,
    which is high where its neighbours are in the batch more often than π says. `z` is the `whole_batch_z`.
    """
    # With few new rows, that prediction is mostly noise and would drown the other components.
    weight = np.clip(0.15 + 0.4 * z, 0.15, 3) * min(1, in_batch.sum() / _FULL_BATCH)

    def scores_beyond(probabilities: Array) -> tuple[Array, Array]:
        excess = in_batch - probabilities
        of_neighbours = pooled.leave_one_out(excess[:, None])[:, 0]
        return novelty + weight * _standardised(of_neighbours), weight * excess / _spread(of_neighbours)

    probabilities = shares.probabilities(outside_candidates)
    scores, residuals = scores_beyond(probabilities)
    rest = in_batch & outside_candidates
    if z > _CLEAR_DIFFERENCE and rest.any():
        # New rows outside the candidates make the labels that they resemble seem to grow. So π is fitted
        # to the rows that score low, and the more are new, the clearer a change in shares has to be.
        odds = probabilities / (1 - probabilities)
        p_values = rank_among(scores[rest], scores[~in_batch], odds[~in_batch])
        new_share = max(1 - 2 * float(np.mean(p_values > 0.5)), 0)
        for _ in range(2):
            usual = scores[~in_batch]
            looks_known = outside_candidates * special.expit(
                4 * (np.quantile(usual, 0.4) - scores) / max(usual.std(), _ROUNDING)
            )
            shrunk = shares.shrunk_probabilities(looks_known, _STRICTNESS * new_share)
            scores, residuals = scores_beyond(shrunk)
        probabilities = shares.shrunk_probabilities(looks_known, 1)
    return scores, probabilities, residuals


def quantiles_of_repeats(rows: Rows) -> Array:
    """For each training row, the quantile of the training scores that a batch row equal to it gets.

    It is the median, moved by how much commoner the row is in the batch: rows can share their features but
    not their labels, as short texts do.
    """
    copies = rows.training_copies + rows.batch_copies
    n, share = rows.n_training, rows.batch_copies.sum() / copies.sum()
    # A repeated row has one copy in each set by definition, so only its further copies count.
    further, in_batch = np.maximum(copies[:n] - 2, 0), rows.batch_copies[:n] - 1
    z = (in_batch - further * share) / np.sqrt(further * share * (1 - share) + 1)
    return 0.5 + (_HIGHEST_QUANTILE_OF_A_REPEAT - 0.5) * np.tanh(z / 2)


def bound_new_share(p_values: Array, n_known: float) -> float:
    """A 95% lower bound on the share of new rows, from the excess of small p-values."""
    slack = np.sqrt(np.log(20) * (1 / n_known + 1 / len(p_values)) / 2)
    excess = np.mean(p_values[:, None] <= _SHARE_LEVELS, axis=0) - _SHARE_LEVELS - slack
    return max(0.0, float(np.max(excess / (1 - _SHARE_LEVELS))))


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / _spread(values)


def _spread(values: Array) -> float:
    """The standard deviation, with a floor so that leave-one-out noise of about 1/n is not magnified."""
    return max(values.std(), 5 / len(values))
