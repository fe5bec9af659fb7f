"""The computations that only the lessons need."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.cache import stage
from mlosr.experiment.inspect.run import Detections
from mlosr.experiment.problem import Problem
from mlosr.experiment.slan import SlanRun
from mlosr.slan import estimator as slan


@dataclass(frozen=True, eq=False)
class UnknownGroup:
    """The unknown rows that have a given number of known labels."""

    n_known: int
    size: int
    caught: float
    example: int
    """One of the rows, as a position in the data set."""


def by_known_count(detections: Detections) -> list[UnknownGroup]:
    """The rows with exactly one unknown label, grouped by how many known labels they have."""
    split = detections.problem.split
    counts, alone = split.Y_test.sum(axis=1), split.Y_unknown.sum(axis=1) == 1
    groups = {int(count): np.flatnonzero(alone & (counts == count)) for count in np.unique(counts[alone])}
    return [
        UnknownGroup(count, len(rows), float(detections.flagged[rows].mean()), int(split.test_rows[rows[0]]))
        for count, rows in groups.items()
    ]


def example_row(problem: Problem, kind: str) -> int:
    """The first test row that has two labels: both known, or for "mixed" one known and one unknown."""
    n_unknown = int(kind == "mixed")
    split = problem.split
    return int(
        np.argmax((split.Y_unknown.sum(axis=1) == n_unknown) & (split.Y_test.sum(axis=1) == 2 - n_unknown))
    )


def sub_labels(run: SlanRun, position: int, k: int) -> Array:
    """A test row's fₖ = sFₖ, over the labels other than k."""
    return slan.sub_labels(run.model, run.problem.X_test[[position]], k)[0]


@stage
def grown_batch(problem: Problem, label: int) -> Array:
    """Test rows with no unknown label, in which a known label has twice its share of the training rows.

    They are all that have the label, and as many others as that leaves room for.
    """
    split = problem.split
    known, has_label = ~split.is_unknown, split.Y_test[:, label] == 1
    having, lacking = np.flatnonzero(known & has_label), np.flatnonzero(known & ~has_label)
    share = 2 * split.Y_train[:, label].mean()
    return np.union1d(having, lacking[sample_rows(len(lacking), round(len(having) * (1 - share) / share))])
