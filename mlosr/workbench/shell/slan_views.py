"""SLAN's pictures, which the browser draws, for the pages that show them."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from mlosr.drawing import scripts
from mlosr.experiment.slan import SlanRun
from mlosr.frames import FOLDER, Frames
from mlosr.frames.slan import score_data, vote_data
from mlosr.workbench.shell import live

SCRIPTS = FOLDER / "slan"


def send_frames(frames: Frames, run: SlanRun, tau: str = "slan.tau", **more: Any) -> None:
    """Sends the frames with the run's votes, from which the browser makes those of the slider `tau`."""
    live.send_frames(frames, SCRIPTS / "open.js", vote=vote_data(run), tau=tau, **more)


def picture(
    view: str,
    how_to_read: str,
    key: str,
    *,
    labels: Sequence[int] = (),
    height: str | None = None,
    brush: Any = None,
    on_brush: Callable[[Any], None] | None = None,
) -> None:
    """One of the views of pictures.js. It follows the sliders, and its lines move that of τ."""
    data = {
        "view": view,
        "description": how_to_read,
        "labels": labels,
        "height": height,
        "brush": brush,
        "canBrush": on_brush is not None,
    }
    live.draw(SCRIPTS / "pictures.js", data, key, **({"brushed": on_brush} if on_brush else {}))
    st.caption(how_to_read)


def score_picture(run: SlanRun, how_to_read: str, height: str) -> None:
    """The histogram of SLAN's score, which stands still."""
    live.draw(SCRIPTS / "score.js", score_data(run) | {"description": how_to_read, "height": height}, "score")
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
