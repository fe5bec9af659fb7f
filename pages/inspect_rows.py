import numpy as np
import streamlit as st

from mlosr._core.arrays import sample_rows
from mlosr.experiments import inspection
from mlosr.experiments.slan_run import run_slan
from mlosr.experiments.sources import describe_source
from mlosr.plots import inspection as plots
from mlosr.ui import controls, display, explanations, row_picker, state, text, verdicts

settings = state.current()
st.title("Inspect: why was this row flagged, or missed?")
sliders, results = display.controls_and_results()
titles, row_view = inspection.choices(), describe_source(settings["data.name"]).row_view
method = settings["detect.method"] if settings["detect.method"] in titles else "batch"

with sliders:
    controls.menu_of("detect.method", list(titles), method, format_func=titles.__getitem__)
    if method == inspection.VOTE:
        controls.control("slan.tau")
    else:
        controls.control("detect.false_alarms")
        controls.control("detect.space", width="stretch")
    decisions = inspection.decide(settings, method)
    listed, position = row_picker.pick(decisions, settings)
    if settings["view.inspect"] == "rebuilt":
        st.space("xsmall")
        controls.control("slan.mu0")

problem, slan = decisions.problem, run_slan(settings)

with results:
    display.answer(verdicts.row_outcome(titles[method], decisions, position))
    missing = f"There is no detector {settings['detect.method']!r} on this server. Choose another."
    display.cautions([missing] * (method != settings["detect.method"]))
    map_column, row_column = st.columns([1.5, 1])

    with map_column.container(gap="xsmall"):
        layout = inspection.map_rows(settings)
        region = inspection.rejected_region(settings, method) if inspection.is_planar(problem) else None
        sample = layout.positions[sample_rows(len(layout.positions), inspection.MAX_DRAWN)]
        drawn = np.isin(np.arange(len(listed)), [*sample, position])
        shown = text.sample(len(sample), len(listed), "test row")
        shading = (
            "Shaded: where the nearest test row is flagged." if method == "batch" else "Shaded: rejected."
        )
        display.chart(
            plots.row_map(decisions, layout, drawn, listed, position, region, row_picker.tool()),
            f"{shown}. Diamonds are flagged. {shading * bool(region)}",
            row_picker.MAP_KEY,
            on_select=row_picker.take_map_selection,
            selection_mode=("points", "lasso"),
        )

    with row_column.container(gap="xsmall", key="row"):
        with st.container(horizontal=True, gap="xsmall"):
            row_picker.tool_switch()
            if not region:
                controls.control("view.projection", label_visibility="collapsed")
        explanations.show_row(slan, position, row_view)

    with st.container(horizontal=True):
        view = controls.tabs("view.inspect")
        label = problem.label_index(settings["view.label"])
        if view == "neighbours":
            controls.label_menu(problem.split.known_labels, label)

    with st.container(gap="xsmall"):
        if view == "rebuilt":
            explanations.show_reconstruction(settings, position, row_view)
        elif view == "votes":
            explanations.show_votes(slan, position)
        else:
            explanations.show_neighbours(settings, position, label, row_view)
