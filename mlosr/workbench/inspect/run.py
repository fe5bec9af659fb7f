"""One detector's decisions about the test rows, and the map on which they are shown."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.methods import detectors
from mlosr.workbench.detect.run import scan_rows, tie_cautions
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.experiment.problem import Problem
from mlosr.workbench.experiment.projection import MAX_POINTS, axis_titles, method_used, project
from mlosr.workbench.slan.run import run_slan

VOTE = "vote"
"""SLAN as published, with thresholds set by τ. Every other choice is set by the false-alarm rate."""

MAX_DRAWN = 1500

_GRID_SIDE = 60


@dataclass(frozen=True, eq=False)
class Decisions:
    problem: Problem
    scores: Array
    flagged: Array
    p_values: Array | None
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

    def first_to_show(self, members: Array) -> int:
        """The most suspicious row, and if possible a mixed one, as those are the hard case."""
        split = self.problem.split
        mixed = members & split.is_unknown & split.Y_test.any(axis=1)
        return int(self.ranked(mixed if mixed.any() else members)[0])


@dataclass(frozen=True, eq=False)
class RowMap:
    positions: Array
    """The test rows that have a place."""
    points: Array
    axis_titles: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Region:
    x: Array
    y: Array
    rejected: Array
    by_nearest_row: bool


def choices() -> dict[str, str]:
    """The detectors that can be inspected, and their titles."""
    titles = {key: method.title for key, method in detectors().items()}
    return {"batch": titles["batch"], VOTE: "SLAN's own vote"} | titles | {"slan": "SLAN, calibrated"}


def decide(experiment: Experiment, key: str) -> Decisions:
    if key == VOTE:
        run = run_slan(experiment)
        return Decisions(run.problem, run.unknown_scores, run.flagged, None)
    scan, rate = scan_rows(experiment, key), experiment.settings["detect.false_alarms"]
    cautions = (*scan.cautions, *tie_cautions(choices()[key], scan, rate))
    return Decisions(experiment.problem, scan.scores, scan.flagged(rate), scan.p_values, cautions)


def is_planar(problem: Problem) -> bool:
    X = problem.data.X
    return isinstance(X, np.ndarray) and X.shape[1] == 2 and bool(np.isfinite(X).all())


@stage
def map_rows(problem: Problem, method: str) -> RowMap:
    everything = np.arange(len(problem.split.test_rows))
    if is_planar(problem):
        return RowMap(everything, problem.split.X_test, problem.data.feature_names)
    is_slow = method_used(problem.X_test, method) == "tsne"
    positions = sample_rows(len(everything), MAX_POINTS[method]) if is_slow else everything
    X = problem.X_test[positions]
    return RowMap(positions, project(X, method), axis_titles(method_used(X, method)))


def rejected_region(experiment: Experiment, key: str) -> Region:
    """The places in the plane where a row would be flagged.

    A batch detector has no answer for a row outside its batch, so there the nearest test row answers.
    """
    problem = experiment.problem
    low, high = problem.data.X.min(axis=0), problem.data.X.max(axis=0)
    x, y = np.linspace(low - 0.1 * (high - low), high + 0.1 * (high - low), _GRID_SIDE).T
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    by_nearest_row = key != VOTE and detectors()[key].sees_batch
    if key == VOTE:
        rejected = run_slan(experiment).model.predict_unknown(problem.features.transform(grid))
    elif by_nearest_row:
        rejected = decide(experiment, key).flagged[nearest(grid, problem.split.X_test, 1)[1][:, 0]]
    else:
        rejected = scan_rows(experiment, key, grid).flagged(experiment.settings["detect.false_alarms"])
    return Region(x, y, rejected.reshape(_GRID_SIDE, _GRID_SIDE), by_nearest_row)
