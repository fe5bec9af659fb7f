"""A comparison of distinct rows, put in terms of the user's own rows, words and labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.preprocessing import normalize

from mlosr._core.arrays import Array
from mlosr.detection.batch_rows import DistinctRows
from mlosr.detection.batch_scores import bound_new_share
from mlosr.detection.candidates import Group
from mlosr.detection.comparison import Comparison
from mlosr.detection.pooling import Readable
from mlosr.detection.scan import Candidate, Scan, Shift, rank_among
from mlosr.detection.shares import EVIDENCE_LEVEL, explained_by_new_rows, share_changes
from mlosr.detection.terms import Terms, distinct_columns


@dataclass(frozen=True, eq=False)
class Translation:
    """A comparison, and what it takes to turn it into a `Scan`."""

    found: Comparison
    rows: DistinctRows
    compared: Array
    """The places among the distinct rows of those that were compared."""
    readable: Readable
    terms: Terms
    label_names: tuple[str, ...]

    @property
    def training(self) -> Array:
        """The training rows, counted among the compared ones."""
        return np.flatnonzero(self.compared < len(self.rows.Y))

    def to_scan(self) -> Scan:
        found, batch = self.found, self.rows.batch
        known, chances = found.scores[self.training], found.chances[self.training]
        repeats = np.quantile(known, self.rows.quantiles_of_repeats())
        scores = np.concatenate([repeats, found.scores[len(known) :]])
        # By these odds, the training rows have the batch's mix of known labels.
        odds = chances / (1 - chances)
        p_values = rank_among(scores, known, odds)
        only_in_batch, n_distinct = p_values[len(self.rows.Y) :], len(np.unique(batch))
        has_evidence, min_new_share = found.evidence_p_value <= EVIDENCE_LEVEL, 0.0
        if has_evidence:
            bound = bound_new_share(only_in_batch, odds.sum() ** 2 / np.sum(odds**2))
            min_new_share = bound * len(only_in_batch) / n_distinct
        return Scan(
            scores=scores[batch],
            p_values=p_values[batch],
            evidence_p_value=found.evidence_p_value,
            difference_p_value=found.difference_p_value,
            min_new_share=min_new_share,
            candidates=tuple(self._described(group) for group in found.groups if group.is_confirmed),
            leads=tuple(self._described(group) for group in found.groups if not group.is_confirmed),
            shifts=self._shifts(only_in_batch, has_evidence),
        )

    def _described(self, group: Group) -> Candidate:
        positions, X = self.rows.positions[self.compared], self.readable.X
        profile = X[positions[group.rows]].mean(axis=0) - self._training_mean
        names = self.terms.describe(group.rows, self.training)
        if not names:
            columns = self.readable.nameable(positions)
            names = tuple(
                self.readable.names[at] for at in distinct_columns(columns, profile[: columns.shape[1]])
            )
        return Candidate(
            self.rows.batch_rows_at(self.compared[group.rows]),
            names,
            profile,
            group.p_value,
            self._nearest_label(profile),
        )

    @cached_property
    def _training_mean(self) -> Array:
        return self.readable.X[self.rows.positions[self.compared[self.training]]].mean(axis=0)

    def _nearest_label(self, profile: Array) -> str | None:
        """The label whose own profile points most in the same direction."""
        if not self.rows.Y.any():
            return None
        return self.label_names[
            np.where(self.rows.Y.any(axis=0), self._label_directions @ profile, -np.inf).argmax()
        ]

    @cached_property
    def _label_directions(self) -> Array:
        Y = self.rows.Y
        return normalize((self.readable.X[self.rows.positions[: len(Y)]].T @ (Y - Y.mean(axis=0))).T)

    def _shifts(self, row_p_values: Array, has_evidence: bool) -> tuple[Shift, ...]:
        rest = (self.rows.copies_in_batch[self.compared] > 0) & self.found.outside_candidates
        Y, outputs = self.rows.Y[self.compared[self.training]], self.found.label_outputs
        changes, p_values = share_changes(Y, outputs[self.training], outputs[rest], self.rows.label_shares)
        before = self.rows.label_shares
        of_rest = row_p_values[rest[len(self.training) :]]
        p_values[explained_by_new_rows(changes, before, of_rest, int(rest.sum()), has_evidence)] = 1
        return tuple(
            Shift(
                self.label_names[at],
                float(before[at]),
                float(np.clip(before[at] + changes[at], 0, 1)),
                float(p_values[at]),
            )
            for at in np.argsort(p_values, kind="stable")
            if p_values[at] <= EVIDENCE_LEVEL
        )
