"""SLAN and LSMM on a drawing. Rows with the unknown label are never fitted."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array
from mlosr._core.threads import one_blas_thread
from mlosr.experiment.learn.painted_rows import KNOWN_LABELS, UNKNOWN_BIT
from mlosr.experiment.settings.lessons import PLANE_SIZE
from mlosr.lsmm.estimator import LSMM
from mlosr.slan import vote
from mlosr.slan.estimator import SLAN

PLACES = np.indices((PLANE_SIZE, PLANE_SIZE)).reshape(2, -1).T
"""Every (x, y) at which a row can lie. That place's position here is x · PLANE_SIZE + y."""

_HALF = (PLANE_SIZE - 1) / 2


@dataclass(frozen=True, eq=False)
class Training:
    """The rows without the unknown label."""

    points: Array
    Y: Array
    labels: Array
    """The known labels that some of these rows have, as positions in KNOWN_LABELS. They are Y's columns."""

    @classmethod
    def of(cls, rows: Array) -> "Training":
        known = rows[rows[:, 2] < UNKNOWN_BIT]
        Y = known[:, 2:] >> np.arange(len(KNOWN_LABELS)) & 1
        labels = np.flatnonzero(Y.any(axis=0))
        return cls(known[:, :2], Y[:, labels], labels)

    @property
    def can_vote(self) -> bool:
        return len(self.points) >= 2 and len(self.labels) >= 2


@dataclass(frozen=True, eq=False)
class GridOutputs:
    """SLAN's outputs for a test row at each of the PLACES, precomputed so that a drag needs no server."""

    model: SLAN
    weights: sparse.csr_array
    residuals: Array

    def flags(self, points: Array) -> Array:
        positions = points[:, 0] * PLANE_SIZE + points[:, 1]
        return vote.deciding_ratio(self.residuals[positions], self.model.thresholds_) > 1


def on_sphere(points: Array) -> Array:
    """SLAN's features: (x, y, 1) scaled to length 1, with x and y running from −1 to 1.

    In the plane itself the lasso would rebuild every row from two of the outermost, whose weights are the
    smallest. On a sphere all rows are equally long, and the cheapest are those around it.
    """
    lifted = np.column_stack([points / _HALF - 1, np.ones(len(points))])
    return lifted / np.linalg.norm(lifted, axis=1, keepdims=True)


@one_blas_thread()
def grid_outputs(training: Training, *, tau: float, mu0: float) -> GridOutputs:
    model = SLAN(tau=tau, mu0=mu0).fit(on_sphere(training.points), training.Y)
    everywhere = on_sphere(PLACES)
    return GridOutputs(model, model.reconstruction_weights(everywhere), model.residuals(everywhere))


@dataclass(frozen=True, eq=False)
class Ellipse:
    """The margin α‖(x − xᵢ)(L₀ + Lₚᶜ)‖² = γ around a row i that has label p."""

    label: int
    centre: Array
    radii: Array
    """The longer comes first."""
    degrees: float
    """The direction of the long axis, from 0 to 180."""


def ellipses(training: Training, *, lambda1: float) -> list[Ellipse]:
    """LSMM-SE's metric around the middle row of each label that some rows have and others lack."""
    contested = np.flatnonzero(~training.Y.all(axis=0))
    if not len(contested) or not np.ptp(training.points, axis=0).any():
        return []
    lsmm = LSMM(lambda1=lambda1).fit(training.points / _HALF - 1, training.Y)
    found = []
    for p in contested:
        members = training.points[training.Y[:, p] == 1]
        centre = members[np.linalg.norm(members - members.mean(axis=0), axis=1).argmin()]
        L = lsmm.components_ + lsmm.local_components_[p, 1]
        squared_stretches, axes = np.linalg.eigh(L.T @ L)
        # A direction that the metric ignores has no end: its axis is drawn far beyond the plane.
        radii = _HALF * np.sqrt(lsmm.gamma / lsmm.alpha / np.maximum(squared_stretches, 1e-3))
        degrees = np.degrees(np.arctan2(axes[1, 0], axes[0, 0])) % 180
        found.append(Ellipse(int(training.labels[p]), centre, radii, float(degrees)))
    return found
