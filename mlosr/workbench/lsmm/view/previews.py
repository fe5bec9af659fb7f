"""Previews of a long LSMM fit: the page is drawn after a few iterations, and then rerun with more."""

import streamlit as st

from mlosr._core.digest import digest
from mlosr.experiment import Experiment
from mlosr.experiment.lsmm.run import preview_iterations
from mlosr.workbench.shell import display

_DRAWN = "_lsmm_preview"


def next_step(experiment: Experiment) -> Experiment:
    """The experiment to draw in this run: this one, or this one with fewer iterations."""
    fit, drawn = st.session_state.get(_DRAWN, (None, 0))
    is_improving = fit == _identity(experiment)
    lengths = preview_iterations(experiment.problem, experiment.metric_learner)
    steps = [step for step in lengths if not is_improving or step > drawn]
    display.keep_readable(is_improving)
    return experiment.varied({"lsmm.max_iter": steps[0]}) if steps else experiment


def notes(experiment: Experiment, step: Experiment) -> list[str]:
    if step is experiment:
        return []
    done, wanted = step.settings["lsmm.max_iter"], experiment.settings["lsmm.max_iter"]
    return [f"A first picture, after {done} of {wanted} iterations. It is being improved."]


def rerun_if_unfinished(experiment: Experiment, step: Experiment) -> None:
    if step is experiment:
        st.session_state.pop(_DRAWN, None)
    else:
        st.session_state[_DRAWN] = (_identity(experiment), step.settings["lsmm.max_iter"])
        st.rerun()


def _identity(experiment: Experiment) -> str:
    return digest((experiment.problem, experiment.metric_learner, experiment.settings["knn.n_neighbors"]))
