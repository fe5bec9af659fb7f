"""Frames: what a page shows for one setting of its sliders, as plain data, and the scripts that draw them.

Python makes the frames, and the browser only draws them. Nothing here needs Streamlit or a server.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlosr.experiment.problem import Problem
from mlosr.scoring import MetricColumn, Scores

FOLDER = Path(__file__).parent

_LARGE_TRAINING_ROWS, _LARGE_CELLS = 3000, 300_000

Frame = dict[str, Any]
"""JSON values. `answer` is its sentence in Markdown, and any `headline` its number on the sliders' curves."""


@dataclass(frozen=True, eq=False)
class Frames:
    """A page's frames, one for each setting of its sliders."""

    kind: str
    """The page's name, by which a script knows that the frames are for it."""
    key: str
    """A digest of all that a frame depends on, besides the sliders."""
    values: dict[str, float]
    """Where each slider stands, by its setting's name."""
    stops: dict[str, list[float]]
    make: Callable[[Mapping[str, float]], Frame]
    """The frame for a value of every slider."""
    headline: str
    """What the curves on the sliders' tracks show."""
    headline_range: tuple[float, float]
    """The least that the curves' axis spans. All sliders share it, so that a flat curve looks flat."""
    shared: dict[str, Any] = field(default_factory=dict)
    """What all the frames have in common."""
    is_large: bool = False
    """Whether looking ahead is off."""

    def present(self) -> Frame:
        return self.make(self.values)

    def data(self, frame: Frame | None = None) -> dict[str, Any]:
        """What store.js opens with. `frame` is that of the present values, if it is already made."""
        return {
            "kind": self.kind,
            "key": self.key,
            "values": self.values,
            "stops": self.stops,
            "frame": frame or self.present(),
            "headline": self.headline,
            "headlineRange": self.headline_range,
            "shared": self.shared,
            "isLarge": self.is_large,
        }


def is_large(problem: Problem) -> bool:
    """Whether fits on this problem are too costly to be made before they are asked for."""
    split = problem.split
    return (
        len(split.train_rows) > _LARGE_TRAINING_ROWS or split.Y_train.size + split.Y_test.size > _LARGE_CELLS
    )


def number(value: float) -> float | None:
    """The value for JSON, which has no NaN."""
    return None if math.isnan(value) else float(value)


def numbers(scores: Scores) -> dict[str, float | None]:
    return {name: number(value) for name, value in scores.items()}


def table_columns(columns: Mapping[str, MetricColumn]) -> Sequence[dict[str, Any]]:
    """The metrics of a table, as table.js takes them."""
    return [
        {"name": name, "title": column.title, "higherIsBetter": column.higher_is_better}
        for name, column in columns.items()
    ]
