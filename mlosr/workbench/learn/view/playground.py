"""A plane to paint rows in, with a test row to drag about."""

from typing import Any

import numpy as np
import streamlit as st

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.wording import counted
from mlosr.experiment.learn import playground as run
from mlosr.experiment.learn.painted_rows import KNOWN_LABELS, UNKNOWN_BIT, from_text, to_text
from mlosr.experiment.learn.presets import PRESETS
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame, Frames
from mlosr.frames.text import filled
from mlosr.workbench.learn.playground import plots
from mlosr.workbench.learn.view.lesson import Lesson, LessonFrames, style
from mlosr.workbench.shell import controls, display, live, state

_PLANE = "lesson_picture_playground"
_DRAWING, _TEST_ROW = "learn.drawing", ("learn.test_x", "learn.test_y")
_GUESS = "Which rows will rebuild the test row? Which parts of the plane will SLAN reject as unknown?"


def frame(settings: Settings) -> Frame:
    """The verdict, and what SLAN and LSMM make of the plane. If that is hidden, only the question."""
    rows, _ = _open_drawing(settings)
    training = run.Training.of(rows)
    made: Frame = {"answer": _GUESS if training.can_vote else what_is_missing(rows, training)}
    if settings["learn.hide"]:
        return made
    made["ellipses"] = plots.ellipses(run.ellipses(training, lambda1=settings["learn.lambda1"]))
    if training.can_vote:
        grid_outputs = run.grid_outputs(training, tau=settings["learn.tau"], mu0=settings["learn.mu0"])
        made |= {
            "answer": verdict(rows, grid_outputs),
            "template": _template(rows, grid_outputs),
            "rows": rows.tolist(),
            "reconstruction": plots.reconstruction_weights(rows, grid_outputs),
            "votes": plots.votes(training, grid_outputs),
        }
    return made


def show(settings: Settings, frames: Frames, present: Frame) -> None:
    rows, complaints = _open_drawing(settings)
    test_row = [
        usual if settings[name] is None else settings[name]
        for name, usual in zip(_TEST_ROW, PRESETS[settings["learn.preset"]].test_row, strict=True)
    ]
    style("playground/style.css")
    with st.container(gap="xxsmall"):
        live.send_frames(frames, plots.FOLDER / "verdict.js", frame=present, tau=settings["learn.tau"])
        if complaints:
            display.cautions(complaints)
    data = plots.plane(rows, test_row)
    last = st.session_state.get(_PLANE, {}).get("changed")
    data["turn"] = last and last["value"]["turn"]
    live.draw(plots.FOLDER / "playground.js", data, _PLANE, changed=_keep)
    st.caption(
        "An ellipse joins points that are equally far from its centre, by LSMM's metric for rows with that "
        "label. SLAN is given (x, y, 1) scaled to length 1, since in the flat plane it would rebuild every "
        "row from the outermost."
    )


def verdict(rows: Array, grid_outputs: run.GridOutputs) -> str:
    is_unknown, flagged = rows[:, 2] >= UNKNOWN_BIT, grid_outputs.flags(rows[:, :2])
    counts = {"known": str(flagged[~is_unknown].sum()), "unknown": str(flagged[is_unknown].sum())}
    return filled(_template(rows, grid_outputs), counts)


def _template(rows: Array, grid_outputs: run.GridOutputs) -> str:
    """The verdict, with fields for the two counts that τ changes."""
    is_unknown = rows[:, 2] >= UNKNOWN_BIT
    known = f"**{{known}}** of the {(~is_unknown).sum()} :blue[known] rows it was fitted on"
    if is_unknown.any():
        unknown = counted(int(is_unknown.sum()), ":orange[unknown] row")
        sentence = f"SLAN flags **{{unknown}}** of the {unknown}, and {known}."
    else:
        sentence = f"SLAN flags {known}. No row is :orange[unknown]."
    if not grid_outputs.model.graph_.nnz:
        sentence += " No row rebuilds another, so the vote means little: lower μ₀."
    return sentence


def what_is_missing(rows: Array, training: run.Training) -> str:
    if not len(rows):
        return "The plane is empty. Choose A, B or C, and paint rows of at least two of them."
    if not len(training.points):
        return "Every row is :orange[unknown], and those are never fitted. Paint rows of two of A, B and C."
    if len(training.labels) == 1:
        return (
            f"SLAN needs two known labels to vote, and the known rows have only "
            f"{KNOWN_LABELS[training.labels[0]]}. Paint another."
        )
    return "SLAN rebuilds each known row from the others, and there is only one. Paint more."


def _open_drawing(settings: Settings) -> tuple[Array, list[str]]:
    complaints = []
    if settings[_DRAWING] is not None:
        try:
            return from_text(settings[_DRAWING]), []
        except InputError as error:
            complaints.append(f"{error} The preset is shown instead.")
    return PRESETS[settings["learn.preset"]].rows(), complaints


def _keep(sent: dict[str, Any]) -> None:
    """Stores the painted rows or the test row that the browser sent. None stands for the preset's."""
    if "rows" in sent:
        state.assign({_DRAWING: None if sent["rows"] is None else to_text(np.array(sent["rows"]))})
    if "testRow" in sent:
        state.assign(dict(zip(_TEST_ROW, sent["testRow"] or (None, None), strict=True)))


def _preset_and_tau() -> None:
    controls.menu("learn.preset", on_change=lambda: _keep({"rows": None, "testRow": None}))
    st.space("xxsmall")
    live.slider("learn.tau")


LESSON = Lesson(
    question="What do SLAN and LSMM make of your own drawing?",
    controls=("learn.mu0", "learn.lambda1"),
    to_try="Drag the test row in among the known rows, and out again. "
    "On Islands, paint B over half of A. On Stripes, lower τ and raise λ₁.",
    frames=LessonFrames(frame, "playground", show=show),
    extra_controls=_preset_and_tau,
)
