"""The Playground, whose drawing and test row are kept in the settings."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from mlosr._core.checks import InputError
from mlosr.experiment.learn.painted_rows import from_text, to_text
from mlosr.experiment.settings import Settings
from mlosr.frames.lessons import playground
from mlosr.frames.lessons.playground import DRAWING, PLANE, TEST_ROW
from mlosr.frames.parts import Drawing
from mlosr.workbench.shell import controls, display, parts, state


def draw(settings: Settings) -> None:
    complaints = []
    try:
        if settings[DRAWING] is not None:
            from_text(settings[DRAWING])
    except InputError as error:
        complaints.append(f"{error} The preset is shown instead.")
        settings |= {DRAWING: None}
    last = st.session_state.get(PLANE, {}).get("changed")
    verdict, plane, caption = playground.LESSON.parts(settings)
    assert isinstance(plane, Drawing)
    plane = replace(plane, data=plane.data | {"canPaint": True, "turn": last and last["value"]["turn"]})
    st.html(playground.STYLE)
    with st.container(gap="xxsmall"):
        parts.draw([verdict])
        if complaints:
            display.cautions(complaints)
    parts.draw([plane, caption], {PLANE: {"changed": _keep}})


def preset_menu() -> None:
    controls.menu("learn.preset", on_change=lambda: _keep({"rows": None, "testRow": None}))
    st.space("xxsmall")


def _keep(sent: dict[str, Any]) -> None:
    """Stores the painted rows or the test row that the browser sent. None stands for the preset's."""
    if "rows" in sent:
        state.assign({DRAWING: None if sent["rows"] is None else to_text(np.array(sent["rows"]))})
    if "testRow" in sent:
        state.assign(dict(zip(TEST_ROW, sent["testRow"] or (None, None), strict=True)))
