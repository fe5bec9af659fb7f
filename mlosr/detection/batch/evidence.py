"""The test for a new label: is there a region that holds batch rows and hardly any training rows?

A region's evidence is the likelihood ratio of "most of its rows have a new label" to "none has". The
batch's is their weighted mean. A real label raises many overlapping regions and chance only a few, so the
mean has more power than the maximum.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, SplitRows, row_blocks, squared_norms
from mlosr._core.progress import report
from mlosr._core.threads import map_in_threads, one_blas_thread
from mlosr.detection.batch.kernels import Smoother
from mlosr.detection.batch.large_data import CELL_ROWS, similar_blocks
from mlosr.detection.batch.null_hypothesis import Draws

_TASK = "Finding similar rows"
_SMALL_SIZES = (6, 10, 14, 19, 26, 36, 50)
_LARGE_SIZES = (100, 200, 400, 800)
_CENTRES_OF_LARGE_REGIONS = 0.05
_ROWS_OF_A_CENTRE = 6
_ROWS_OF_A_HUB = 20
_HUB_PENALTY = 0.5
_BLOCK_ROWS = 128
# There are far fewer terms than neighbourhoods, and a label that occurs with others shows best in a term.
_WEIGHT_OF_A_TERM = 5

_PURITY = 0.9
_REGIONS_AT_ONCE = 20_000
# The whole-batch test outweighs the regions once it is about this many standard deviations above chance.
_WHOLE_BATCH_START = 3.0
_WHOLE_BATCH_SLOPE = 2.0
# The predicted labels are not the true ones, so they leave about this much of a change in shares unexplained.
_UNEXPLAINED_DRIFT = 0.1
# The solver works in single precision, so differences below these are its rounding.
_EVIDENCE_ROUNDING = 1e-4
_STATISTIC_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Regions:
    """The regions, and how likely each is to be a label before the batch is seen."""

    members: Matrix
    """A sparse 0/1 matrix, with a line for each region and a column for each row."""
    log_priors: Array


def find_regions(rows: Matrix, presence: Matrix, random: np.random.Generator) -> Regions:
    """The rows that have each term, and the neighbourhoods of each row.

    `rows` are in `KernelUnits`, and `presence` says which of them have each term. Regions must not depend on
    which rows are in the batch, or the test would not be valid.
    """
    parts = [presence.T]
    for cell in similar_blocks(rows, CELL_ROWS, random):
        # A cell is in random order, so that a tie does not go to the training rows, which come first.
        cell = random.permutation(cell)
        for nearest in _neighbourhoods(rows[cell]):
            starts = np.arange(len(nearest) + 1, dtype=np.int32) * nearest.shape[1]
            cells = np.ones(nearest.size, np.float32), cell.astype(np.int32)[nearest].ravel(), starts
            parts.append(sparse.csr_array(cells, shape=(len(nearest), rows.shape[0])))
    members = sparse.vstack([sparse.csr_array(part, dtype=np.float32) for part in parts], format="csr")
    weights = np.where(np.arange(members.shape[0]) < presence.shape[1], _WEIGHT_OF_A_TERM, 1)
    return Regions(members, np.log(weights / weights.sum()).astype(np.float32))


def _neighbourhoods(rows: Matrix) -> list[Array]:
    """For each size, the nearest rows to each centre.

    A centre is a row averaged with its nearest few, which reduces the noise of its wording. Hubs, the
    rows that are near to everything, are penalised. Both make a region purer in one label.
    """
    n_rows, similarity = rows.shape[0], _similarity(rows)
    nearest = _largest(similarity.__getitem__, n_rows, _ROWS_OF_A_HUB)
    values = np.take_along_axis(similarity, nearest, axis=1)
    hubness = _HUB_PENALTY * values[:, 1:].mean(axis=1)
    averaging = _averaging(nearest[:, :_ROWS_OF_A_CENTRE], values[:, :_ROWS_OF_A_CENTRE])

    def to_centres(block: slice) -> Array:
        return averaging[block] @ similarity - hubness

    small = _largest(to_centres, n_rows, _SMALL_SIZES[-1])
    large = _largest(to_centres, max(1, round(_CENTRES_OF_LARGE_REGIONS * n_rows)), _LARGE_SIZES[-1])
    return [
        ranked[:, :size]
        for ranked, sizes in ((small, _SMALL_SIZES), (large, _LARGE_SIZES))
        for size in sizes
        if size <= n_rows
    ]


def _similarity(rows: Matrix) -> Array:
    """1 − ‖x − x′‖²/2 for every pair. In the kernel's units, that is 0 on average."""
    halves, split = squared_norms(rows) / 2, SplitRows(rows) if sparse.issparse(rows) else None
    similarity = np.empty((rows.shape[0], rows.shape[0]), np.float32)

    def fill(block: slice) -> None:
        if split:
            similarity[block] = split.products(rows[block]).T
        else:
            similarity[block, : block.stop] = rows[block] @ rows[: block.stop].T
            similarity[: block.start, block] = similarity[block, : block.start].T

    with one_blas_thread():
        map_in_threads(fill, row_blocks(rows.shape[0], _BLOCK_ROWS), _TASK)
    similarity += 1 - halves
    similarity -= halves[:, None]
    return similarity


