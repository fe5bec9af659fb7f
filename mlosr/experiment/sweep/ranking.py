"""A method's parameters, ranked by how far each moves a score while the others are held still."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from mlosr.experiment import Experiment
from mlosr.experiment.settings.parameters import SWEEPABLE
from mlosr.experiment.sweep.run import Results, Sweep, parameters_of
from mlosr.methods import Method


def short_sweeps(experiment: Experiment, method: Method) -> list[Sweep]:
    """For each parameter in use, a sweep on the visitor's split over their value and every second one."""
    sweeps = []
    for name in [name for name in SWEEPABLE if name in parameters_of(method)]:
        sweep = Sweep.of(experiment.varied({"sweep.x": name, "sweep.y": "none"}))
        if sweep.needed.items() <= experiment.settings.items():
            values = sweep.values[name]
            fewer = sorted({*values[::2], values[-1], *sweep.current})
            sweeps.append(replace(sweep, values={name: fewer}, n_splits=1))
    return sweeps


def spans(swept: Iterable[tuple[Sweep, Results]], metric: str) -> pd.DataFrame:
    """The metric's `lowest` and `highest` value and their `span`, by parameter, the widest first."""
    ends = {}
    for sweep, results in swept:
        (name,), figures = sweep.values, sweep.summary(results, metric)["mean"]
        if len(figures) > 1:
            ends[name] = (figures.min(), figures.max(), figures.max() - figures.min())
    table = pd.DataFrame.from_dict(ends, orient="index", columns=["lowest", "highest", "span"])
    return table.sort_values("span", ascending=False, kind="stable")
