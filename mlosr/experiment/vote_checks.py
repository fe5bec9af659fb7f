"""Checks on SLAN's vote: whether the labels repeat each other, and what the score follows."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import spearmanr

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.cache import stage
from mlosr.baselines.reconstruction_error import squared_errors
from mlosr.experiment.slan import SlanRun

_MOST_LABELS = 500
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Lasso:
    """Two numbers for each test row that come from its weights s alone, with no use of the labels."""

    weight_sums: Array
    errors: Array
    """‖x − sX‖²."""

    @property
    def gaps(self) -> Array:
        """|Σs − 1|. Where most labels are −1, the sub-labels sFₖ are near −Σs, so residuals grow with it."""
        return np.abs(self.weight_sums - 1)


_cached_errors = stage(squared_errors)


def lasso_of(run: SlanRun) -> Lasso:
    S = run.model.reconstruction_weights(run.problem.X_test)
    return Lasso(S.sum(axis=1), _cached_errors(run.problem.X_train, run.problem.X_test, S))


def label_correlation(run: SlanRun) -> float:
    """The median, over pairs of voting labels, of the correlation of their log residuals on the test rows.

    NaN if no two labels' residuals vary.
    """
    residuals = run.residuals[:, run.voters[sample_rows(len(run.voters), _MOST_LABELS)]]
    logs = np.log(np.maximum(residuals, _ROUNDING * (residuals.max() or 1)))
    logs = logs[:, np.ptp(logs, axis=0) > _ROUNDING]
    if logs.shape[1] < 2:
        return math.nan
    return float(np.median(np.corrcoef(logs.T)[np.triu_indices(logs.shape[1], 1)]))


def rank_correlation(one: Array, other: Array) -> float:
    """Spearman's correlation, or NaN if either is the same for all rows."""
    if any(np.ptp(values) <= _ROUNDING * np.abs(values).max() for values in (one, other)):
        return math.nan
    return float(spearmanr(one, other).statistic)
