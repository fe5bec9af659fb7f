"""The computations that only the lessons need."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.search import nearest
from mlosr.slan import estimator as slan
from mlosr.workbench.experiment.problem import Problem
from mlosr.workbench.inspect.run import Decisions
from mlosr.workbench.lsmm.run import LsmmRun
from mlosr.workbench.slan.run import SlanRun


@dataclass(frozen=True, eq=False)
class UnknownGroup:
    """The unknown rows that have a given number of known labels."""

    n_known: int
    size: int
    caught: float
    example: int
    """One of the rows, as a position in the data set."""


def by_known_count(decisions: Decisions) -> list[UnknownGroup]:
    """The rows with exactly one unknown label, grouped by how many known labels they have."""
    split = decisions.problem.split
    counts, alone = split.Y_test.sum(axis=1), split.Y_unknown.sum(axis=1) == 1
    groups = {int(count): np.flatnonzero(alone & (counts == count)) for count in np.unique(counts[alone])}
    return [
        UnknownGroup(count, len(rows), float(decisions.flagged[rows].mean()), int(split.test_rows[rows[0]]))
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


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """One training row that has a label, its partners, and that label's metric around it, in the plane."""

    label: str
    points: Array
    has_label: Array
    anchor: int
    targets: Array
    imposters: Array
    ellipse: Array
    """The points at the margin, α‖(x − xᵢ)L‖² = γ, whose other features equal the anchor's."""
    elongation: float
    degrees: float
    """The direction of the ellipse's long axis, from 0 to 180."""


def neighbourhoods(run: LsmmRun) -> list[Neighbourhood]:
    """A neighbourhood for each known label, in the plane of the first two features."""
    X, lsmm, found = run.problem.X_train, run.metric, []
    turn = np.linspace(0, 2 * np.pi, 121)
    for label, name in enumerate(run.problem.split.known_labels):
        has_label = run.problem.split.Y_train[:, label] == 1
        same, other = np.flatnonzero(has_label), np.flatnonzero(~has_label)
        anchor = same[np.linalg.norm(X[same, :2], axis=1).argmin()]
        same = same[same != anchor]
        targets = same[nearest(X[[anchor]], X[same], lsmm.n_targets)[1][0]]
        imposters = other[nearest(X[[anchor]], X[other], lsmm.n_imposters)[1][0]]

        in_plane = (lsmm.components_ + lsmm.local_components_[label, 1])[:, :2]
        _, stretches, directions = np.linalg.svd(in_plane, full_matrices=False)
        radii = np.sqrt(lsmm.gamma / lsmm.alpha) / np.maximum(stretches, 1e-3)
        ellipse = X[anchor, :2] + (np.column_stack([np.cos(turn), np.sin(turn)]) * radii) @ directions
        degrees = np.degrees(np.arctan2(directions[1, 1], directions[1, 0])) % 180
        found.append(
            Neighbourhood(
                name, X[:, :2], has_label, anchor, targets, imposters, ellipse, radii[1] / radii[0], degrees
            )
        )
    return found
