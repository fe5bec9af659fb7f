"""Detectors as they finish: the page is drawn with those that are ready, and then rerun for more."""

import time
from collections.abc import Sequence
from contextlib import nullcontext

import streamlit as st

from mlosr.experiment import Experiment
from mlosr.experiment.detect import DetectRun, growing_runs
from mlosr.workbench.shell import display, waiting

_PENDING = "_detectors_pending"
_SECONDS_WORTH_A_DRAWING = 0.3


def next_runs(experiments: Sequence[Experiment]) -> list[DetectRun]:
    """Each experiment's detectors, as far as they get in a moment's work, and at least one further."""
    drawn = st.session_state.pop(_PENDING, None)
    display.keep_readable(drawn is not None)
    growing = [growing_runs(experiment) for experiment in experiments]
    runs = [next(steps) for steps in growing]
    deadline = time.monotonic() + _SECONDS_WORTH_A_DRAWING
    with (
        nullcontext() if drawn is None else waiting.keeping_results("Each detector is shown as it finishes.")
    ):
        for place, steps in enumerate(growing):
            for runs[place] in steps:
                # A detector that fails is not cached, so running one is not always progress.
                is_further = drawn is None or _n_pending(runs) < drawn
                if is_further and time.monotonic() > deadline:
                    return runs
    return runs


def rerun_if_unfinished(runs: Sequence[DetectRun]) -> None:
    if _n_pending(runs):
        st.session_state[_PENDING] = _n_pending(runs)
        st.rerun()


def _n_pending(runs: Sequence[DetectRun]) -> int:
    return sum(len(run.pending) for run in runs)