def _averaging(nearest: Array, similarities: Array) -> Matrix:
    """The matrix that averages each row with those that it is nearest to, or that are nearest to it."""
    starts = np.arange(len(nearest) + 1) * nearest.shape[1]
    graph = sparse.csr_array(
        (similarities.clip(0).ravel(), nearest.ravel(), starts), shape=(len(nearest),) * 2
    )
    graph = graph + graph.T
    graph = graph * graph.sum(axis=1).clip(1e-6) ** -0.5
    return sparse.csr_array(graph / graph.sum(axis=1).clip(1e-6)[:, None], dtype=np.float32)


def _largest(lines: Callable[[slice], Array], n_lines: int, count: int) -> Array:
    """The columns of each line's largest values, largest first. `lines` gives a block of them."""

    def of_block(block: slice) -> Array:
        values = lines(block)
        kept = min(count, values.shape[1])
        columns = np.argpartition(values, -kept, axis=1)[:, -kept:]
        order = np.argsort(-np.take_along_axis(values, columns, axis=1), axis=1)
        return np.take_along_axis(columns, order, axis=1)

    return np.vstack(map_in_threads(of_block, row_blocks(n_lines, _BLOCK_ROWS), _TASK))


@dataclass(frozen=True, eq=False)
class EvidenceTest:
    """The log evidence of the batch, and that of each batch drawn by chance."""

    observed: float
    by_chance: Array

    def p_value_of(self, evidence: float) -> float:
        return float(1 + np.sum(self.by_chance >= evidence - _EVIDENCE_ROUNDING)) / (1 + len(self.by_chance))

    @property
    def p_value(self) -> float:
        return self.p_value_of(self.observed)


def row_evidence(in_batch: Array, probabilities: Array, margin: float = 0, purity: float = _PURITY) -> Array:
    """Each row's part of a region's log likelihood ratio, if the share `purity` of its rows are new.

    A new row is sure to be in the batch. Any other has the probability π, raised by `margin` in log odds.
    """
    odds_against = (1 - probabilities) / probabilities * float(np.exp(-margin))
    return np.where(in_batch, np.log1p(purity * odds_against), np.float32(np.log(1 - purity)))


def whole_batch_z(pooled: Smoother, draws: Draws) -> Array:
    """For each draw, how well `in_batch` − π is predicted leave-one-out, as a z-score among the draws."""
    residuals, observed = draws.in_batch - draws.probabilities, draws.probabilities[:, 0]
    statistics = np.einsum("ij,ij->j", residuals, pooled.leave_one_out(residuals))
    statistics[0] -= _UNEXPLAINED_DRIFT * np.sum((observed - observed.mean()) ** 2)
    return (statistics - statistics[1:].mean()) / max(statistics[1:].std(), _STATISTIC_ROUNDING)


def run_test(regions: Regions, draws: Draws, z: Array, margin: float = 0) -> EvidenceTest:
    """The regions' evidence in every draw, plus that of the draw's `whole_batch_z`."""
    of_rows = row_evidence(draws.in_batch, draws.probabilities)
    of_rows[:, 0] = row_evidence(draws.in_batch[:, 0], draws.probabilities[:, 0], margin)
    totals = np.full(of_rows.shape[1], -np.inf)
    n_regions = len(regions.log_priors)
    for block in row_blocks(n_regions, _REGIONS_AT_ONCE):
        report("Testing for new labels", block.start / n_regions)
        of_regions = regions.members[block] @ of_rows + regions.log_priors[block, None]
        largest = of_regions.max(axis=0)
        # Far below the largest, exp() would underflow, which is very slow.
        ratios = np.exp(np.maximum(of_regions - largest, -40, out=of_regions), out=of_regions)
        totals = np.logaddexp(totals, largest + np.log(ratios.sum(axis=0, dtype=np.float64)))
    totals = np.logaddexp(totals, _WHOLE_BATCH_SLOPE * (z - _WHOLE_BATCH_START))
    return EvidenceTest(float(totals[0]), totals[1:])
