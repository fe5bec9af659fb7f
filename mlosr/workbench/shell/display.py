"""The parts that pages are made of."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlosr.scoring import MetricColumn
from mlosr.workbench.shell import text, waiting


def controls_and_results() -> tuple[DeltaGenerator, DeltaGenerator]:
    """A narrow column that stays in view as the wide one beside it scrolls."""
    left, right = st.container(key="page").columns([1, 5], gap="medium")
    return left.container(key="controls", gap="xxsmall"), right.container(gap="xsmall")


def fold(title: str, key: str, **options: Any) -> DeltaGenerator:
    """A popover for widgets. While it is closed they are drawn in a hidden container, to keep their values.

    In a closed popover, a widget misses the values that it is given, and sends its old one back.
    """
    popover = st.popover(title, key=key, on_change=waiting.keep_fit, **options)
    hidden = st.container(key=f"closed_{key}")
    return popover if popover.open else hidden


def folded_choices(title: str) -> tuple[DeltaGenerator, DeltaGenerator, DeltaGenerator]:
    """A line above the page. Returns the inside of its fold, and places for a summary and buttons."""
    bar = st.container(key="choices", horizontal=True, vertical_alignment="center", gap="xsmall")
    with bar:
        inside = fold(title, "choices_fold", icon=":material/tune:").container(width=300, gap="xsmall")
    return inside, bar.container(key="summary"), bar.container(width="content", horizontal=True, gap="xsmall")


def answer(markdown: str) -> None:
    st.container(key="answer").markdown(markdown)


def chart(figure: go.Figure, how_to_read: str, key: str, **options: Any) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False}, alt=how_to_read, **options)
    st.caption(how_to_read)


def picture(figure: go.Figure, alt: str, key: str) -> None:
    """A drawing that needs no guide, and does not react to the mouse."""
    st.plotly_chart(figure, key=key, config={"staticPlot": True}, alt=alt)


def equation(latex: str, meaning: str) -> None:
    """An equation and its meaning. A symbol in a box is one that a control sets."""
    with st.container(border=True, gap="xxsmall", key="equation"):
        st.latex(latex)
        st.markdown(meaning)


def table(rows: list[dict[str, str]], key: str) -> None:
    """A table whose cells are Markdown."""
    st.container(key=f"table_{key}").table(pd.DataFrame(rows), border="horizontal", hide_index=True)


def heading(column: MetricColumn) -> str:
    return f"{column.title}\u00a0{'↑' if column.higher_is_better else '↓'}"


def keep_readable(wanted: bool = True) -> None:
    """Keeps Streamlit from fading what a run has not yet redrawn, for a result that is only growing."""
    rule = "[data-stale=true] { opacity: 1 !important; }" if wanted else ""
    st.html(f"<style>{rule}</style>")


def glossary(*tables: Mapping[str, MetricColumn]) -> None:
    with st.expander("What the metrics mean"):
        lines = [
            f"- **{column.title}**: {column.meaning}" for columns in tables for column in columns.values()
        ]
        st.markdown(
            "\n".join(["↑ marks a metric where higher is better, and ↓ one where lower is.\n", *lines])
        )


def cautions(messages: Collection[str]) -> None:
    # One container whatever their number, so that the elements after it keep their places.
    with st.container():
        for message in messages:
            st.warning(text.message(message), icon=":material/warning:")


def notes(messages: Collection[str]) -> None:
    with st.container():
        if messages:
            st.caption(f":material/info: {' '.join(map(text.message, messages))}")


def approximations(used: Collection[str]) -> list[str]:
    return [f"Approximated for size: {'; '.join(used)}."] if used else []
