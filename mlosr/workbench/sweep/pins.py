"""Runs that are kept to be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mlosr.methods import Method
from mlosr.scoring import Scores
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings import Settings
from mlosr.workbench.sweep.run import read_by, score


@dataclass(frozen=True)
class Pin:
    settings: Settings
    scores: Scores


def make_pin(experiment: Experiment, method: Method) -> Pin:
    return Pin(read_by(experiment.settings, method), score(experiment, method))


def differing_settings(pins: Sequence[Pin]) -> dict[str, list[str]]:
    names = [name for name in pins[0].settings if len({pin.settings[name] for pin in pins}) > 1]
    return {name: [_shown(pin.settings[name]) for pin in pins] for name in names}


def as_table(pins: Sequence[Pin]) -> pd.DataFrame:
    """A line for each pin, with each metric's change from the first."""
    scores = pd.DataFrame([pin.scores for pin in pins])
    changes = (scores - scores.iloc[0]).add_suffix(" change")
    runs = pd.DataFrame({"run": range(1, len(pins) + 1), **differing_settings(pins)})
    return pd.concat([runs, scores, changes], axis=1)


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    return "–" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
