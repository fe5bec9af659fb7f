import numpy as np
import streamlit as st

from mlosr._core.wording import counted
from mlosr.experiments.parameters import PARAMETERS
from mlosr.experiments.sweep import Sweep, columns_of, partners
from mlosr.io.spreadsheets import to_csv
from mlosr.plots.sweeps import sweep_figure
from mlosr.ui import controls, display, downloads, pinning, state, sweeping


def in_words(values: dict[str, float]) -> str:
    return " and ".join(
        f"{PARAMETERS[name].title.split(':')[0]} = {value:g}" for name, value in values.items()
    )


settings = state.current()
st.title("Sweep: how much does a parameter matter?")
sweep = Sweep.of(settings)
progress, columns = sweeping.progress_of(sweep), columns_of(sweep.method)
metric = settings["sweep.metric"] if settings["sweep.metric"] in columns else "macro_auc"
display.keep_readable(bool(progress.results))
title, names = columns[metric].title, list(sweep.values)
sliders, results = display.controls_and_results()

with sliders:
    controls.menu("sweep.x")
    second = names[1] if len(names) > 1 else "none"
    controls.menu_of(
        "sweep.y",
        ["none", *partners(names[0])],
        second,
        format_func=lambda name: controls.words("sweep.y", name),
    )
    controls.menu_of(
        "sweep.metric", list(columns), metric, format_func=lambda name: display.heading(columns[name])
    )
    controls.control("sweep.splits")
    sweeping.stop_button(progress, finished=not progress.waiting(sweep, metric))
    pinning.pin_button(settings, sweep.method)
    st.caption(f"Your setting now: {in_words({name: settings[name] for name in names})}.")

with results:
    was_waiting = bool(progress.waiting(sweep, metric))
    progress.work(sweep, metric)
    table, best = sweep.table(progress.results), sweep.best(progress.results, metric)
    n_steps = len(list(sweep.steps()))
    if best is None:
        display.answer(f"No point has a value of {title} yet. It may need an unknown label: see the sidebar.")
    else:
        fresh = [progress.results.get((best[0], seed)) for seed in sweep.seeds(fresh=True)]
        again = "It is scored again on fresh splits at the end."
        if all(fresh):
            again = (
                "On fresh splits it scores "
                f"**{np.mean([scores[metric] for scores in fresh if scores]):.3f}**."
            )
        display.answer(
            f"The best {title}{' so far' * (len(table) < n_steps)} is **{best[1]:.3f}**, at "
            f"**{in_words(sweep.changes(best[0]))}**. A point picked on test rows flatters itself. {again}"
        )
    if was_waiting:
        st.progress(len(table) / n_steps, f"{len(table)} of {n_steps} fits.{' Stopped.' * progress.stopped}")
    subject = "SLAN" if sweep.method == "slan" else "ML-kNN under the learned metric"
    display.chart(
        sweep_figure(sweep, sweep.summary(progress.results, metric), display.heading(columns[metric])),
        f"{subject}: mean and standard deviation over {counted(sweep.n_splits, 'split')} of the same rows. "
        "Click a point to make it your setting.",
        sweeping.CHART_KEY,
        on_select=lambda: sweeping.apply_clicked(sweep),
        selection_mode="points",
    )
    with st.container(horizontal=True):
        if best:
            controls.set_button("Apply the best point", sweep.changes(best[0]), width="stretch")
        downloads.button("Sweep (CSV)", f"{sweep.method}-sweep.csv", lambda: to_csv(table))
    pinning.show_pins(sweep.method)

if was_waiting and not progress.stopped:
    st.rerun()
