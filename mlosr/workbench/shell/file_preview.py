"""How a file was read, with the means to correct each guess."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mlosr.data.encoders import dinov2
from mlosr.data.reading import Reading
from mlosr.io.inference.roles import OPTION_OF_ROLE
from mlosr.io.options import ReadOptions
from mlosr.workbench.shell import state, text
from mlosr.workbench.shell.encoder import download_on_request
from mlosr.workbench.shell.files import File
from mlosr.workbench.shell.reading_controls import COLUMN_MENU, FORMAT_MENUS, LABELS_MENU, SHEET_MENU

_MAX_SHOWN = 500
_NETWORK = "The network DINOv2 is downloaded once. No picture leaves this machine."


def show(file: File, key: str, *, labelled: bool = True, reading: Reading | None = None) -> None:
    """The preview of a file's last reading, or of `reading` if a page has changed its roles."""
    reading = reading or file.last_reading
    if reading and file.is_read and reading.notes:
        st.markdown("\n".join(f"- {text.message(note)}" for note in reading.notes))
    if labelled and file.needs_download and download_on_request(dinov2.FILES, _NETWORK, f"{key}_download"):
        st.rerun()
    _format_controls(file, key, labelled)
    if labelled:
        _role_controls(file, key, reading)
    if reading and file.is_read:
        _tables(reading, labelled)
    if file.options != ReadOptions():
        st.button(
            "Forget my corrections",
            key=f"{key}_forget",
            on_click=setattr,
            args=(file, "options", ReadOptions()),
        )


def _format_controls(file: File, key: str, labelled: bool) -> None:
    reading = file.last_reading
    menus = FORMAT_MENUS | (
        {"sheet": (SHEET_MENU, {name: name for name in reading.sheets})} if reading else {}
    )
    if not (reading or file.needs_download):
        del menus["encoder"]
    with st.container(horizontal=True, gap="xsmall"):
        for option, (title, choices) in menus.items():
            value = getattr(file.options, option)
            if value is None and reading:
                value = getattr(reading.options, option)
            # The file is not readable yet, and any of these options may fix that.
            if (value is not None or not reading) and (
                labelled or option not in ("tag_separator", "encoder")
            ):
                words = {**choices} if value is None else {value: str(value), **choices}
                st.selectbox(
                    title,
                    list(words),
                    index=None,
                    format_func=words.__getitem__,
                    placeholder="Guess",
                    width=150,
                    **showing(
                        f"{key}_{option}",
                        value,
                        lambda picked, option=option: file.correct(**{option: picked}),
                    ),
                )


def _role_controls(file: File, key: str, reading: Reading | None) -> None:
    columns = reading.columns if reading else ()
    labels = list(
        file.options.labels or (column.name for column in columns if column.role in ("label", "tags"))
    )
    features = {column.name: column.role for column in columns if column.name not in labels}
    left, middle, right = st.columns([2, 1, 1], gap="xsmall")
    left.multiselect(
        LABELS_MENU,
        [*labels, *features],
        accept_new_options=not columns,
        select_all=False,
        wrap=True,
        **showing(f"{key}_labels", labels, lambda picked: file.correct(labels=tuple(picked) or None)),
    )
    if features:
        name = middle.selectbox(COLUMN_MENU, features, key=f"{key}_column")
        role = features[name] if features[name] in OPTION_OF_ROLE else None
        right.selectbox(
            "as",
            OPTION_OF_ROLE,
            index=None,
            **showing(
                f"{key}_role",
                role,
                lambda picked: file.set_role(name, OPTION_OF_ROLE[picked]) if picked else None,
            ),
        )


def _tables(reading: Reading, labelled: bool) -> None:
    left, right = st.columns([2.6, 1]) if labelled else (st.container(), None)
    # Of thousands of columns, the plain numbers are the ones that need no look.
    shown = reading.columns
    if len(shown) > _MAX_SHOWN:
        shown = tuple(sorted(shown, key=lambda column: column.role == "number")[:_MAX_SHOWN])
        st.caption(f"{_MAX_SHOWN} of the {len(reading.columns):,} columns are listed.")
    rows = [(column.name, column.role, column.why, str(column.example), column.n_gaps) for column in shown]
    table = pd.DataFrame(rows, columns=["Column", "Role", "Why", "Example", "Missing"])
    left.dataframe(table, hide_index=True, height=215 if len(rows) > 5 else "content")
    if right:
        counts = pd.DataFrame({"Label": reading.data.label_names, "Rows": reading.data.Y.sum(axis=0)})
        right.dataframe(counts.sort_values("Rows", ascending=False), hide_index=True, height=215)


def showing(key: str, value: Any, adopt: Callable[..., object]) -> dict[str, Any]:
    """The arguments of a widget that shows a value held elsewhere, and calls `adopt` with a new one."""
    state.assign({key: value})
    return {"key": key, "on_change": lambda: adopt(st.session_state[key])}
