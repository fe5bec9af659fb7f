"""SLAN's pictures, which the browser draws, for the pages that show them."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from mlosr import scoring
from mlosr.drawing import scripts
from mlosr.experiment.slan import SlanRun, vote_data
from mlosr.workbench.shell import live, verdicts

_FOLDER = scripts.FOLDER / "slan"
NONE_FLAGGED = " No row gets enough votes: the Detect page has other methods."


def send_votes(run: SlanRun, *, follows_tau: bool = False) -> None:
    """Sends the browser the run's votes, once a page, so that the verdict and table can follow τ."""
    data = {
        "vote": vote_data(run),
        "followsTau": follows_tau,
        "columns": list(scoring.DETECTION_COLUMNS),
        "qualities": verdicts.QUALITIES,
        "ifNoneFlagged": NONE_FLAGGED,
    }
    live.draw(_FOLDER / "outcome.js", data, "outcome")


def picture(
    view: str,
    how_to_read: str,
    key: str,
    *,
    labels: Sequence[int] = (),
    setting: str | None = None,
    height: str | None = None,
    brush: Any = None,
    on_brush: Callable[[Any], None] | None = None,
) -> None:
    """One of the views of pictures.js. It follows, and its lines move, the live slider named by `setting`."""
    data = {
        "view": view,
        "description": how_to_read,
        "labels": labels,
        "setting": setting,
        "height": height,
        "brush": brush,
        "canBrush": on_brush is not None,
    }
    live.draw(_FOLDER / "pictures.js", data, key, **({"brushed": on_brush} if on_brush else {}))
    st.caption(how_to_read)
