"""From residuals to a decision (Eq. 4)."""

import numpy as np

from mlosr._core.arrays import Array

_SMALLEST_THRESHOLD = 1e-12


def thresholds(training_residuals: Array, Y: Array, tau: float | Array) -> Array:
    """Each label's threshold ρₖ, which the share τ of its rows exceed. NaN for a label that no row has.

    Several values of τ give a line each.
    """
    rho = np.full((*np.shape(tau), Y.shape[1]), np.nan)
    counts = Y.sum(axis=0)
    # Most of many labels are rare, and those with equally many rows share a call.
    for count in np.unique(counts[counts > 0]):
        labels = np.flatnonzero(counts == count)
        residuals = training_residuals.T[labels][Y.T[labels] == 1].reshape(len(labels), -1)
        rho[..., labels] = np.quantile(residuals, 1 - tau, axis=1)
    return np.maximum(rho, _SMALLEST_THRESHOLD)


def votes_needed(rho: Array) -> int:
    """How many votes flag a row: half of the labels that have a threshold, rounded up."""
    return (int(np.isfinite(rho).sum()) + 1) // 2


def deciding_ratio(residuals: Array, rho: Array) -> Array:
    """The rₖ/ρₖ of the voter that tips the vote: above 1 exactly when at least half say unknown."""
    voters = np.isfinite(rho)
    return np.sort(residuals[:, voters] / rho[voters], axis=1)[:, -votes_needed(rho)]
