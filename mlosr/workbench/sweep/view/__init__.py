"""The widgets and words of the Sweep page."""

import streamlit as st

from mlosr.io.spreadsheets import to_csv
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.settings.parameters import PARAMETERS
from mlosr.workbench.shell import controls, display, downloads, pinning
from mlosr.workbench.sweep.plots import sweep_figure
from mlosr.workbench.sweep.run import Results, Sweep, columns_of, method_of, partners
from mlosr.workbench.sweep.view import sentences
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
        _controls(sweep, metric, experiment.settings["metric.learner"])
        stop_button(progress, finished=not was_waiting)
        pinning.pin_button(experiment.varied(sweep.needed), sweep.method)
    with results:
        progress.work(sweep, metric)
        display.answer(sentences.verdict(sweep, progress.results, metric))
        st.markdown(sentences.current_setting(sweep, progress.results, metric))
        display.notes(sentences.departures(sweep, experiment.settings))
        if was_waiting:
            _progress_bar(sweep, progress)
        _picture(sweep, progress.results, metric)
        show_pins(sweep.method)
    if was_waiting and not progress.stopped:
        st.rerun()


def _controls(sweep: Sweep, metric: str, learner: str) -> None:
    first, second, *_ = *sweep.values, "none"
    columns = columns_of(sweep.method)
    controls.menu("sweep.x", lambda name: f"{method_of(name, learner).title} {PARAMETERS[name].title}")
    seconds = ["none", *partners(first, sweep.method)]
    controls.menu_of(
        "sweep.y",
        seconds,
        second,
        format_func=lambda name: "None" if name == "none" else PARAMETERS[name].title,
    )
    controls.menu_of(
        "sweep.metric", list(columns), metric, format_func=lambda name: display.heading(columns[name])
    )
    controls.control("sweep.splits")
    if sweep.method.kind == "metric learner":
        controls.control("view.rows", width="stretch")


def _progress_bar(sweep: Sweep, progress: Progress) -> None:
    done = [step in progress.results for step in sweep.steps()]
    stopped = " Stopped." if progress.stopped else ""
    st.progress(sum(done) / len(done), f"{sum(done)} of {len(done)} fits.{stopped}")


def _picture(sweep: Sweep, results: Results, metric: str) -> None:
    method, table, best = sweep.method, sweep.table(results), sweep.best(results, metric)
    title = display.heading(columns_of(method)[metric])
    display.chart(
        sweep_figure(sweep, sweep.summary(results, metric), best, title),
        sentences.how_to_read(sweep),
        CHART_KEY,
        on_select=lambda: apply_clicked(sweep),
        selection_mode="points",
    )
    with st.container(horizontal=True):
        if best:
            controls.set_button("Apply the best point", sweep.settings_at(best), width="stretch")
        downloads.button("Sweep (CSV)", f"{method.key.lower()}-sweep.csv", lambda: to_csv(table))
