"""The test for a new label: is there a region that holds batch rows and hardly any training rows?

A region's evidence is the likelihood ratio of "most of its rows have a new label" to "none has". The
batch's is their weighted mean. A real label lifts many overlapping regions and chance only a few, so the
mean finds more than the largest would.
"""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, row_blocks
from mlosr._core.progress import report
from mlosr.detection.regions import Regions
from mlosr.detection.shares import Draws

_PURITY = 0.9
_REGIONS_AT_ONCE = 20_000
# The whole-batch test outweighs the regions once it is about this many standard deviations above chance.
_WHOLE_BATCH_START = 3.0
_WHOLE_BATCH_SLOPE = 2.0
# The solver works in single precision, so differences below this are its rounding.
_ROUNDING = 1e-4


@dataclass(frozen=True, eq=False)
class EvidenceTest:
    """The log evidence of the batch, and that of each batch drawn by chance."""

    observed: float
    by_chance: Array

    def p_value_of(self, evidence: float) -> float:
        return float(1 + np.sum(self.by_chance >= evidence - _ROUNDING)) / (1 + len(self.by_chance))

    @property
    def p_value(self) -> float:
        return self.p_value_of(self.observed)


def row_evidence(in_batch: Array, chances: Array, margin: float = 0, purity: float = _PURITY) -> Array:
    """Each row's part of a region's log likelihood ratio, if the share `purity` of its rows are new.

    A new row is sure to be in the batch. Any other has its chance, raised by `margin` in log odds.
    """
    odds_against = (1 - chances) / chances * float(np.exp(-margin))
    return np.where(in_batch, np.log1p(purity * odds_against), np.float32(np.log(1 - purity)))


def run_test(regions: Regions, draws: Draws, whole_batch_z: Array, margin: float = 0) -> EvidenceTest:
    """The regions' evidence in every draw, joined with that of a difference spread over the whole batch."""
    of_rows = row_evidence(draws.in_batch, draws.chances)
    of_rows[:, 0] = row_evidence(draws.in_batch[:, 0], draws.chances[:, 0], margin)
    totals = np.full(of_rows.shape[1], -np.inf)
    n_regions = len(regions.log_priors)
    for block in row_blocks(n_regions, _REGIONS_AT_ONCE):
        report("Testing for new labels", block.start / n_regions)
        of_regions = regions.members[block] @ of_rows + regions.log_priors[block, None]
        largest = of_regions.max(axis=0)
        # Far below the largest, exp() would underflow, which is very slow.
        ratios = np.exp(np.maximum(of_regions - largest, -40, out=of_regions), out=of_regions)
        totals = np.logaddexp(totals, largest + np.log(ratios.sum(axis=0, dtype=np.float64)))
    spread = _WHOLE_BATCH_SLOPE * (whole_batch_z - _WHOLE_BATCH_START)
    totals = np.logaddexp(totals, spread)
    return EvidenceTest(float(totals[0]), totals[1:])
