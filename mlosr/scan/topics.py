"""How far the known labels explain a topic, which older rows look like it, and when it took off."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import optimize, sparse, special

from mlosr._core.arrays import Array, Matrix, dense, squared_norms
from mlosr.detection.batch.features import Rows
from mlosr.detection.scan import Candidate, Period

FEWEST_ROWS_OF_A_LABEL = 5
"""The mean of fewer rows is mostly their own wording, and would explain any topic that they touch."""

_LEAST_SIMILARITY = 0.5
_QUANTILE_OF_MEMBERS = 0.25
_MOST_PERIODS = 48


class TopicSpace:
    """A scan's features, centred on the labelled rows. A group goes by its positions in the batch."""

    def __init__(self, rows: Rows) -> None:
        self._rows, X = rows, rows.X[: rows.n_training]
        self._centre = X.mean(axis=0)
        counts = rows.Y.sum(axis=0)
        is_used = counts >= min(FEWEST_ROWS_OF_A_LABEL, max(counts.max(), 1))
        self._label_means = (
            dense(sparse.csr_array(rows.Y[:, is_used] / counts[is_used]).T @ X) - self._centre
        ).T
        # A square root of the means' Gram matrix makes each fit as small as the number of labels.
        values, vectors = np.linalg.eigh(self._label_means.T @ self._label_means)
        kept = values > 1e-10 * values.max(initial=0)
        self._root = (vectors[:, kept] * values[kept] ** 0.5).T
        self._to_root = (vectors[:, kept] / values[kept] ** 0.5).T

    def explained(self, group: Array) -> float:
        """The share of what the group's rows have in common that a mix of the known labels' means gives.

        It is the squared length of the non-negative least-squares fit to the group's mean, over the mean
        product of two different rows of the group.
        """
        mean, products = self._mean_and_products(group)
        if products.mean() <= 0 or not self._root.size:
            return float(products.mean() <= 0)
        weights, _ = optimize.nnls(self._root, self._to_root @ (self._label_means.T @ mean))
        return float(min(np.sum((self._root @ weights) ** 2) / products.mean(), 1))

    def similar_rows(self, group: Array, X: Matrix) -> Array:
        """The rows of X that are as like the group as three quarters of its own, the most similar first."""
        mean, products = self._mean_and_products(group)
        least = max(_LEAST_SIMILARITY * products.mean(), np.quantile(products, _QUANTILE_OF_MEMBERS))
        similarities = X @ mean - self._centre @ mean
        order = np.argsort(-similarities, kind="stable")
        return order[similarities[order] >= least] if least > 0 else order[:0]

    def _mean_and_products(self, group: Array) -> tuple[Array, Array]:
        """The centred mean of the group's distinct rows, and each one's mean product with the others."""
        X = self._rows.X[np.unique(self._rows.of_batch[group])]
        n, mean = X.shape[0], dense(X.mean(axis=0)) - self._centre
        own = squared_norms(X) - 2 * (X @ self._centre) + self._centre @ self._centre
        return mean, (n * (X @ mean - self._centre @ mean) - own) / max(n - 1, 1)


def with_history(
    group: Candidate, space: TopicSpace, X_labelled: Matrix, X_batch: Matrix, dates: Array | None
) -> Candidate:
    """The group with the labelled rows that look like it and, given all the rows' dates, its timeline."""
    older = space.similar_rows(group.rows, X_labelled)
    group, n_labelled = replace(group, older_rows=tuple(older.tolist())), X_labelled.shape[0]
    # A batch without dates says nothing about when its topics began.
    if dates is None or np.isnat(dates[n_labelled + group.rows]).all():
        return group
    is_member, is_dated = np.zeros(len(dates), bool), ~np.isnat(dates)
    is_member[older] = is_member[n_labelled + group.rows] = True
    is_member[n_labelled + space.similar_rows(group.rows, X_batch)] = True
    dates, is_member = dates[is_dated], is_member[is_dated]
    return replace(group, since=take_off(dates, is_member), timeline=timeline(dates, is_member))


def take_off(dates: Array, is_member: Array) -> datetime.date:
    """The day from which the members' share is higher: the likeliest step in a Bernoulli rate."""
    days, inverse = np.unique(dates.astype("datetime64[D]"), return_inverse=True)
    rows, members = np.bincount(inverse), np.bincount(inverse, is_member)
    n_after, k_after = (np.cumsum(counts[::-1])[::-1] for counts in (rows, members))
    n_before, k_before = n_after[0] - n_after, k_after[0] - k_after
    likelihoods = _log_likelihood(k_before, n_before) + _log_likelihood(k_after, n_after)
    rises = (members > 0) & (k_after * n_before >= k_before * n_after)
    return days[np.where(rises, likelihoods, -np.inf).argmax()].item()


def timeline(dates: Array, is_member: Array) -> tuple[Period, ...]:
    """The members' share in each period that has rows."""
    starts = period_starts(dates)
    table = pd.Series(is_member).groupby(starts).agg(["size", "mean"])
    return tuple(Period(start.date(), int(size), float(share)) for start, size, share in table.itertuples())


def period_starts(dates: Array) -> pd.DatetimeIndex:
    """The start of each date's day, week, month, quarter or year: the finest that makes few periods."""
    for unit in "DWMQY":
        periods = pd.DatetimeIndex(dates).to_period(unit)
        if (periods.max() - periods.min()).n < _MOST_PERIODS:
            break
    return periods.start_time


def _log_likelihood(k: Array, n: Array) -> Array:
    share = k / np.maximum(n, 1)
    return special.xlogy(k, share) + special.xlogy(n - k, 1 - share)
