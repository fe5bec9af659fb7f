"""What one detector decided about the test rows, and the map on which they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, Matrix, sample_rows
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.experiment import Experiment
from mlosr.experiment.detect import scan_rows, space_of, tie_cautions
from mlosr.experiment.lsmm.run import fitted_metric
from mlosr.experiment.problem import Problem
from mlosr.experiment.projection import MAX_POINTS, axis_titles, method_used, project
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.methods import Method, detectors
from mlosr.slan import vote

BATCH = "batch"
VOTE = "vote"
"""SLAN as published, with thresholds set by τ. Every other choice is set by the false-alarm rate."""

MAX_DRAWN = 1500

_GRID_SIDE = 60
_TAU_STOPS = np.arange(101) / 100


@dataclass(frozen=True, eq=False)
class Selection:
    """The test rows that are listed, and the position of the one that is explained."""

    listed: Array
    position: int
    cell: str
    is_lasso: bool


@dataclass(frozen=True, eq=False)
class Detections:
    """One detector's scores and flags for the test rows."""

    problem: Problem
    scores: Array
    flagged: Array
    p_values: Array | None
    slider: str
    """The setting that moves the threshold, which now stands at `level`."""
    level: float
    flagged_from: Array
    """The lowest level at which each row is flagged, or infinity."""
    cautions: tuple[str, ...] = ()

    def cells(self) -> dict[str, Array]:
        """Which test rows fall in each cell of the confusion table."""
        unknown, flagged = self.problem.split.is_unknown, self.flagged
        return {
            "caught": unknown & flagged,
            "missed": unknown & ~flagged,
            "false_alarm": ~unknown & flagged,
            "passed": ~unknown & ~flagged,
        }

    def cell_of(self, position: int) -> str:
        return next(name for name, members in self.cells().items() if members[position])

    def ranked(self, members: Array) -> Array:
        """Positions among the test rows, the most suspicious first."""
        positions = np.flatnonzero(members)
        return positions[np.argsort(-self.scores[positions], kind="stable")]

    def select(self, cell: str, lassoed: Sequence[int], place: int | None) -> Selection:
        """Lists the lassoed rows, or else the cell's, or else all. `place` is a value of `view.row`."""
        rows, cells = self.problem.split.test_rows, self.cells()
        listed = np.isin(rows, lassoed)
        is_lasso = bool(listed.any())
        if is_lasso or cell not in cells or not cells[cell].any():
            cell = "all"
        if not is_lasso:
            listed = cells.get(cell, np.ones(len(rows), bool))
        found = np.flatnonzero(rows + 1 == place)
        return Selection(listed, int(found[0]) if len(found) else self._first_to_show(listed), cell, is_lasso)

    def _first_to_show(self, members: Array) -> int:
        """The row to explain by default: the most suspicious, preferring one that also has known labels."""
        split = self.problem.split
        mixed = members & split.is_unknown & split.Y_test.any(axis=1)
        return int(self.ranked(mixed if mixed.any() else members)[0])


@dataclass(frozen=True, eq=False)
class RowMap:
    """The test rows' coordinates in the plane."""

    positions: Array
    """The test rows that have a place."""
    points: Array
    axis_titles: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Region:
    """A grid over the plane, with the slider level from which each place is flagged."""

    x: Array
    y: Array
    flagged_from: Array
    by_nearest_row: bool


def choices() -> dict[str, str]:
    """The detectors that can be inspected, and their titles."""
    titles = {key: method.title for key, method in detectors().items()}
    return {BATCH: titles[BATCH], VOTE: "SLAN's own vote"} | titles | {"slan": "SLAN, calibrated"}


def slider_of(key: str) -> str:
    return "slan.tau" if key == VOTE else "detect.false_alarms"


def decide(experiment: Experiment, key: str) -> Detections:
    problem, slider = experiment.problem, slider_of(key)
    level = experiment.settings[slider]
    if key == VOTE:
        run = run_slan(experiment)
        lowest = _lowest_tau(run, run.residuals)
        return Detections(problem, run.unknown_scores, run.flagged, None, slider, level, lowest)
    scan = scan_rows(experiment, key)
    cautions = (*scan.cautions, *tie_cautions(choices()[key], scan, level))
    flagged = scan.flagged(level)
    return Detections(problem, scan.scores, flagged, scan.p_values, slider, level, scan.p_values, cautions)


def _lowest_tau(run: SlanRun, residuals: Array) -> Array:
    """The lowest slider value of τ at which SLAN flags each row. A τ from a link counts as such a value."""
    stops = np.union1d(_TAU_STOPS, run.model.tau)
    return _first_flagging_stop(residuals, run.model.training_residuals_, run.problem.split.Y_train, stops)


@stage
def _first_flagging_stop(residuals: Array, training_residuals: Array, Y: Array, stops: Array) -> Array:
    lowest = np.full(len(residuals), np.inf)
    for tau in stops[::-1]:
        lowest[vote.deciding_ratio(residuals, vote.thresholds(training_residuals, Y, tau)) > 1] = tau
    return lowest


def is_planar(problem: Problem) -> bool:
    X = problem.data.X
    return isinstance(X, np.ndarray) and X.shape[1] == 2 and bool(np.isfinite(X).all())


def space_for(experiment: Experiment, key: str) -> Method | None:
    """The metric learner that this detector looks through, if any. SLAN's own vote has none."""
    return None if key == VOTE else space_of(experiment)


def rows_in_space(problem: Problem, space: Method | None) -> tuple[Matrix, Matrix]:
    """The training and test rows, under the learner's global metric if there is one."""
    if space is None:
        return problem.X_train, problem.X_test
    metric = fitted_metric(problem, space)
    return metric.transform(problem.X_train), metric.transform(problem.X_test)


@stage
def map_rows(problem: Problem, method: str, space: Method | None = None) -> RowMap:
    everything = np.arange(len(problem.split.test_rows))
    if is_planar(problem) and space is None:
        return RowMap(everything, problem.split.X_test, problem.data.feature_names)
    _, test = rows_in_space(problem, space)
    is_slow = method_used(test, method) == "tsne"
    positions = sample_rows(len(everything), MAX_POINTS[method]) if is_slow else everything
    X = test[positions]
    return RowMap(positions, project(X, method), axis_titles(method_used(X, method)))


def rejected_region(experiment: Experiment, key: str) -> Region:
    """The level of the slider from which a row would be flagged, at each place in the plane.

    A batch detector has no answer for a row outside its batch, so there the nearest test row answers.
    """
    problem = experiment.problem
    low, high = problem.data.X.min(axis=0), problem.data.X.max(axis=0)
    x, y = np.linspace(low - 0.1 * (high - low), high + 0.1 * (high - low), _GRID_SIDE).T
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    by_nearest_row = key != VOTE and detectors()[key].sees_batch
    if key == VOTE:
        run = run_slan(experiment)
        flagged_from = _lowest_tau(run, run.model.residuals(problem.features.transform(grid)))
    elif by_nearest_row:
        flagged_from = scan_rows(experiment, key).p_values[nearest(grid, problem.split.X_test, 1)[1][:, 0]]
    else:
        flagged_from = scan_rows(experiment, key, grid).p_values
    return Region(x, y, flagged_from.reshape(_GRID_SIDE, _GRID_SIDE), by_nearest_row)
