"""Which kind of features suits a matrix of numbers, judged by its values alone."""

import numpy as np

from mlosr._core.arrays import Array, Matrix, dense, squared_norms

# With few columns, scaling rows to unit length would throw away one of few dimensions.
_MANY_COLUMNS = 16
_ZEROS_OF_PRESENCE_DATA = 0.5
# Term weights are over 90% zeros, and pictures of strokes on a blank ground up to about 83%.
_ZEROS_OF_COUNT_DATA = 0.85
# A column with more of the total is a measurement among indicators, such as an age.
_SHARE_OF_COMMONEST_WORD = 0.25
_NEAR_ONE = (0.5, 3)


def choose_kind(numbers: Matrix) -> tuple[str, str]:
    """The kind, and the reason for it as a clause that can follow "because"."""
    n_rows, n_columns = numbers.shape
    if n_columns < _MANY_COLUMNS:
        return "standardise", "with so few each should count equally"
    peaks = dense(abs(numbers).max(axis=0)).ravel()
    if not peaks.any():
        return "none", "they are all zero"
    filled = dense((numbers != 0).sum(axis=0)).ravel()
    zeros = 1 - filled.sum() / (n_rows * n_columns)
    if numbers.min() >= 0:
        only_ones = (numbers == 1).sum() == filled.sum()
        if only_ones and zeros > _ZEROS_OF_PRESENCE_DATA:
            return "tfidf", f"they hold only 0 and 1, and {zeros:.0%} zeros, like words present or absent"
        totals = numbers.sum(axis=0)
        if zeros > _ZEROS_OF_COUNT_DATA and totals.max() <= _SHARE_OF_COMMONEST_WORD * totals.sum():
            return "tfidf", f"they are never negative and {zeros:.0%} zeros, like counts of words"
    if _share_one_scale(peaks[peaks > 0]):
        # Scaling a row would spoil the sum of its parts, so it is done only where lengths are far from 1.
        if _NEAR_ONE[0] <= np.sqrt(np.median(squared_norms(numbers))) <= _NEAR_ONE[1]:
            return "none", "they share one scale and the rows are already near unit length"
        return "unit", "they share one scale, so a row reads as one signal"
    return "standardise", "they are on different scales"


def _share_one_scale(peaks: Array) -> bool:
    """Whether the columns are on one scale: many may be small, but no few may dwarf the rest."""
    median, upper_quartile = np.quantile(peaks, [0.5, 0.75])
    return bool(peaks.max() <= min(20 * median, 5 * upper_quartile))
