"""What a detector says about a batch of rows."""

import datetime
import html
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import check_number
from mlosr.detection import summary


@dataclass(frozen=True)
class Period:
    """A day, week, month, quarter or year, and the share of its rows that are on a topic."""

    start: datetime.date
    n_rows: int
    share: float


@dataclass(frozen=True)
class Backtest:
    """An earlier period of the labelled rows, and the number of new topics that it brought."""

    start: datetime.date | None
    end: datetime.date | None
    n_rows: int
    n_topics: int


@dataclass(frozen=True, eq=False)
class Candidate:
    """A new topic: a group of batch rows that are alike, and unlike the training rows.

    Whether it deserves a label is your decision. The attributes from `explained` on come from `scan_files`,
    and `BatchDetector` leaves them None or empty.

    Attributes
    ----------
    rows : ndarray of int
        Positions in the batch, the most typical first. A candidate has at least 10, and a lead at least 4.
        A row is in one group at most.
    top_features : tuple of str
        Up to 8 words, phrases or features that set the group apart, the most distinctive first.
    profile : ndarray of shape (n_features,)
        The group's mean less that of the training rows. The columns are those that the detector's
        `features` give before any projection, such as PCA or LSMM.
    p_value : float or None
        How often a batch with no new label would show a group as striking, wherever it lay. From 0.005 to 1.
    nearest_label : str or None
        The known label that the rows most resemble. A group that is very like one may be a fresh story under
        that label.
    explained : float or None
        From 0 to 1: how much of what the rows have in common is a mix of the known labels.
    stands_out : bool or None
        Whether the topic is unusual for this file, judged by the labelled rows' own past. No lead is.
    story_under : str or None
        `nearest_label`, if the topic does not stand out and most of its rows probably have that label.
    older_rows : tuple of int
        Positions among the labelled rows of those that look like the topic, the most similar first.
    since : date or None
        The day on which it took off, if the rows have dates.
    timeline : tuple
        Its share over both sets of rows, if they have dates. Each entry has `start`, `n_rows` and `share`.
    """

    rows: Array
    top_features: tuple[str, ...]
    profile: Array
    p_value: float | None = None
    nearest_label: str | None = None
    explained: float | None = None
    stands_out: bool | None = None
    story_under: str | None = None
    older_rows: tuple[int, ...] = ()
    since: datetime.date | None = None
    timeline: tuple[Period, ...] = ()

    def __repr__(self) -> str:
        return f"<Candidate of {summary.group_outline(self)}>"


@dataclass(frozen=True)
class Shift:
    """A known label whose share of the rows has changed.

    Attributes
    ----------
    label : str
    training_share : float
        Its share of the distinct training rows.
    batch_share : float
        Its estimated share of the distinct batch rows outside the candidates.
    p_value : float
        At most 0.05, allowing for having tested every label.
    is_counted : bool
        Whether both shares were counted from tags, which `scan_files` does if most batch rows have some.
    """

    label: str
    training_share: float
    batch_share: float
    p_value: float
    is_counted: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    """The result of `RowDetector.scan` or `BatchDetector.scan`.

    Attributes
    ----------
    scores : ndarray of shape (n_rows,)
        Higher is more unknown. The scale is the detector's own, and for `BatchDetector` this scan's own.
    p_values : ndarray of shape (n_rows,)
        About the share of known rows that score at least as high. With h of n such reference rows,
        it is (1 + h) / (1 + n), so never 0. `BatchDetector` weights them to have the batch's mix of labels.
    evidence_p_value : float or None
        Of the test that the batch holds no new label, whatever has become of the known labels' shares. From
        0.005 to 1, and at most 0.05 counts as evidence of one. None from `RowDetector`.
    difference_p_value : float or None
        Of the test that the batch does not differ from the training rows in any way. None from `RowDetector`.
    min_new_share : float or None
        A 95% lower bound on the share of the batch's distinct rows that are new. 0 without evidence, and
        None from `RowDetector`.
    candidates : tuple of Candidate
        The groups that are confirmed as new, with a p-value of at most 0.05, the largest first. Empty
        without evidence, and from `RowDetector`.
    leads : tuple of Candidate
        Up to 3 further groups, the most striking first. They are unconfirmed, and most are chance.
    shifts : tuple of Shift
        The known labels whose share has changed, the clearest first. Each has `label`, `training_share`,
        `batch_share` (an estimate, outside the candidates) and `p_value`.
    cautions : tuple of str
        Reasons to doubt the result, in words.
    approximations : tuple of str
        The shortcuts taken for large data, as short phrases. Empty if the scan is exact.
    backtests : tuple
        From `scan_files`, the earlier periods that were scanned, the oldest first. Each has `start`, `end`,
        `n_rows` and `n_topics`.
    drifts : bool
        Whether those periods differed from their own past beyond chance. If so, `p_values` are calibrated on
        them, and only an unusual candidate stands out.
    """

    scores: Array
    p_values: Array
    evidence_p_value: float | None = None
    difference_p_value: float | None = None
    min_new_share: float | None = None
    candidates: tuple[Candidate, ...] = ()
    leads: tuple[Candidate, ...] = ()
    shifts: tuple[Shift, ...] = ()
    cautions: tuple[str, ...] = ()
    approximations: tuple[str, ...] = ()
    backtests: tuple[Backtest, ...] = ()
    drifts: bool = False

    def flagged(self, false_alarm_rate: float = 0.1) -> Array:
        """The rows that look unknown: those whose p-value is at most `false_alarm_rate`.

        Parameters
        ----------
        false_alarm_rate : float, default=0.1
            From 0 to 1. About this share of the known rows are flagged, whatever `evidence_p_value` says.

        Returns
        -------
        ndarray of bool, of shape (n_rows,)
        """
        check_number("false_alarm_rate", false_alarm_rate, low=0, high=1)
        return self.p_values <= false_alarm_rate

    def to_frame(self, false_alarm_rate: float = 0.1) -> pd.DataFrame:
        """A line for each row of the batch, in its order.

        Parameters
        ----------
        false_alarm_rate : float, default=0.1
            As for `flagged`.

        Returns
        -------
        DataFrame
            With the columns `unknown_score`, `p_value`, `flagged`, `candidate` and `lead`. The last two hold
            the number of the row's group, or are missing. Candidates count from 1, and leads go on from them.
        """
        frame = pd.DataFrame(
            {
                "unknown_score": self.scores,
                "p_value": self.p_values,
                "flagged": self.flagged(false_alarm_rate),
            }
        )
        for column, groups in zip(("candidate", "lead"), summary.numbered(self), strict=True):
            frame[column] = pd.Series(pd.NA, frame.index, dtype="Int64")
            for number, group in groups.items():
                frame.loc[group.rows, column] = number
        return frame

    def __repr__(self) -> str:
        return "\n  ".join(summary.outline(self))

    def _repr_html_(self) -> str:
        first, *others = map(html.escape, summary.outline(self))
        items = "".join(f"<li>{line}</li>" for line in others)
        # The classes keep a notebook from reading what stands between two dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{first}</b><ul>{items}</ul></div>'


def rank_among(scores: Array, known_scores: Array, weights: Array | None = None) -> Array:
    """P-values: (1 + the known scores that are at least as high) / (1 + their number).

    With `weights`, the known scores count in those proportions.
    """
    order = np.argsort(known_scores)
    counts = np.ones(len(order)) if weights is None else weights[order] / weights.mean()
    at_least = np.append(np.cumsum(counts[::-1])[::-1], 0)
    return (1 + at_least[np.searchsorted(known_scores[order], scores, side="left")]) / (1 + at_least[0])
