"""What makes a test row look known: its nearest training rows, and the parts that lower its score."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.search import nearest
from mlosr.detection.occlusion import Reasons, find_reasons
from mlosr.experiment import Experiment
from mlosr.experiment.inspect import reasons
from mlosr.experiment.inspect.run import rows_in_space
from mlosr.experiment.problem import Problem
from mlosr.methods import Method

_N_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Resemblance:
    """A test row's nearest training rows."""

    training_rows: Array
    """Their positions in the data set, the nearest first."""
    distances: Array
    share_farther: float
    """The share of the known test rows that lie farther from their own nearest."""
    shared_labels: dict[str, int]
    """For each known label of the row, how many of the nearest have it."""


def resemblance(problem: Problem, space: Method | None, position: int) -> Resemblance:
    split, (distances, neighbours) = problem.split, _nearest_training_rows(problem, space)
    counts = split.Y_train[neighbours[position]].sum(axis=0)
    return Resemblance(
        split.train_rows[neighbours[position]],
        distances[position],
        share_of_known_above(problem, distances.mean(axis=1), position),
        {split.known_labels[k]: int(counts[k]) for k in np.flatnonzero(split.Y_test[position])},
    )


def share_of_known_above(problem: Problem, values: Array, position: int) -> float:
    """The share of the known test rows whose value exceeds this row's, or NaN if there are none."""
    known = values[~problem.split.is_unknown]
    return float(np.mean(known > values[position])) if len(known) else np.nan


def lowering_parts(experiment: Experiment, key: str, position: int) -> Reasons:
    """The parts without which the detector would score the row higher. `falls` holds by how much."""
    if reasons.is_repeat(experiment, key, position):
        return Reasons()
    score = reasons.scorer(experiment, key, position)
    return find_reasons(reasons.row_in_parts(experiment.problem, position), lambda X: -score(X))


@stage
def _nearest_training_rows(problem: Problem, space: Method | None) -> tuple[Array, Array]:
    training, test = rows_in_space(problem, space)
    squared, neighbours = nearest(test, training, _N_NEAREST)
    return np.sqrt(squared), neighbours
