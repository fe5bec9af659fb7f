"""SLAN's pictures, which the browser draws, for the pages that show them."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mlosr.drawing import scripts
from mlosr.experiment.slan import SlanRun
from mlosr.frames import Frames, slan
from mlosr.frames.slan import SCRIPTS, score_histogram
from mlosr.workbench.shell import live, parts


def send_frames(frames: Frames, run: SlanRun, **more: Any) -> None:
    parts.draw([slan.answer_part(frames, frames.present(), run, **more)])


def picture(
    view: str, how_to_read: str, key: str, *, on_brush: Callable[[Any], None] | None = None, **options: Any
) -> None:
    drawn = slan.picture(view, how_to_read, key, can_brush=on_brush is not None, **options)
    parts.draw(drawn, {key: {"brushed": on_brush}} if on_brush else None)


def score_picture(run: SlanRun, how_to_read: str, height: str) -> None:
    """The histogram of SLAN's score, which stands still."""
    data = {"histogram": score_histogram(run), "description": how_to_read, "height": height}
    live.draw(SCRIPTS / "score.js", data, "score")
    st.caption(how_to_read)


def row_votes(run: SlanRun, position: int, how_to_read: str) -> None:
    """One test row's residuals, against the thresholds of the labels that vote."""
    data = {
        "labels": [run.problem.split.known_labels[k] for k in run.voters],
        "residuals": run.residuals[position, run.voters].clip(1e-12).tolist(),
        "rho": run.model.thresholds_[run.voters].tolist(),
        "description": how_to_read,
    }
    live.draw(scripts.FOLDER / "row_votes.js", data, "votes")
    st.caption(how_to_read)
