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
    rows : ndarray
        Positions in the batch, the most typical first.
    features : tuple of str
        The words or features that set the group apart, the most distinctive first.
    profile : ndarray
        For every feature that the detector sees, how far it marks the group. Negative: by being low.
    """

    rows: Array
    features: tuple[str, ...]
    profile: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    """The result of `RowDetector.scan` or `BatchDetector.scan`.

    Attributes
    ----------
    scores : ndarray of shape (n_rows,)
        Higher is more unknown.
    p_values : ndarray of shape (n_rows,)
        About the share of known rows that score at least as high.
    evidence_p_value : float or None
        Of the test that the batch is like the training rows. None unless the detector saw the whole batch.
    new_share : float or None
        A lower bound on the share of the batch that is new. None likewise.
    candidates : tuple of Candidate
        Empty unless there is evidence of something new.
    cautions : tuple of str
        Reasons to doubt the result, in words.
    approximations : tuple of str
        The shortcuts taken for large data, as short phrases. Empty if the scan is exact.
    """

    scores: Array
    p_values: Array
    evidence_p_value: float | None = None
    new_share: float | None = None
    candidates: tuple[Candidate, ...] = ()
    cautions: tuple[str, ...] = ()
    approximations: tuple[str, ...] = ()

    def flagged(self, false_alarm_rate: float = 0.1) -> Array:
        """True for the rows that look unknown, at a threshold that about this share of known rows cross."""
        check_number("false_alarm_rate", false_alarm_rate, low=0, high=1)
        return self.p_values <= false_alarm_rate


def rank_among(scores: Array, known_scores: Array) -> Array:
    """P-values: (1 + the known scores that are at least as high) / (1 + their number)."""
    lower = np.searchsorted(np.sort(known_scores), scores, side="left")
    return (1 + len(known_scores) - lower) / (1 + len(known_scores))
