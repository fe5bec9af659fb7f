"""Samples of rows in which the labels' shares have moved."""

import numpy as np

from mlosr._core.arrays import Array


def drifted_sample(
    Y: Array, n_rows: int, deviation: float, random: np.random.RandomState | np.random.Generator
) -> Array:
    """The ascending positions of a sample of Y's rows that favours some labels over others.

    Each label gets a normal weight with this standard deviation. Rows are drawn without replacement, each in
    proportion to exp(sum of its labels' weights / sqrt(their number)). The sample has `n_rows` rows, but at
    most half of all (rounded up), as the shares in a larger one could hardly move.

    Under one seed, a larger deviation favours the same labels more strongly.
    """
    weights = deviation * random.standard_normal(Y.shape[1])
    log_odds = Y @ weights / np.sqrt(np.maximum(Y.sum(axis=1), 1))
    # Sorting under Gumbel noise is the same as drawing one row after another, and exp() cannot overflow.
    order = np.argsort(-(log_odds + random.gumbel(size=len(Y))))
    return np.sort(order[: min(n_rows, (len(Y) + 1) // 2)])
