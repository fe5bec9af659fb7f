"""Scores that set a batch against the training rows, and what they say about the batch as a whole.

No row's score uses its own labels or whether it is in the batch, so a known row scores alike in either set.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, squared_norms
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.detection.sketch import make_sketch
from mlosr.detection.sketched_smoother import SketchedSmoother
from mlosr.detection.smoother import ExactSmoother, Smoother, in_kernel_units

N_PERMUTATIONS = 199

_LEARNING = "Learning the known labels"
_COMPARING = "Comparing the batch with the training rows"
_PENALTY = 1.5
_FULL_BATCH = 50
_MOST_FILLED = 0.25
_SHARE_LEVELS = np.array([0.05, 0.1, 0.2, 0.3, 0.5])
# The solver works in single precision, so differences below this are its rounding.
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Contrast:
    """The rows' scores, and the p-value of the test that the batch differs from the training rows."""

    scores: Array
    evidence_p_value: float


@stage
def contrast(X: Matrix, Y: Array, compared: Array, in_batch: Array, seed: int, rank: int | None) -> Contrast:
    """Scores the `compared` rows of X. No two rows of X are the same, and the first have the labels Y.

    A `rank` of None is the exact kernel.
    """
    report(_LEARNING)
    rows = in_kernel_units(X) if rank is None else make_sketch(in_kernel_units(X), rank, seed)
    fit_smoother = ExactSmoother if rank is None else SketchedSmoother
    known = fit_smoother(rows[: len(Y)], _PENALTY, _LEARNING)
    strangeness = _strangeness(known, X, rows[len(Y) :], Y, compared)
    pooled: Smoother
    if len(compared) == X.shape[0]:
        pooled = known.extended(rows[len(Y) :], _COMPARING)
    else:
        pooled = fit_smoother(rows[compared], _PENALTY, _COMPARING)
    likeness, agreements = _batch_likeness(pooled, in_batch, seed)
    observed, by_chance = agreements[0], agreements[1:]
    strength = (observed - by_chance.mean()) / max(by_chance.std(), _ROUNDING)
    # With few new rows, likeness to the batch is mostly noise and would drown the other terms.
    weight = np.clip(0.15 + 0.4 * strength, 0.15, 3) * min(1, in_batch.sum() / _FULL_BATCH)
    return Contrast(
        scores=strangeness + weight * _standardised(likeness),
        evidence_p_value=float(np.mean(agreements >= observed - _ROUNDING)),
    )


def bound_new_share(p_values: Array, n_known: int) -> float:
    """A 95% lower bound on the share of new rows, from the excess of small p-values."""
    slack = np.sqrt(np.log(20) * (1 / n_known + 1 / len(p_values)) / 2)
    excess = np.mean(p_values[:, None] <= _SHARE_LEVELS, axis=0) - _SHARE_LEVELS - slack
    return max(0.0, float(np.max(excess / (1 - _SHARE_LEVELS))))


def _batch_likeness(pooled: Smoother, in_batch: Array, seed: int) -> tuple[Array, Array]:
    """Whether each row is in the batch, as the others predict it, and the fit of true and shuffled sets."""
    random = np.random.default_rng(seed)
    orders = [in_batch]
    for _ in range(N_PERMUTATIONS):
        report(_COMPARING)
        orders.append(random.permutation(in_batch))
    memberships = np.array(orders).T.copy() - in_batch.mean()
    report(_COMPARING)
    predicted = pooled.leave_one_out(memberships)
    return predicted[:, 0], np.einsum("ij,ij->j", memberships, predicted)


def _strangeness(known: Smoother, X: Matrix, new_rows: Matrix, Y: Array, compared: Array) -> Array:
    """How poorly the training rows and their labels account for each row."""
    outputs, variances = known.predict(new_rows, Y)
    outputs = np.vstack([known.leave_one_out(Y), outputs])
    variances = np.concatenate([known.leave_one_out_variance(), variances])
    probabilities = outputs.clip(0, 1)
    has_words = (X != 0).sum() < _MOST_FILLED * X.shape[0] * X.shape[1]
    weighted_terms = [
        # Of a row that is like no known label, the model can only repeat how common each label is.
        (-1.0, np.linalg.norm(outputs - Y.mean(axis=0), axis=1)),
        (-0.3, probabilities.max(axis=1)),
        (0.3, np.sum(probabilities * (1 - probabilities), axis=1)),
        (0.2 if has_words else 0.5, np.log(variances + 10 * _ROUNDING)),
    ]
    if has_words:
        weighted_terms.append((0.7, _rarity(X, len(Y))))
    return _standardised(
        np.sum([weight * _standardised(term[compared]) for weight, term in weighted_terms], 0)
    )


def _rarity(X: Matrix, n_known: int) -> Array:
    """The mean over a row's words, by squared value, of 1 / (1 + the other training rows with that word)."""
    cells = sparse.coo_array(X, copy=True)
    cells.eliminate_zeros()
    is_known = cells.row < n_known
    others = np.bincount(cells.col[is_known], minlength=X.shape[1])[cells.col] - is_known
    totals = np.bincount(cells.row, cells.data**2 / (1 + others), minlength=X.shape[0])
    return totals / np.maximum(squared_norms(X), np.finfo(np.float64).tiny)


def _standardised(values: Array) -> Array:
    spread = values.std()
    return (values - values.mean()) / spread if spread > _ROUNDING else np.zeros_like(values)
