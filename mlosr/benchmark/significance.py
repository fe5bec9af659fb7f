"""Tests of whether methods differ: over a data set's splits, and across data sets."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from mlosr._core.arrays import Array

TOO_FEW_TO_RANK = "Ranks across data sets need at least two methods with figures on the same two sets."

_ROUNDING = 1e-12


def paired_p_value(gains: Array) -> float:
    """The two-sided p-value of a t-test that the mean gain is 0. NaN for fewer than two gains."""
    if len(gains) < 2:
        return math.nan
    mean, error = abs(gains.mean()), gains.std(ddof=1) / math.sqrt(len(gains))
    # Written out, as SciPy's test warns or gives NaN when the gains are all alike.
    if mean <= _ROUNDING:
        return 1.0
    return float(2 * stats.t.sf(mean / error, len(gains) - 1)) if error else 0.0


def holm(p_values: pd.Series) -> Array:
    """Holm's adjusted p-values for one family. NaN is no test, and stays."""
    adjusted = p_values.to_numpy(float, copy=True)
    ascending = np.argsort(adjusted)[: p_values.count()]
    scaled = adjusted[ascending] * np.arange(len(ascending), 0, -1)
    adjusted[ascending] = np.maximum.accumulate(scaled).clip(max=1)
    return adjusted


def p_text(p_value: float) -> str:
    if math.isnan(p_value):
        return ""
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


@dataclass(frozen=True, eq=False)
class Ranking:
    """The methods' average ranks across data sets, where 1 is best."""

    ranks: pd.Series
    """By method, best first. Empty unless two methods share two data sets."""
    n_datasets: int = 0
    p_value: float = math.nan
    """Friedman's, if there are three methods and they are not all tied."""
    left_out: tuple[str, ...] = ()
    """The data sets and methods that lack a figure."""

    def words(self) -> str:
        if self.ranks.empty:
            return TOO_FEW_TO_RANK
        if len(self.ranks) < 3:
            test = "Friedman's test needs three methods."
        elif math.isnan(self.p_value):
            test = "All methods tie on every data set, so Friedman's test is undefined."
        else:
            relation = "" if self.p_value < 0.001 else "= "
            test = (
                f"Friedman's test that all rank alike: p {relation}{p_text(self.p_value)}, by the "
                "chi-squared approximation, which is rough for few data sets or methods."
            )
        missing = f" Left out for missing figures: {', '.join(self.left_out)}." if self.left_out else ""
        return f"Average rank of our means over {self.n_datasets} data sets; 1 is best. {test}{missing}"


def rank(means: pd.DataFrame, higher_is_better: bool) -> Ranking:
    """Ranks a table with a row for each data set and a column for each method.

    Ranks need a block without missing values. Each method's data sets give one, and the largest is taken.
    """
    blocks = [means[means[method].notna()].dropna(axis=1) for method in means]
    blocks = [block for block in blocks if min(block.shape) >= 2]
    if not blocks:
        return Ranking(pd.Series(dtype=float))
    block = max(blocks, key=lambda block: block.size)
    ranks = block.round(12).rank(axis=1, ascending=not higher_is_better)
    can_test = ranks.shape[1] >= 3 and (ranks.nunique(axis=1) > 1).any()
    return Ranking(
        ranks.mean().sort_values(kind="stable"),
        len(block),
        float(stats.friedmanchisquare(*ranks.to_numpy().T).pvalue) if can_test else math.nan,
        (*means.index.difference(block.index), *means.columns.difference(block.columns)),
    )
