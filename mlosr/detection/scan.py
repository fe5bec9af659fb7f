"""What a detector says about a batch of rows."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import check_number


@dataclass(frozen=True, eq=False)
class Candidate:
    """A group of suspicious rows that are alike: perhaps one new label.

    Attributes
    ----------
    rows : ndarray of int
        Positions in the batch, the most typical first. There are at least 10, and a row is in one candidate
        at most.
    top_features : tuple of str
        Up to 8 words or features that set the group apart, the most distinctive first.
    profile : ndarray of shape (n_features,)
        The group's mean less that of the training rows. The columns are those that the detector's
        `features` give before any projection, such as PCA or LSMM.
    """

    rows: Array
    top_features: tuple[str, ...]
    profile: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    """The result of `RowDetector.scan` or `BatchDetector.scan`.

    Attributes
    ----------
    scores : ndarray of shape (n_rows,)
        Higher is more unknown. The scale is the detector's own, and for `BatchDetector` this scan's own.
    p_values : ndarray of shape (n_rows,)
        About the share of known rows that score at least as high. With h of n such reference rows,
        it is (1 + h) / (1 + n), so never 0.
    evidence_p_value : float or None
        Of the test that the batch is like the training rows, from 0.005 to 1. At most 0.05 counts as
        evidence of something new. None from `RowDetector`.
    min_new_share : float or None
        A 95% lower bound on the share of the batch's distinct rows that are new. 0 without evidence, and
        None from `RowDetector`.
    candidates : tuple of Candidate
        Groups of rows that may each be a new label, the largest first. Empty without evidence, and from
        `RowDetector`.
    cautions : tuple of str
        Reasons to doubt the result, in words.
    approximations : tuple of str
        The shortcuts taken for large data, as short phrases. Empty if the scan is exact.
    """

    scores: Array
    p_values: Array
    evidence_p_value: float | None = None
    min_new_share: float | None = None
    candidates: tuple[Candidate, ...] = ()
    cautions: tuple[str, ...] = ()
    approximations: tuple[str, ...] = ()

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


def rank_among(scores: Array, known_scores: Array) -> Array:
    """P-values: (1 + the known scores that are at least as high) / (1 + their number)."""
    lower = np.searchsorted(np.sort(known_scores), scores, side="left")
    return (1 + len(known_scores) - lower) / (1 + len(known_scores))
