"""Dates on the Scan page: the cut through one dated file, and the menus that settle unclear dates."""

import datetime
from pathlib import Path

import numpy as np
import streamlit as st

from mlosr._core.messages import offered_options
from mlosr.data.reading import Reading
from mlosr.scan.dates import cuts_of
from mlosr.workbench.shell import live, reviews
from mlosr.workbench.shell.file_preview import showing
from mlosr.workbench.shell.files import File
from mlosr.workbench.shell.reading_controls import CUT_BOX, DATE_MENU, DATE_ORDERS, ORDER_MENU

_SCRIPT = Path(__file__).parents[1] / "cut.js"


def chosen() -> reviews.DateChoices:
    return reviews.session_reviews(of_samples=False).dates


def show_cut(file: Reading) -> datetime.date:
    """The file's rows over time with the cut, which is returned."""
    cuts = cuts_of(file, chosen().day_first)
    earliest, suggested, last = np.array([cuts.earliest, cuts.suggested, cuts.days[-1]]).tolist()
    since = min(max(chosen().since or suggested, earliest), last)
    data = {
        "days": cuts.days.astype(int).tolist(),
        "counts": cuts.n_rows.tolist(),
        "earliest": int(cuts.earliest.astype(int)),
        "cut": int(np.datetime64(since).astype(int)),
    }
    live.draw(_SCRIPT, data, "cut", cut=lambda day: _move_cut(datetime.date.fromisoformat(day)))
    st.date_input(
        CUT_BOX,
        min_value=earliest,
        max_value=last,
        format="YYYY-MM-DD",
        width=125,
        **showing("scan_since", since, _move_cut),
    )
    return since


def start_button() -> None:
    st.button("Scan from this date", key="scan_cut", type="primary", on_click=_start)


def show_menus(file: File, refusal: str = "") -> None:
    """Asks what `refusal` says is unclear about the dates, and shows the answers that were given."""
    columns = file.last_reading.columns if file.last_reading else ()
    names = [column.name for column in columns if column.role == "date"]
    if len(names) > 1:
        current = file.options.date[0] if len(file.options.date) == 1 else None
        st.selectbox(
            DATE_MENU,
            names,
            index=None,
            width=180,
            **showing(
                "scan_date",
                current if current in names else None,
                lambda name: _choose_column(file, name),
            ),
        )
    if chosen().day_first is not None or any("day_first" in one for one in offered_options(refusal)):
        st.selectbox(
            ORDER_MENU,
            list(DATE_ORDERS),
            index=None,
            format_func=DATE_ORDERS.__getitem__,
            width=180,
            **showing("scan_day_first", chosen().day_first, _choose_order),
        )


def offer_earlier_cuts(current: reviews.ReviewHistory) -> None:
    """Says where the decisions are that were made before the cut moved, and leads back to them."""
    for place, progress in enumerate(reviews.session_reviews(of_samples=False).reviews.values()):
        if progress is not current and progress.since and not progress.is_saved:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.warning(
                    f"Your decisions on the rows from {progress.since} on are not downloaded. They return "
                    "when those rows are scanned again.",
                    icon=":material/warning:",
                )
                if current.since not in (None, progress.since):
                    words = f"Back to {progress.since}"
                    st.button(words, key=f"back_to_cut_{place}", on_click=_move_cut, args=(progress.since,))


def _start() -> None:
    chosen().is_cut = True


def _move_cut(day: datetime.date | None) -> None:
    chosen().since = day


def _choose_column(file: File, name: str | None) -> None:
    file.correct(date=(name,) if name else ())


def _choose_order(day_first: bool | None) -> None:
    chosen().day_first = day_first
