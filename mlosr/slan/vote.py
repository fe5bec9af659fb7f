"""From residuals to a decision (Eq. 4)."""

import numpy as np

from mlosr._core.arrays import Array

_SMALLEST_THRESHOLD = 1e-12


def thresholds(training_residuals: Array, Y: Array, tau: float | Array) -> Array:
    """Each label's threshold ρₖ, which the share τ of its rows exceed. NaN for a label that no row has.

    Several values of τ give a line each.
    """
    rho = np.full((*np.shape(tau), Y.shape[1]), np.nan)
    for k in np.flatnonzero(Y.any(axis=0)):
        rho[..., k] = np.quantile(training_residuals[Y[:, k] == 1, k], 1 - tau)
    return np.maximum(rho, _SMALLEST_THRESHOLD)


def votes_needed(rho: Array) -> int:
    """How many votes flag a row: half of the labels that have a threshold, rounded up."""
    return (int(np.isfinite(rho).sum()) + 1) // 2


def deciding_ratio(residuals: Array, rho: Array) -> Array:
    """The rₖ/ρₖ of the voter that tips the vote: above 1 exactly when at least half say unknown."""
    voters = np.isfinite(rho)
    return np.sort(residuals[:, voters] / rho[voters], axis=1)[:, -votes_needed(rho)]
