"""A sweep in progress. Each run of the page does a little more of it, draws it, and asks for another run."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr.experiment.estimates import has_estimate
from mlosr.experiment.sweep.run import Point, Sweep
from mlosr.scoring import Scores
from mlosr.workbench.shell import state

CHART_KEY = "sweep"

Task = Callable[[], None]

_SECONDS_BETWEEN_PICTURES = 0.7
_SWEEPS_KEPT = 30


@dataclass
class SweepProgress:
    """The scores and estimates that a sweep has computed so far."""

    results: dict[tuple[Point, int], Scores] = field(default_factory=dict)
    estimates: dict[str, dict[Point, float]] = field(default_factory=lambda: defaultdict(dict))
    refusals: dict[str, str] = field(default_factory=dict)
    """By the metric, why an estimate of it could not be made."""
    stopped: bool = False

    def waiting(self, sweep: Sweep, metric: str) -> list[Task]:
        """The sweep's own steps, then those that score its best point afresh, and then the estimates."""
        if fits := self.fits(sweep, sweep.steps()):
            return fits
        best = sweep.best(self.results, metric)
        fresh = [(best, seed) for seed in sweep.seeds(fresh=True)] if best else []
        points = [point for point in sweep.points() if point not in self.estimates[metric]]
        estimates = [
            partial(self._estimate, sweep, point, metric) for point in points if has_estimate(metric)
        ]
        return [*self.fits(sweep, fresh), *estimates]

    def fits(self, sweep: Sweep, steps: Iterable[tuple[Point, int]]) -> list[Task]:
        """The remaining steps of the sweep itself."""
        return [partial(self._fit, sweep, *step) for step in steps if step not in self.results]

    def _fit(self, sweep: Sweep, point: Point, seed: int) -> None:
        self.results[point, seed] = sweep.run(point, seed)

    def _estimate(self, sweep: Sweep, point: Point, metric: str) -> None:
        try:
            self.estimates[metric][point] = sweep.estimate(point, metric)
        except InputError as error:
            self.estimates[metric][point], self.refusals[metric] = math.nan, error.message


def work(tasks: Iterable[Task]) -> None:
    """Does tasks until it is time for the next picture."""
    until = time.monotonic() + _SECONDS_BETWEEN_PICTURES
    for task in tasks:
        task()
        if time.monotonic() > until:
            return


def show_bar(done: int, total: int, noun: str, *, stopped: bool) -> None:
    st.progress(done / total, f"{done} of {total} {noun}.{' Stopped.' if stopped else ''}")


def progress_of(sweep: Sweep) -> SweepProgress:
    kept: dict[str, SweepProgress] = st.session_state.setdefault("_sweeps", {})
    key = digest((sweep.base.source, sweep.base.settings, list(sweep.values)))
    kept[key] = kept.pop(key, SweepProgress())
    if len(kept) > _SWEEPS_KEPT:
        del kept[next(iter(kept))]
    return kept[key]


def stop_button(progress: SweepProgress, *, finished: bool) -> None:
    label = "Go on" if progress.stopped else "Stop"
    arguments = (progress, "stopped", not progress.stopped)
    st.button(label, key="stop", on_click=setattr, args=arguments, disabled=finished, width="stretch")


def apply_clicked(sweep: Sweep) -> None:
    for point in st.session_state[CHART_KEY]["selection"]["points"][:1]:
        places = zip(sweep.values.values(), (point["x"], point["y"]), strict=False)
        state.assign(sweep.settings_at(tuple(values[round(place)] for values, place in places)))
