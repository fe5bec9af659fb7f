"""L-BFGS without bounds, with a strong Wolfe line search.

It stands in for SciPy's L-BFGS-B, whose handling of bounds takes time that threads cannot share.
`python -m benchmarks libraries` compares the two.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy

from mlosr._core.arrays import Array

Function = Callable[[Array], tuple[float, Array]]

HISTORY = 10
_SUFFICIENT_DECREASE = 1e-3
_CURVATURE = 0.9
_MAX_TRIALS = 30


class Point(NamedTuple):
    """An argument x, with the function's value and gradient there."""

    x: Array
    value: float
    gradient: Array


class _Correction(NamedTuple):
    s: Array
    y: Array
    sy: float


class _Trial(NamedTuple):
    step: float
    value: float
    slope: float


def descend(function: Function, x: Array, tick: Callable[[], None] = lambda: None) -> Iterator[Point]:
    """Yields the start, then ever lower points, and ends when it finds none lower.

    `tick` is called between passes over the unknowns, which take long when there are millions.
    """
    point = Point(x, *function(x))
    history: deque[_Correction] = deque(maxlen=HISTORY)
    yield point
    while point.gradient.any():
        lower = _line_search(function, point, _direction(point, history, tick))
        if lower is None:
            if not history:
                return
            history.clear()
            continue
        s, y = lower.x - point.x, lower.gradient - point.gradient
        if (sy := _dot(s, y)) > 0:
            history.append(_Correction(s, y, sy))
        point = lower
        yield point


def _direction(point: Point, history: deque[_Correction], tick: Callable[[], None]) -> Array:
    """The two-loop recursion."""
    direction = -point.gradient
    if not history:
        # A first step of length 1, unless that would swamp a small point or be lost in a large one.
        size = float(np.linalg.norm(point.x)) or 1.0
        return direction * (min(max(1.0, 1e-6 * size), size) / np.linalg.norm(direction))
    weights = []
    for s, y, sy in reversed(history):
        tick()
        weights.append(_dot(s, direction) / sy)
        direction = _add_multiple(direction, -weights[-1], y)
    direction *= history[-1].sy / np.vdot(history[-1].y, history[-1].y)
    for s, y, sy in history:
        tick()
        direction = _add_multiple(direction, weights.pop() - _dot(y, direction) / sy, s)
    return direction


def _line_search(function: Function, origin: Point, direction: Array) -> Point | None:
    """A point that meets the strong Wolfe conditions, else the lowest that was seen to fall enough."""
    slope = _dot(origin.gradient, direction)
    if not -math.inf < slope < 0:
        return None
    low, high = _Trial(0.0, origin.value, slope), None
    best, step = None, 1.0
    for _ in range(_MAX_TRIALS):
        x = origin.x + step * direction
        point = Point(x, *function(x))
        trial = _Trial(step, point.value, _dot(point.gradient, direction))
        if trial.value < low.value and trial.value <= origin.value + _SUFFICIENT_DECREASE * step * slope:
            if abs(trial.slope) <= -_CURVATURE * slope:
                return point
            if trial.slope * (step - low.step) > 0:
                high = low
            low, best = trial, point
        else:
            high = trial
        step = 4 * step if high is None else _interpolate(low, high)
        if step == low.step:
            break
    return best


def _interpolate(low: _Trial, high: _Trial) -> float:
    """The minimum of the cubic through two trials, kept away from both."""
    width = high.step - low.step
    a, b = low.slope * width, high.slope * width
    d1 = a + b - 3 * (high.value - low.value)
    d2 = math.sqrt(max(d1 * d1 - a * b, 0))
    denominator = b - a + 2 * d2
    share = 1 - (b + d2 - d1) / denominator if denominator else 0.5
    return low.step + width * (min(max(share, 0.05), 0.9) if math.isfinite(share) else 0.05)


def _add_multiple(total: Array, weight: float, term: Array) -> Array:
    """total + weight × term, in one pass that overwrites `total`."""
    return daxpy(term.ravel(), total.ravel(), a=weight).reshape(total.shape)


def _dot(a: Array, b: Array) -> float:
    return float(np.vdot(a, b))
