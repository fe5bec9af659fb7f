"""The widgets and words of the Sweep page."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from mlosr._core.wording import counted
from mlosr.io.spreadsheets import to_csv
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings.parameters import PARAMETERS
from mlosr.workbench.shell import controls, display, downloads, pinning
from mlosr.workbench.sweep.plots import sweep_figure
from mlosr.workbench.sweep.run import Results, Sweep, columns_of, partners
from mlosr.workbench.sweep.view.pinned import show_pins
from mlosr.workbench.sweep.view.progress import CHART_KEY, Progress, apply_clicked, progress_of, stop_button


def show(experiment: Experiment) -> None:
    st.title("Sweep: how much does a parameter matter?")
    sweep, wanted = Sweep.of(experiment), experiment.settings["sweep.metric"]
    progress, metric = progress_of(sweep), wanted if wanted in columns_of(sweep.method) else "macro_auc"
    display.keep_readable(bool(progress.results))
    was_waiting = bool(progress.waiting(sweep, metric))
    sliders, results = display.controls_and_results()
    with sliders:
        _controls(sweep, metric)
        stop_button(progress, finished=not was_waiting)
        pinning.pin_button(experiment, sweep.method)
        st.caption(
            f"Your setting now: {_in_words({name: experiment.settings[name] for name in sweep.values})}."
        )
    with results:
        progress.work(sweep, metric)
        display.answer(_verdict(sweep, progress.results, metric))
        if was_waiting:
            _progress_bar(sweep, progress)
        _picture(sweep, progress.results, metric)
        show_pins(sweep.method)
    if was_waiting and not progress.stopped:
        st.rerun()


def _controls(sweep: Sweep, metric: str) -> None:
    first, second, *_ = *sweep.values, "none"
    columns = columns_of(sweep.method)
    controls.menu("sweep.x")
    seconds = ["none", *partners(first, sweep.method)]
    controls.menu_of("sweep.y", seconds, second, format_func=lambda name: controls.words("sweep.y", name))
    controls.menu_of(
        "sweep.metric", list(columns), metric, format_func=lambda name: display.heading(columns[name])
    )
    controls.control("sweep.splits")


def _verdict(sweep: Sweep, results: Results, metric: str) -> str:
    title, best = columns_of(sweep.method)[metric].title, sweep.best(results, metric)
    if best is None:
        return (
            f"No point has a value of {title} yet. It may need test rows with an unknown label, which the "
            "sidebar and the Data page set."
        )
    point, mean = best
    fresh = [results[point, seed][metric] for seed in sweep.seeds(fresh=True) if (point, seed) in results]
    again = "It is scored again on fresh splits at the end."
    if len(fresh) == sweep.n_splits:
        again = f"On fresh splits it scores **{np.mean(fresh):.3f}**."
    so_far = "" if all(step in results for step in sweep.steps()) else " so far"
    return (
        f"The best {title}{so_far} is **{mean:.3f}**, at **{_in_words(sweep.changes(point))}**. "
        f"A point picked on test rows flatters itself. {again}"
    )


def _progress_bar(sweep: Sweep, progress: Progress) -> None:
    done = [step in progress.results for step in sweep.steps()]
    stopped = " Stopped." if progress.stopped else ""
    st.progress(sum(done) / len(done), f"{sum(done)} of {len(done)} fits.{stopped}")


def _picture(sweep: Sweep, results: Results, metric: str) -> None:
    method, table = sweep.method, sweep.table(results)
    subject = f"ML-kNN under {method.title}'s metric" if method.kind == "metric learner" else method.title
    display.chart(
        sweep_figure(sweep, sweep.summary(results, metric), display.heading(columns_of(method)[metric])),
        f"{subject}: mean and standard deviation over {counted(sweep.n_splits, 'split')} of the same rows. "
        "Click a point to make it your setting.",
        CHART_KEY,
        on_select=lambda: apply_clicked(sweep),
        selection_mode="points",
    )
    with st.container(horizontal=True):
        if best := sweep.best(results, metric):
            controls.set_button("Apply the best point", sweep.settings_at(best[0]), width="stretch")
        downloads.button("Sweep (CSV)", f"{method.key.lower()}-sweep.csv", lambda: to_csv(table))


def _in_words(values: Mapping[str, float]) -> str:
    return " and ".join(
        f"{PARAMETERS[name].title.split(':')[0]} = {value:g}" for name, value in values.items()
    )
