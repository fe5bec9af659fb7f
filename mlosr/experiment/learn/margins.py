"""LSMM on rows in the plane, where a margin is an ellipse and the pairs on either side of it can be seen."""

from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.lsmm.estimator import LSMM
from mlosr.lsmm.pairs import find_pairs

_JITTER = 0.04
_LEAST_STRETCH = 1e-3


@dataclass(frozen=True, eq=False)
class Margins:
    """One label's local metrics, and the side of the margin on which each row's partners lie."""

    X: Array
    has_label: Array
    groups: Array
    maps: Array
    """For each group, L₀ + Lₚᶜ, scaled so that the margin is at distance 1. A row is a component."""
    partners: Array
    """For each row, its one target and its one imposter."""
    loss: float

    @property
    def is_inside(self) -> Array:
        """For each of `partners`, whether α‖(xᵢ − xⱼ)(L₀ + Lₚᶜ)‖² < γ."""
        mapped = np.einsum("ird,ijd->ijr", self.maps[self.groups], self.X[self.partners] - self.X[:, None])
        return np.sum(mapped**2, axis=2) < 1

    @property
    def targets_inside(self) -> int:
        return int(self.is_inside[:, 0].sum())

    @property
    def imposters_outside(self) -> int:
        return int((~self.is_inside[:, 1]).sum())

    def ellipse(self, row: int) -> tuple[list[float], float]:
        """The radii of a row's margin, the long one first, and the long one's direction in degrees."""
        _, stretches, directions = np.linalg.svd(self.maps[self.groups[row]])
        radii = 1 / np.maximum(stretches[::-1], _LEAST_STRETCH)
        return radii.tolist(), float(np.degrees(np.arctan2(directions[1, 1], directions[1, 0])))

    def typical_rows(self) -> list[int]:
        """A row with the label on the left and one without it on the right: one of each group, either way."""
        low, high = self.X.min(axis=0), self.X.max(axis=0)
        found = []
        for across, has_label in ((0.22, True), (0.78, False)):
            rows = np.flatnonzero(self.has_label == has_label)
            differences = np.linalg.norm(self.X[rows] - low - (high - low) * (across, 0.5), axis=1)
            found.append(int(rows[differences.argmin()]))
        return found


@stage
def learn_margins(pattern: str, partition: str, lambda1: float, n_iterations: int) -> Margins:
    X, Y = _weave() if pattern == "weave" else _fields()
    X = X + np.random.default_rng(0).normal(0, _JITTER, X.shape)
    label = int(pattern == "columns")
    lsmm = LSMM(
        partition=partition, lambda1=lambda1, n_targets=1, n_imposters=1, n_clusters=2, max_iter=n_iterations
    ).fit(X, Y)
    return Margins(
        X=X,
        has_label=Y[:, label] == 1,
        groups=lsmm.groups_[:, label],
        maps=np.sqrt(lsmm.alpha / lsmm.gamma) * (lsmm.components_ + lsmm.local_components_[label]),
        partners=find_pairs(X, Y, 1, 1).partners[label],
        loss=float(lsmm.loss_curve_[-1]),
    )


def _weave() -> tuple[Array, Array]:
    """Toy data in which rows with the label lie on horizontal lines, and the others on vertical ones."""
    level = [(x - 0.5, y) for x in range(10) for y in range(0, 7, 2)]
    upright = [(x, y - 0.5) for x in range(0, 9, 2) for y in range(8)]
    return np.array(level + upright), np.repeat([[1], [0]], [len(level), len(upright)], axis=0)


def _fields() -> tuple[Array, Array]:
    """Two grids, with one label on horizontal lines (left) and vertical ones (right), and one on columns."""
    X = np.array([(x, y) for x in (*range(5), *range(6, 11)) for y in range(8)])
    x, y = X[:, 0], X[:, 1]
    return X, np.column_stack([np.where(x < 5, y, x) % 2, x % 2])
