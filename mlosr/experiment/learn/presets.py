"""The drawings to start from. Nothing in them is random, as a link names one without listing its rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc

from mlosr._core.arrays import Array
from mlosr.experiment.settings.lessons import PLANE_SIZE

Shape = Callable[[Array], Array]


@dataclass(frozen=True)
class Preset:
    """A drawing for the Playground: a shape for each label, and a test row."""

    shapes: tuple[Shape, Shape, Shape, Shape]
    """Where A, B, C and the unknown label hold."""
    test_row: tuple[int, int]
    n_points: int = 480
    """How many points are spread over the whole plane. Those in a shape become rows."""

    def rows(self) -> Array:
        spread = qmc.Halton(2, scramble=False).random(self.n_points)
        points = np.unique((spread * PLANE_SIZE).astype(np.int64), axis=0)
        labels = np.column_stack([shape(points) for shape in self.shapes]) @ (1 << np.arange(4))
        return np.column_stack([points, labels])[labels > 0]


def _disc(x: int, y: int, radius: float) -> Shape:
    return lambda points: ((points - (x, y)) ** 2).sum(axis=1) <= radius**2


def _stripe(a: int, b: int, low: int, high: int) -> Shape:
    """Where low ≤ ax + by ≤ high."""
    return lambda points: (low <= points @ (a, b)) & (points @ (a, b) <= high)


_OVERLAPPING = (_disc(13, 34, 9.5), _disc(24, 34, 9.5), _disc(18, 24, 9.5))

PRESETS = {
    "apart": Preset((*_OVERLAPPING, _disc(38, 10, 6.5)), test_row=(31, 19)),
    "inside": Preset((*_OVERLAPPING, _disc(18, 20, 4.2)), test_row=(19, 20)),
    "islands": Preset(
        (_disc(11, 36, 7), _disc(36, 36, 7), _disc(11, 11, 7), _disc(33, 14, 6.5)), test_row=(27, 21)
    ),
    "stripes": Preset(
        (_stripe(0, 1, 9, 12), _stripe(1, 0, 9, 12), _stripe(1, 1, 44, 49), _disc(39, 39, 5.5)),
        test_row=(32, 32),
        n_points=640,
    ),
}
