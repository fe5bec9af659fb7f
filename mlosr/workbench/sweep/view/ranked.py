"""The bars that rank a method's parameters."""

import streamlit as st

from mlosr.experiment import Experiment
from mlosr.experiment.sweep.ranking import short_sweeps, spans
from mlosr.experiment.sweep.run import columns_of
from mlosr.methods import Method
from mlosr.workbench.shell import display
from mlosr.workbench.sweep.plots import ranking_figure
from mlosr.workbench.sweep.view import sentences
from mlosr.workbench.sweep.view.progress import Task, progress_of, show_bar


class ParameterRanking:
    """Short sweeps of every parameter. They share their results with the curves."""

    def __init__(self, experiment: Experiment, method: Method) -> None:
        self._method = method
        self._parts = [(sweep, progress_of(sweep)) for sweep in short_sweeps(experiment, method)]

    def waiting(self) -> list[Task]:
        return [task for sweep, progress in self._parts for task in progress.fits(sweep, sweep.steps())]

    def show(self, metric: str, *, stopped: bool) -> None:
        title, n_waiting = columns_of(self._method)[metric].title, len(self.waiting())
        table = spans(((sweep, progress.results) for sweep, progress in self._parts), metric)
        display.answer(sentences.ranking(table, title, is_complete=not n_waiting))
        with st.container():
            if n_waiting:
                n_steps = sum(len(list(sweep.steps())) for sweep, _ in self._parts)
                show_bar(n_steps - n_waiting, n_steps, "fits", stopped=stopped)
        how_to_read = (
            f"{sentences.subject(self._parts[0][0])} of your split. Each parameter in turn takes a few "
            "values across its range while the others stay at yours, and its bar is the highest score less "
            "the lowest. So a long bar may only mean that one end is bad, and joint effects do not show."
        )
        display.chart(ranking_figure(table, title), how_to_read, "ranking")
