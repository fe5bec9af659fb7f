"""A batch set against the training rows: scores, tests, groups and shifts, all from one kernel."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix
from mlosr._core.cache import stage
from mlosr._core.progress import report
from mlosr.detection import batch_scores
from mlosr.detection.candidates import Group, find_groups
from mlosr.detection.evidence import run_test
from mlosr.detection.likeness import Likeness
from mlosr.detection.regions import find_regions
from mlosr.detection.shares import ShareModel, shuffled_draws
from mlosr.detection.sketch import make_sketch
from mlosr.detection.sketched_smoother import SketchedSmoother
from mlosr.detection.smoother import ExactSmoother, Smoother, in_kernel_units
from mlosr.detection.terms import Terms

_LEARNING = "Learning the known labels"
_COMPARING = "Comparing the batch with the training rows"
_PENALTY = 1.5


@dataclass(frozen=True, eq=False)
class Comparison:
    """What is found about the compared rows. Arrays and groups count among those."""

    scores: Array
    chances: Array
    """Each row's chance of being in the batch if it has known labels only."""
    label_outputs: Array
    evidence_p_value: float
    difference_p_value: float
    groups: tuple[Group, ...]
    outside_candidates: Array


@stage
def compare(
    X: Matrix,
    Y: Array,
    compared: Array,
    in_batch: Array,
    rarity: Array | None,
    terms: Terms,
    seed: int,
    rank: int | None,
) -> Comparison:
    """Compares the `compared` rows of X. No two rows of X are the same, and the first have the labels Y.

    `in_batch`, `rarity` and `terms` are those of the compared rows. A `rank` of None is the exact kernel.
    """
    report(_LEARNING)
    random, rows, is_training = np.random.default_rng(seed), in_kernel_units(X), compared < len(Y)
    compared_rows = rows if len(compared) == X.shape[0] else rows[compared]
    regions = find_regions(compared_rows, terms.presence, random)
    outputs, variances, pooled = _smooth(rows, Y, compared, seed, rank)

    shares = ShareModel(outputs, in_batch)
    drifted, shuffled = shares.draws(random), shuffled_draws(in_batch, random)
    report(_COMPARING)
    beyond_shares = batch_scores.agreement(pooled, drifted)
    test = run_test(regions, drifted, beyond_shares, shares.margin())
    difference = run_test(regions, shuffled, batch_scores.agreement(pooled, shuffled))

    groups = find_groups(
        regions, Likeness(compared_rows, outputs, terms, is_training), shares, in_batch, test
    )
    outside_candidates = np.ones(len(compared), bool)
    for group in groups:
        outside_candidates[group.rows] = not group.is_confirmed

    # A training row's output has not seen its own labels, so neither may the frequencies that it is held to.
    frequencies = np.tile(Y.mean(axis=0), (len(compared), 1))
    frequencies[is_training] = (Y.sum(axis=0) - Y[compared[is_training]]) / (len(Y) - 1)
    strangeness = batch_scores.strangeness(outputs, variances, rarity, frequencies, random)
    scores, chances = batch_scores.score(
        strangeness, pooled, shares, in_batch, outside_candidates, beyond_shares[0]
    )
    return Comparison(
        scores, chances, outputs, test.p_value, difference.p_value, tuple(groups), outside_candidates
    )


def _smooth(
    rows: Matrix, Y: Array, compared: Array, seed: int, rank: int | None
) -> tuple[Array, Array, Smoother]:
    """The compared rows' out-of-sample label outputs and variances, and a smoother of those rows."""
    fit, inputs = (ExactSmoother, rows) if rank is None else (SketchedSmoother, make_sketch(rows, rank, seed))
    known = fit(inputs[: len(Y)], _PENALTY, _LEARNING)
    outputs, variances = known.predict(inputs[len(Y) :], Y)
    outputs = np.vstack([known.leave_one_out(Y), outputs])
    variances = np.concatenate([known.leave_one_out_variance(), variances])
    if len(compared) == rows.shape[0]:
        return outputs, variances, known.extended(inputs[len(Y) :], _COMPARING)
    return outputs[compared], variances[compared], fit(inputs[compared], _PENALTY, _COMPARING)
