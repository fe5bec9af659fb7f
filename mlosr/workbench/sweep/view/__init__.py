"""The widgets and words of the Sweep page."""

import streamlit as st

from mlosr.experiment import Experiment
from mlosr.experiment.estimates import has_estimate
from mlosr.experiment.export import file_stem
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import Sweep, columns_of, method_of, partners
from mlosr.io.spreadsheets import to_csv
from mlosr.workbench.shell import controls, display, downloads, pinning
from mlosr.workbench.sweep.plots import sweep_figure
from mlosr.workbench.sweep.view import sentences
from mlosr.workbench.sweep.view.pinned import show_pins
from mlosr.workbench.sweep.view.progress import (
    CHART_KEY,
    SweepProgress,
    apply_clicked,
    progress_of,
    show_bar,
    stop_button,
    work,
)
from mlosr.workbench.sweep.view.ranked import ParameterRanking


def show(experiment: Experiment) -> None:
    st.title("Sweep: how much does a parameter matter?")
    sweep, wanted = Sweep.of(experiment), experiment.settings["sweep.metric"]
    progress, metric = progress_of(sweep), wanted if wanted in columns_of(sweep.method) else "macro_auc"
    followed, learner = experiment.varied(sweep.needed), experiment.settings["metric.learner"]
    ranking = (
        ParameterRanking(followed, sweep.method) if experiment.settings["view.sweep"] == "ranking" else None
    )
    tasks = ranking.waiting() if ranking else progress.waiting(sweep, metric)
    display.keep_readable(bool(ranking or progress.results))
    sliders, results = display.controls_and_results()
    with sliders:
        _controls(sweep, metric, learner, is_ranking=bool(ranking))
        stop_button(progress, finished=not tasks)
        pinning.pin_button(followed, sweep.method)
    with results:
        controls.tabs("view.sweep")
        if not progress.stopped:
            work(tasks)
        if ranking:
            ranking.show(metric, stopped=progress.stopped)
        else:
            _findings(sweep, progress, metric)
            _picture(sweep, progress, metric, file_stem(experiment))
            _scores(sweep, progress, metric)
        display.notes(sentences.departures(sweep, experiment.settings))
        show_pins(experiment, sweep.method)
    if tasks and not progress.stopped:
        st.rerun()


def _controls(sweep: Sweep, metric: str, learner: str, *, is_ranking: bool) -> None:
    first, second, *_ = *sweep.values, "none"
    columns = columns_of(sweep.method)
    controls.menu("sweep.x", lambda name: f"{method_of(name, learner).title} {PARAMETERS[name].title}")
    seconds = ["none", *partners(first, sweep.method)]
    controls.menu_of(
        "sweep.y",
        seconds,
        second,
        format_func=lambda name: "None" if name == "none" else PARAMETERS[name].title,
        disabled=is_ranking,
    )
    controls.menu_of(
        "sweep.metric", list(columns), metric, format_func=lambda name: display.heading(columns[name])
    )
    controls.control("sweep.splits", disabled=is_ranking)
    if sweep.method.kind == "metric learner":
        controls.control("view.rows", width="stretch")


def _findings(sweep: Sweep, progress: SweepProgress, metric: str) -> None:
    display.answer(sentences.verdict(sweep, progress.results, metric))
    fitted = [step in progress.results for step in sweep.steps()]
    estimated = [point in progress.estimates[metric] for point in sweep.points()]
    with st.container():
        if all(fitted) and has_estimate(metric) and not all(estimated):
            show_bar(sum(estimated), len(estimated), "estimates", stopped=progress.stopped)
        elif progress.waiting(sweep, metric):
            show_bar(sum(fitted), len(fitted), "fits", stopped=progress.stopped)


def _picture(sweep: Sweep, progress: SweepProgress, metric: str, stem: str) -> None:
    method, results, estimates = sweep.method, progress.results, progress.estimates[metric]
    table, best, preferred = (
        sweep.table(results),
        sweep.best(results, metric),
        sweep.preferred(estimates, metric),
    )
    title, summary = display.heading(columns_of(method)[metric]), sweep.summary(results, metric)
    display.chart(
        sweep_figure(sweep, summary, best, estimates, preferred, title),
        sentences.how_to_read(sweep, summary, estimates),
        CHART_KEY,
        on_select=lambda: apply_clicked(sweep),
        selection_mode="points",
    )
    with st.container(horizontal=True):
        if preferred:
            controls.set_button("Apply the estimate's choice", sweep.settings_at(preferred), width="stretch")
        if best:
            controls.set_button("Apply the best point", sweep.settings_at(best), width="stretch")
        downloads.button("Sweep (CSV)", f"{stem}-{method.key.lower()}-sweep.csv", lambda: to_csv(table))


def _scores(sweep: Sweep, progress: SweepProgress, metric: str) -> None:
    lines = (
        sentences.best_point(sweep, progress.results, metric),
        sentences.current_setting(sweep, progress.results, metric),
        sentences.estimate(sweep, progress.estimates[metric], metric, progress.refusals.get(metric)),
    )
    st.markdown("\n".join(f"- {line}" for line in lines if line))
