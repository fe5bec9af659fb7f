"""The batch detector's row scores, and what they say about the batch as a whole.

No row's score uses its own labels or whether it is in the batch, so a known row scores alike in either set.
"""

import numpy as np
from scipy import sparse, special

from mlosr._core.arrays import Array, Matrix, squared_norms
from mlosr.detection.scan import rank_among
from mlosr.detection.shares import Draws, ShareModel
from mlosr.detection.smoother import Smoother

_FULL_BATCH = 50
_SHARE_LEVELS = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
# The predicted labels are not the true ones, so they leave about this much of a change in shares unexplained.
_UNEXPLAINED_DRIFT = 0.1
_CLEAR_DIFFERENCE = 3
_STRICTNESS = 22
_LEAST_SPREAD = 0.6
# The solver works in single precision, so differences below this are its rounding.
_ROUNDING = 1e-5

Signs = list[tuple[float, Array]]
"""Each sign's weight, and its value for every row."""


def agreement(pooled: Smoother, draws: Draws) -> Array:
    """How well the other rows predict each row's residual, in each draw, as a z-score among the draws."""
    residuals = draws.residuals
    agreements = np.einsum("ij,ij->j", residuals, pooled.leave_one_out(residuals))
    agreements[0] -= _UNEXPLAINED_DRIFT * np.sum((draws.chances[:, 0] - draws.chances[:, 0].mean()) ** 2)
    return (agreements - agreements[1:].mean()) / max(agreements[1:].std(), _ROUNDING)


def signs_of_strangeness(outputs: Array, variances: Array, rarity: Array | None, frequencies: Array) -> Signs:
    """The signs that the training rows and labels account poorly for a row. Only words have a `rarity`."""
    probabilities = outputs.clip(0, 1)
    signs = [
        # Of a row that is like no known label, the model can only repeat how common each label is.
        (-1.0, np.linalg.norm(outputs - frequencies, axis=1)),
        (-0.3, probabilities.max(axis=1)),
        (0.3, np.sum(probabilities * (1 - probabilities), axis=1)),
        (0.5 if rarity is None else 0.2, np.log(variances + 10 * _ROUNDING)),
    ]
    return signs if rarity is None else [*signs, (0.7, rarity)]


def strangeness(signs: Signs, random: np.random.Generator) -> tuple[Array, Array]:
    """The signs joined into one figure for each row, and by how much a unit of each sign raises it."""
    total = np.sum([weight * _standardised(values) for weight, values in signs], axis=0)
    # Where nothing tells the rows apart, chance must rank them, and not the trace of which set a row is in.
    total += np.sqrt(max(_LEAST_SPREAD**2 - total.var(), 0)) * random.standard_normal(len(total))
    slopes = np.array([weight / _spread(values) for weight, values in signs]) / _spread(total)
    return _standardised(total), slopes


def score(
    strange: Array, pooled: Smoother, shares: ShareModel, in_batch: Array, outside_candidates: Array, z: float
) -> tuple[Array, Array, Array]:
    """The scores, the chances π of the rows that are not new, and what each row adds to its neighbours.

    A score is strangeness, plus how far the row's neighbours are in the batch beyond those chances: the
    smoother's prediction of the third array, up to a constant. `z` is the batch's `agreement`.
    """
    # With few new rows, likeness to the batch is mostly noise and would drown the other terms.
    weight = np.clip(0.15 + 0.4 * z, 0.15, 3) * min(1, in_batch.sum() / _FULL_BATCH)

    def scores_beyond(chances: Array) -> tuple[Array, Array]:
        excess = in_batch - chances
        of_neighbours = pooled.leave_one_out(excess[:, None])[:, 0]
        return strange + weight * _standardised(of_neighbours), weight * excess / _spread(of_neighbours)

    chances = shares.chances(outside_candidates)
    scores, pulls = scores_beyond(chances)
    rest = in_batch & outside_candidates
    if z > _CLEAR_DIFFERENCE and rest.any():
        # New rows outside the candidates make the labels that they resemble seem to grow. So π is fitted
        # to the rows that score low, and the more are new, the clearer a change in shares has to be.
        p_values = rank_among(scores[rest], scores[~in_batch], (chances / (1 - chances))[~in_batch])
        new_share = max(1 - 2 * float(np.mean(p_values > 0.5)), 0)
        for _ in range(2):
            usual = scores[~in_batch]
            looks_known = outside_candidates * special.expit(
                4 * (np.quantile(usual, 0.4) - scores) / max(usual.std(), _ROUNDING)
            )
            scores, pulls = scores_beyond(shares.clear_chances(looks_known, _STRICTNESS * new_share))
        chances = shares.clear_chances(looks_known, 1)
    return scores, chances, pulls


def bound_new_share(p_values: Array, n_known: float) -> float:
    """A 95% lower bound on the share of new rows, from the excess of small p-values."""
    slack = np.sqrt(np.log(20) * (1 / n_known + 1 / len(p_values)) / 2)
    excess = np.mean(p_values[:, None] <= _SHARE_LEVELS, axis=0) - _SHARE_LEVELS - slack
    return max(0.0, float(np.max(excess / (1 - _SHARE_LEVELS))))


def word_rarity(X: Matrix, n_known: int) -> Array:
    """The mean over a row's words, by squared value, of 1 / (1 + the other training rows with that word)."""
    cells = sparse.coo_array(X, copy=True)
    cells.eliminate_zeros()
    is_known = cells.row < n_known
    others = np.bincount(cells.col[is_known], minlength=X.shape[1])[cells.col] - is_known
    totals = np.bincount(cells.row, cells.data**2 / (1 + others), minlength=X.shape[0])
    return totals / np.maximum(squared_norms(X), np.finfo(np.float64).tiny)


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / _spread(values)


def _spread(values: Array) -> float:
    """The standard deviation. Leaving a row out moves values by about 1/n, which must not be blown up."""
    return max(values.std(), 5 / len(values))
