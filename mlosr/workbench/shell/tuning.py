"""Tune for me: the button, the work, and the summary with its Undo."""

from typing import Any

import streamlit as st

from mlosr._core.checks import InputError
from mlosr._core.digest import digest
from mlosr._core.wording import counted
from mlosr.experiment import Experiment
from mlosr.experiment.estimates import how_estimated
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import columns_of, relevant_settings
from mlosr.experiment.tuning import TUNED_METRICS, Tuning, tune
from mlosr.methods import Method
from mlosr.scoring import MetricColumn
from mlosr.tuning.side_effects import GUARDED_METRICS
from mlosr.workbench.shell import display, state, text, waiting

_HINT = "Tries other settings on the training rows, and moves the sliders if one is clearly better."


def button(method: Method) -> bool:
    """Whether tuning was asked for. If so, Cancel takes the button's place."""
    place = st.empty()
    if method.key not in TUNED_METRICS:
        return False
    is_asked = place.button("Tune for me", icon=":material/auto_fix_high:", help=_HINT, width="stretch")
    if is_asked:
        # Like any widget, it starts a new run, which ends this one at its next report of progress.
        place.button("Cancel", icon=":material/close:", type="primary", width="stretch")
    return is_asked


def work(experiment: Experiment, method: Method) -> None:
    """Tunes, and runs the page again. Call it last, so that the page can be read meanwhile."""
    outcome: Tuning | str
    try:
        with waiting.keeping_results():
            outcome = tune(experiment, method)
    except InputError as error:
        outcome = error.message
    moved = outcome.after.moved if isinstance(outcome, Tuning) else {}
    st.session_state[_key(method)] = (_identity(experiment.varied(moved), method), outcome)
    state.rerun_with(moved)


def summary(experiment: Experiment, method: Method) -> None:
    """What tuning did, until it is closed, or the data or the method's settings change."""
    place = st.container()
    identity, outcome = st.session_state.get(_key(method), (None, None))
    if identity != _identity(experiment, method):
        _forget(method)
        return
    with place.container(border=True, key="tuning", gap="xsmall"):
        heading = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        if isinstance(outcome, str):
            heading.markdown(f"**Not tuned.** {text.message(outcome)}", width="stretch")
        elif outcome.after.moved:
            heading.markdown(_what_moved(outcome, method), width="stretch")
            heading.button("Undo", on_click=state.assign, args=(outcome.before.moved,))
            display.table(_changes(outcome, method), "tuning")
        else:
            heading.markdown(_nothing_moved(outcome, method), width="stretch")
        heading.button("Close", on_click=_forget, args=(method,))


def values_before(experiment: Experiment, method: Method) -> dict[str, Any]:
    """The settings that tuning has moved, as they were, for as long as its summary is shown."""
    identity, outcome = st.session_state.get(_key(method), (None, None))
    is_shown = isinstance(outcome, Tuning) and identity == _identity(experiment, method)
    return outcome.before.moved if is_shown else {}


def _what_moved(tuning: Tuning, method: Method) -> str:
    held = (
        "the known labels and the vote's false alarms" if method.kind == "detector" else "the other metrics"
    )
    return (
        f"**Tuned on the training rows**, by {how_estimated(TUNED_METRICS[method.key])}. That estimate chose "
        f"among {tuning.n_others + 1} settings, so it may err high. The choice was checked there for harm to "
        f"{held}.{_refusals(tuning, method)} The test rows took no part."
    )


def _nothing_moved(tuning: Tuning, method: Method) -> str:
    metric = TUNED_METRICS[method.key]
    return (
        f"**Nothing was clearly better, so no slider moved.** Your setting was compared with "
        f"{counted(tuning.n_others, 'other')} on the training rows, by {how_estimated(metric)}. "
        f"Its estimated {columns_of(method)[metric].title} is {text.figure(tuning.before.estimate)}."
        f"{_refusals(tuning, method)}"
    )


def _refusals(tuning: Tuning, method: Method) -> str:
    harm = "the known labels or the false alarms" if method.kind == "detector" else "another metric"
    refused = counted(tuning.n_refused, "setting")
    return f" Tuning refused {refused} that scored higher but made {harm} worse." if tuning.n_refused else ""


def _changes(tuning: Tuning, method: Method) -> list[dict[str, str]]:
    """A row for each slider that moved, the estimate, and each test score that the page's table lacks."""
    before, after, columns = tuning.before, tuning.after, columns_of(method)
    tuned = TUNED_METRICS[method.key]
    rows = [
        (PARAMETERS[name].title.partition(":")[0], f"{before.moved[name]:g}", f"{value:g}", "")
        for name, value in after.moved.items()
    ]
    rows.append(_change(columns[tuned], "estimated on training rows", before.estimate, after.estimate))
    rows += [
        _change(columns[name], "on test rows", before.test_scores[name], after.test_scores[name])
        for name in GUARDED_METRICS
        if method.kind == "detector"
    ]
    return [dict(zip(("What", "Before", "After", "Change"), row, strict=True)) for row in rows]


def _change(column: MetricColumn, where: str, before: float, after: float) -> tuple[str, str, str, str]:
    old, new = text.figure(before), text.figure(after)
    verdict = "better" if (after > before) == column.higher_is_better else "**worse**"
    return f"{column.title}, {where}", old, new, "none" if old == new else verdict


def _forget(method: Method) -> None:
    st.session_state.pop(_key(method), None)


def _key(method: Method) -> str:
    return f"_tuning_{method.kind}"


def _identity(experiment: Experiment, method: Method) -> str:
    # τ only moves the thresholds of a fit, so trying it leaves the summary and its Undo in place.
    return digest((experiment.source, relevant_settings(experiment.settings | {"slan.tau": None}, method)))
