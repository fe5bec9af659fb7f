"""Groups of batch rows that may each be a new label: the regions with most evidence, grown to their edges."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mlosr._core.arrays import Array
from mlosr._core.progress import report
from mlosr.detection.evidence import EvidenceTest, row_evidence
from mlosr.detection.likeness import Likeness
from mlosr.detection.regions import Regions
from mlosr.detection.shares import EVIDENCE_LEVEL, ShareModel

FEWEST_ROWS = 10
"""A smaller group is a lead at best."""

_FEWEST_ROWS_OF_A_LEAD = 4
_N_LEADS = 3
_MOST_SEARCHES = 40
_GROWING_ROUNDS = 6
_PURITY_AT_THE_EDGE = 0.75
_LEAST_LIKENESS = 0.3
_LEAST_ADDED_EVIDENCE = 1.5


@dataclass(frozen=True, eq=False)
class Group:
    """Batch rows that are alike."""

    rows: Array
    """Positions among the pooled rows, the most typical first."""
    p_value: float

    @property
    def is_confirmed(self) -> bool:
        return self.p_value <= EVIDENCE_LEVEL and len(self.rows) >= FEWEST_ROWS


def find_groups(
    regions: Regions, likeness: Likeness, shares: ShareModel, in_batch: Array, test: EvidenceTest
) -> list[Group]:
    """The candidates and then a few leads, no two with a row in common.

    A group's p-value is that of the evidence which is left once the groups before it are taken out.
    """
    groups: list[Group] = []
    is_free, weights, p_value = np.ones(len(in_batch), bool), np.ones(len(in_batch)), 0.0
    chances, margin = shares.chances(), shares.margin()
    for search in range(_MOST_SEARCHES):
        report("Looking for candidate labels", search / _MOST_SEARCHES)
        of_rows = np.where(is_free, row_evidence(in_batch, chances, margin), 0).astype(np.float32)
        of_regions = regions.members @ of_rows + regions.log_priors
        p_value = max(p_value, test.p_value_of(special.logsumexp(of_regions)))
        n_leads = sum(not group.is_confirmed for group in groups)
        region = regions.members[[of_regions.argmax()]].indices
        seed = region[of_rows[region] > 0]
        if not len(seed) or (p_value > EVIDENCE_LEVEL and n_leads >= _N_LEADS):
            break
        rows = _grown(
            seed, np.where(is_free, row_evidence(in_batch, chances, purity=_PURITY_AT_THE_EDGE), 0), likeness
        )
        is_free[seed] = is_free[rows] = False
        # A row that equals a training row has that row's labels, for all that is known.
        if len(unlabelled := np.setdiff1d(rows, likeness.training)):
            for part in likeness.parts(unlabelled):
                _add(groups, Group(part, p_value), likeness)
        if p_value <= EVIDENCE_LEVEL:
            # A new label's rows had made the known label nearest to them seem to grow.
            weights[rows] = 0
            chances = shares.chances(weights)
    candidates = sorted((group for group in groups if group.is_confirmed), key=lambda group: -len(group.rows))
    leads = [
        group for group in groups if not group.is_confirmed and len(group.rows) >= _FEWEST_ROWS_OF_A_LEAD
    ]
    return [_typical_first(group, likeness) for group in (*candidates, *leads[:_N_LEADS])]


def _typical_first(group: Group, likeness: Likeness) -> Group:
    order = np.argsort(-likeness.by_remainder(group.rows)[group.rows], kind="stable")
    return Group(group.rows[order], group.p_value)


def _grown(group: Array, of_rows: Array, likeness: Likeness) -> Array:
    """The group with the rows most like it, for as long as those are mostly in the batch."""
    of_rows = of_rows.copy()
    for _ in range(_GROWING_ROUNDS):
        of_rows[group] = 0
        cuts = (_best_cut(way(group), group, of_rows, likeness.training) for way in likeness.ways())
        evidence, rows = max(cuts, key=lambda cut: cut[0])
        if evidence < _LEAST_ADDED_EVIDENCE:
            break
        group = np.concatenate([group, rows])
    return group[~_are_strays(group, likeness)]


def _are_strays(group: Array, likeness: Likeness) -> Array:
    """Which members are far less like the group than the others. A region holds some by its size alone."""
    nearness, remainders = likeness.by_distance(group)[group], likeness.by_remainder(group)[group]
    median, upper = np.quantile(remainders, [0.5, 0.84])
    return (remainders < median - 3 * (upper - median)) & (nearness < np.median(nearness))


def _best_cut(values: Array, group: Array, of_rows: Array, training: Array) -> tuple[float, Array]:
    """The most evidence that a cut through a ranking adds, and the free batch rows above that cut."""
    order = np.argsort(-values, kind="stable")
    ranked, totals = values[order], np.cumsum(of_rows[order])
    # Another new label is in the batch too, and would be swept up for the faintest likeness.
    floor = _LEAST_LIKENESS * np.median(values[group]) + (1 - _LEAST_LIKENESS) * np.median(values[training])
    # A cut among equals would go by position, which tells the training rows from the batch.
    totals[(ranked <= floor) | np.append(ranked[:-1] == ranked[1:], True)] = -np.inf
    above = order[: totals.argmax() + 1]
    return float(totals.max()), above[of_rows[above] > 0]


def _add(groups: list[Group], new: Group, likeness: Likeness) -> None:
    """Joins a group to an earlier one that it seems to be the rest of, or else appends it."""
    at = likeness.same_label(new.rows, [group.rows for group in groups])
    if at is not None:
        groups[at] = Group(np.concatenate([groups[at].rows, new.rows]), groups[at].p_value)
    else:
        groups.append(new)
