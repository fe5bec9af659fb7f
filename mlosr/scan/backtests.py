"""The labelled rows' own past as the yardstick: their last periods are scanned against those before."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse, stats

from mlosr._core.arrays import Array, Matrix, sample_rows
from mlosr._core.background import in_background
from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.features import Features
from mlosr.data.splits import take_rows
from mlosr.detection.batch import BatchDetector
from mlosr.detection.batch.scores import bound_new_share
from mlosr.detection.scan import Backtest, Candidate, Scan, rank_among
from mlosr.scan.topics import FEWEST_ROWS_OF_A_LABEL, TopicSpace

_FEWEST_ROWS_OF_A_PERIOD, _USUAL_ROWS_OF_A_PERIOD, _MOST_ROWS_OF_A_PERIOD = 40, 150, 800
_FEWEST_EARLIER_ROWS, _MOST_EARLIER_ROWS = 1200, 2400
_MOST_ROWS_FOR_FOUR_PERIODS = 200
_FEWEST_DATES = 8
_EXCESS_OF_A_SORTED_FILE = 0.7
_FEWEST_ROWS_OF_A_GROUP = 6
_LEVEL_OF_DRIFT = 0.01
_MOST_EXPLAINED = 0.1, 0.25
_LARGEST_RATIO_OF_SIZES = 1.5


@dataclass(frozen=True, eq=False)
class PastScan:
    """A period of the labelled rows, scanned against the rows before it."""

    summary: Backtest
    scan: Scan
    groups: tuple[Candidate, ...]
    """Its candidates and larger leads, with `explained`."""


@contextmanager
def backtesting(
    labelled: Dataset, dates: Array | None, is_added: Array, n_batch: int, encoder: str | None
) -> Iterator[Callable[[], list[PastScan]]]:
    """Scans the last periods beside the block, and gives a function that waits for them, the latest first."""
    with in_background(
        lambda period: _scan_period(labelled, *period, dates, encoder),
        _periods(labelled, dates, is_added, n_batch),
        "Scanning earlier periods",
    ) as scans:
        yield lambda: list(filter(None, scans()))


def _periods(
    labelled: Dataset, dates: Array | None, is_added: Array, n_batch: int
) -> Iterator[tuple[Array, Array]]:
    """The rows before each period, and its own, which are about as many as the batch's.

    Rows that a review added were picked for their topic, so no period holds those that `is_added` marks.
    """
    order = _in_time_order(labelled, dates)
    size = min(len(order) // 4, int(np.clip(n_batch, _USUAL_ROWS_OF_A_PERIOD, _MOST_ROWS_OF_A_PERIOD)))
    if size < _FEWEST_ROWS_OF_A_PERIOD:
        return
    count = min(len(order) // 2 // size, 4 if size <= _MOST_ROWS_FOR_FOUR_PERIODS else 2)
    n_earlier = int(np.clip(4 * size, _FEWEST_EARLIER_ROWS, _MOST_EARLIER_ROWS))
    is_label = labelled.Y.sum(axis=0) >= FEWEST_ROWS_OF_A_LABEL
    for done in range(count):
        start = len(order) - (done + 1) * size
        earlier, period = order[max(start - n_earlier, 0) : start], order[start : start + size]
        # A row with a label that was new then is no ordinary row.
        was_new = is_label & ~labelled.Y[earlier].any(axis=0)
        rows = period[~(labelled.Y[period][:, was_new].any(axis=1) | is_added[period])]
        if len(rows) >= _FEWEST_ROWS_OF_A_PERIOD / 2:
            yield earlier, rows


def judged_by_the_past(scan: Scan, past: Sequence[PastScan], batch_dates: Array | None) -> Scan:
    """The scan with its flags calibrated, and with each candidate marked as standing out or not.

    If the past brought nothing beyond chance, as in a shuffled file, all stand out and no p-value changes.
    """
    scan = replace(scan, backtests=tuple(one.summary for one in reversed(past)), drifts=_drifts(past))
    candidates = (
        replace(one, stands_out=_stands_out(one, scan, past, batch_dates)) for one in scan.candidates
    )
    leads = (replace(one, stands_out=False) for one in scan.leads)
    scan = replace(scan, candidates=tuple(candidates), leads=tuple(leads))
    if not scan.drifts:
        return scan
    p_values = np.maximum.reduce([scan.p_values, *(_calibrated(scan, one.scan.p_values) for one in past[:2])])
    bound = bound_new_share(p_values, len(past[0].scan.p_values))
    return replace(scan, p_values=p_values, min_new_share=min(scan.min_new_share or 0.0, bound))


def _calibrated(scan: Scan, earlier: Array) -> Array:
    """For each row, the share of an earlier period's rows whose p-value was as small.

    Many of those may have had the least p-value that there is. Rows as extreme are told apart by their rank
    in the batch, outside the topics that stand out.
    """
    known, is_usual = np.sort(earlier), np.ones(len(scan.scores), bool)
    for candidate in scan.candidates:
        is_usual[candidate.rows] = not candidate.stands_out
    shares = np.searchsorted(known, np.maximum(scan.p_values, known[0]), side="right") / len(known)
    in_batch = rank_among(scan.scores, scan.scores[is_usual])
    return np.where(scan.p_values <= known[0], np.minimum(shares, in_batch), shares)


def _in_time_order(labelled: Dataset, dates: Array | None) -> Array:
    """The rows from the first to the last, or none if their order has nothing to do with time."""
    order = np.arange(len(labelled.Y))
    if dates is not None:
        order = np.argsort(dates, kind="stable")[: np.sum(~np.isnat(dates))]
        if len(np.unique(dates)) >= _FEWEST_DATES:
            return order
    is_sorted = _is_sorted_by_label(labelled.Y[order]) or _is_sorted_by_feature(take_rows(labelled.X, order))
    return order[:0] if is_sorted else order


def _is_sorted_by_label(Y: Array) -> bool:
    """Whether a row shares a label with the next far more often than with any other."""
    rows = sparse.csr_array(Y[Y.any(axis=1)])
    if rows.shape[0] < 2:
        return False
    shuffled = rows[np.random.default_rng(0).permutation(rows.shape[0])]
    beside, by_chance = (np.mean((some[1:] * some[:-1]).sum(axis=1) > 0) for some in (rows, shuffled))
    return bool(beside - by_chance > _EXCESS_OF_A_SORTED_FILE * (1 - by_chance))


def _is_sorted_by_feature(X: Matrix) -> bool:
    if sparse.issparse(X):
        return False
    table = pd.DataFrame(X).iloc[sample_rows(X.shape[0], 200)]
    for _, column in table.items():
        values = column if column.dtype.kind == "f" else column.astype(str).str.casefold()
        steps = np.diff(pd.factorize(values, sort=True)[0])
        # Programs differ in where they put capitals and signs, so a few steps may go the other way.
        if steps.any() and min(np.sum(steps > 0), np.sum(steps < 0)) <= 0.1 * np.count_nonzero(steps):
            return True
    return False


def _scan_period(
    labelled: Dataset, earlier: Array, rows: Array, dates: Array | None, encoder: str | None
) -> PastScan | None:
    """The scan, unless the earlier rows are too few without their repeats."""
    Y = labelled.Y[earlier]
    detector = BatchDetector(features=Features(encoder=encoder))
    try:
        detector.fit(take_rows(labelled.X, earlier), Y[:, Y.any(axis=0)])
        analysis = detector.analyse(take_rows(labelled.X, rows))
    except InputError:
        return None
    scan, space = analysis.to_scan(with_cautions=False), TopicSpace(analysis.rows)
    groups = (one for one in (*scan.candidates, *scan.leads) if len(one.rows) >= _FEWEST_ROWS_OF_A_GROUP)
    start, end = (None, None) if dates is None else dates[rows[[0, -1]]].astype("datetime64[D]").tolist()
    return PastScan(
        Backtest(start, end, len(rows), len(scan.candidates)),
        scan,
        tuple(replace(one, explained=space.explained(one.rows)) for one in groups),
    )


def _drifts(past: Sequence[PastScan]) -> bool:
    p_values = [one.scan.evidence_p_value or 1 for one in past]
    return bool(
        past and (min(p_values) < _LEVEL_OF_DRIFT or stats.combine_pvalues(p_values).pvalue < _LEVEL_OF_DRIFT)
    )


def _stands_out(candidate: Candidate, scan: Scan, past: Sequence[PastScan], dates: Array | None) -> bool:
    """Whether the known labels explain little of it, and it is stronger than any group of the past."""
    groups = [(group, len(one.scan.scores)) for one in past for group in one.groups]
    if not (scan.drifts and groups):
        return True
    # A broad topic overlaps more known labels, and with few features their means explain more of anything.
    n_batch, least_before = len(scan.scores), min(group.explained or 0 for group, _ in groups)
    limit = max(float(np.clip(len(candidate.rows) / n_batch - 0.1, *_MOST_EXPLAINED)), least_before / 2)
    strength = _strength(candidate) / (2 if _is_burst(candidate, dates) else 1)
    return (candidate.explained or 0) < limit and all(
        strength * min(1, _LARGEST_RATIO_OF_SIZES * n_rows / n_batch) > _strength(group)
        for group, n_rows in groups
    )


def _is_burst(group: Candidate, dates: Array | None) -> bool:
    """Whether most of the group came within a third of the batch, and was over before its last tenth."""
    if dates is None or np.isnat(dates).any():
        return False
    ranks = stats.rankdata(dates.astype(np.int64), "max") / len(dates)
    start, end = np.quantile(ranks[group.rows], [0.1, 0.9])
    return bool(end - start < 1 / 3 and end < 0.9)


def _strength(group: Candidate) -> float:
    return len(group.rows) / ((group.explained or 0) + 0.02)
