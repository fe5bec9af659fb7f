"""Drawing the parts of a page that `frames` describes."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from mlosr.frames.parts import Answer, Drawing, Equation, Group, Part, Words
from mlosr.workbench.shell import display, live

Handlers = Mapping[str, Mapping[str, Callable[[Any], None]]]
"""By a drawing's key, what to call with each event that it sends."""


def draw(parts: Iterable[Part], handlers: Handlers | None = None) -> None:
    for part in parts:
        match part:
            case Answer(frames, frame, script, more):
                live.send_frames(frames, script, frame=frame, **more)
            case Drawing(script, data, key):
                live.draw(script, data, key, **(handlers or {}).get(key, {}))
            case Words(markdown, ""):
                st.caption(markdown)
            case Words(markdown, key):
                st.container(key=key).markdown(markdown)
            case Equation(latex, meaning):
                display.equation(latex, meaning)
            case Group(inner, key):
                with st.container(key=key, gap="xxsmall"):
                    draw(inner, handlers)
