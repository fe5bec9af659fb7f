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
from mlosr.detection.sketch import Sketch, make_sketch
from mlosr.detection.sketched_smoother import SketchedSmoother
from mlosr.detection.smoother import ExactSmoother, KernelUnits, Smoother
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
    slopes: Array
    """By how much a unit of each sign of strangeness raises a score."""
    pulls: Array
    """The targets whose smoothed value at a row, without its own, is the rest of its score."""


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
    random, rows, is_training = np.random.default_rng(seed), KernelUnits(X).convert(X), compared < len(Y)
    compared_rows = rows if len(compared) == X.shape[0] else rows[compared]
    regions = find_regions(compared_rows, terms.presence, random)
    outputs, variances, pooled = _smooth(kernel_inputs(rows, rank, seed), Y, compared)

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
    signs = batch_scores.signs_of_strangeness(outputs, variances, rarity, frequencies)
    strangeness, slopes = batch_scores.strangeness(signs, random)
    scores, chances, pulls = batch_scores.score(
        strangeness, pooled, shares, in_batch, outside_candidates, beyond_shares[0]
    )
    return Comparison(
        scores,
        chances,
        outputs,
        # Rows that are in both sets are no evidence.
        1.0 if is_training.all() else test.p_value,
        difference.p_value,
        tuple(groups),
        outside_candidates,
        slopes,
        pulls,
    )


def kernel_inputs(rows: Matrix, rank: int | None, seed: int) -> Matrix | Sketch:
    """Rows in kernel units, in the form that their smoothers take."""
    return rows if rank is None else make_sketch(rows, rank, seed)


def known_smoother(inputs: Matrix | Sketch, n_known: int) -> Smoother:
    """The smoother of the training rows."""
    return _fit(inputs[:n_known], _LEARNING)


def pooled_smoother(inputs: Matrix | Sketch, known: Smoother, n_known: int, compared: Array) -> Smoother:
    """The smoother of the compared rows."""
    if np.array_equal(compared[:n_known], np.arange(n_known)):
        return known.extended(inputs[n_known:], _COMPARING)
    return _fit(inputs[compared], _COMPARING)


def _fit(inputs: Matrix | Sketch, task: str) -> Smoother:
    if isinstance(inputs, Sketch):
        return SketchedSmoother(inputs, _PENALTY, task)
    return ExactSmoother(inputs, _PENALTY, task)


def _smooth(inputs: Matrix | Sketch, Y: Array, compared: Array) -> tuple[Array, Array, Smoother]:
    """The compared rows' out-of-sample label outputs and variances, and a smoother of those rows."""
    known = known_smoother(inputs, len(Y))
    outputs, variances = known.predict(inputs[len(Y) :], Y)
    outputs = np.vstack([known.leave_one_out(Y), outputs])
    variances = np.concatenate([known.leave_one_out_variance(), variances])
    return outputs[compared], variances[compared], pooled_smoother(inputs, known, len(Y), compared)
