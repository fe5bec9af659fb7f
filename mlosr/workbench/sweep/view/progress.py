"""A sweep in progress. Each run of the page does a little more of it, draws it, and asks for another run."""

import time
from dataclasses import dataclass, field

import streamlit as st

from mlosr._core.digest import digest
from mlosr.scoring import Scores
from mlosr.workbench.shell import state
from mlosr.workbench.sweep.run import Point, Sweep

CHART_KEY = "sweep"

_SECONDS_BETWEEN_PICTURES = 0.7
_SWEEPS_KEPT = 10


@dataclass
class Progress:
    results: dict[tuple[Point, int], Scores] = field(default_factory=dict)
    stopped: bool = False

    def waiting(self, sweep: Sweep, metric: str) -> list[tuple[Point, int]]:
        """The sweep's own steps, and after them those that score its best point afresh."""
        steps = [step for step in sweep.steps() if step not in self.results]
        if not steps and (best := sweep.best(self.results, metric)):
            steps = [(best, seed) for seed in sweep.seeds(fresh=True)]
        return [step for step in steps if step not in self.results]

    def work(self, sweep: Sweep, metric: str) -> None:
        until = time.monotonic() + _SECONDS_BETWEEN_PICTURES
        for step in [] if self.stopped else self.waiting(sweep, metric):
            self.results[step] = sweep.run(*step)
            if time.monotonic() > until:
                return


def progress_of(sweep: Sweep) -> Progress:
    kept: dict[str, Progress] = st.session_state.setdefault("_sweeps", {})
    key = digest((sweep.base.source, sweep.base.settings, list(sweep.values)))
    kept[key] = kept.pop(key, Progress())
    if len(kept) > _SWEEPS_KEPT:
        del kept[next(iter(kept))]
    return kept[key]


def stop_button(progress: Progress, *, finished: bool) -> None:
    label = "Go on" if progress.stopped else "Stop"
    arguments = (progress, "stopped", not progress.stopped)
    st.button(label, key="stop", on_click=setattr, args=arguments, disabled=finished, width="stretch")


def apply_clicked(sweep: Sweep) -> None:
    for point in st.session_state[CHART_KEY]["selection"]["points"][:1]:
        places = zip(sweep.values.values(), (point["x"], point["y"]), strict=False)
        state.assign(sweep.settings_at(tuple(values[round(place)] for values, place in places)))
