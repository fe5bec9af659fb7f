"""Mounting the scripts of `drawing` on a page, and receiving their events."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.drawing import scripts
from mlosr.drawing.cards import Card
from mlosr.experiment.problem import Problem
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames import FOLDER, Frame, Frames, numbers, table_columns
from mlosr.frames.sliders import slider_data
from mlosr.scoring import CLASSIFICATION_COLUMNS, Scores
from mlosr.workbench.shell import looking_ahead, state

_MOUNT = """
import draw from "{address}";
export default function ({{parentElement, data, setStateValue}}) {{
    const root = parentElement.querySelector(".drawing");
    // The time makes an event that repeats the last one a change too.
    draw({{root, data, send: (event, value) => setStateValue(event, {{value, time: Date.now()}})}});
}}
"""


def draw(script: Path, data: Any, key: str, **handlers: Callable[[Any], None]) -> None:
    """Mounts a script. A handler is called, before the next run, with what the script sends by its name."""
    callbacks = {
        f"on_{event}_change": partial(_dispatch, key, event, handler) for event, handler in handlers.items()
    }
    _component(script)(key=key, data=data, **callbacks)


def slider(name: str) -> None:
    """A slider that the page's drawings follow while it is dragged. They watch it by the setting's name."""
    sliders([name])


def sliders(names: Sequence[str], highest: Mapping[str, int] | None = None, *, docks: bool = False) -> None:
    """Such sliders, one under another. A value past its `highest` shows as that end.

    Those that the page's frames depend on look ahead. If they `dock`, a phone keeps one of them in view.
    """
    key, ends = f"{names[0]}.live", highest or {}
    values = {name: min(st.session_state[name], ends.get(name, math.inf)) for name in names}
    last = st.session_state.get(key, {}).get("released")
    data = {
        "sliders": [slider_data(name, value, ends.get(name)) for name, value in values.items()],
        "docks": docks,
        "turn": last and last["value"]["turn"],
    }

    def assign(sent: dict[str, Any]) -> None:
        moved = sent["values"]
        state.assign({name: PARAMETERS[name].check(moved[name]) for name in names if name in moved})

    draw(FOLDER / "sliders.js", data, key, released=assign)


def send_frames(
    frames: Frames, script: Path = FOLDER / "open.js", *, frame: Frame | None = None, **more: Any
) -> None:
    """Sends the present frame, lets the browser ask for the others, and draws the answer of the one shown."""
    draw(script, frames.data(frame) | {"token": looking_ahead.offer(frames)} | more, "answer")


def score_table(
    corner: str,
    rows: Mapping[str, Scores],
    key: str,
    baselines: Collection[str] = (),
    *,
    compete: bool = True,
) -> None:
    """A table of classification scores that no slider moves. If the rows `compete`, the best is bold."""
    lines = [
        {"title": title, "scores": numbers(scores), "isBaseline": title in baselines}
        for title, scores in rows.items()
    ]
    columns = table_columns(CLASSIFICATION_COLUMNS)
    data = {"corner": corner, "columns": columns, "rows": lines, "compete": compete}
    draw(scripts.FOLDER / "table.js", data, f"table_{key}")


def gallery(
    cards: Sequence[Card],
    key: str,
    *,
    action: str = "",
    on_choose: Callable[[int], None] | None = None,
    chosen: int | None = None,
) -> None:
    """Cards in a grid. `action` tells the visitor what a click does, and `on_choose` does it to the row."""
    data = {"cards": cards, "action": action, "chosen": chosen}
    draw(scripts.FOLDER / "gallery.js", data, key, **({"chosen": on_choose} if on_choose else {}))


def deck(cards_as_json: bytes) -> None:
    """Sends the browser the cards that the page's maps show, once and not with each map."""
    draw(scripts.FOLDER / "deck.js", cards_as_json, "deck")


@stage
def cards_as_json(problem: Problem, rows: Array) -> bytes:
    return json.dumps(problem.deck(is_shaded=False).cards(rows)).encode()


@cache
def _component(script: Path) -> Callable[..., Any]:
    return st.components.v2.component(
        f"{script.parent.name}_{script.stem}",
        html='<div class="drawing"></div>',
        js=_MOUNT.format(address=scripts.address(script)),
        isolate_styles=False,
    )


def _dispatch(key: str, event: str, handler: Callable[[Any], None]) -> None:
    if sent := st.session_state[key].get(event):
        handler(sent["value"])
