"""A visitor's decisions on scanned batches, and the warnings before any are lost."""

import datetime
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlosr.scan.decisions import Decisions, ScannedFiles

_OF_UPLOADS, _OF_SAMPLES = "_reviews_of_uploads", "_reviews_of_samples"


@dataclass(eq=False)
class ReviewHistory:
    """The undo history of one review, and which of its states have been saved."""

    history: list[Decisions] = field(default_factory=lambda: [Decisions()])
    since: datetime.date | None = None
    """The cut, if the rows are those of one dated file."""
    _saved: list[Decisions] = field(default_factory=lambda: [Decisions()])

    def mark_saved(self, decisions: Decisions) -> None:
        self._saved.append(decisions.on_this_batch())

    @property
    def is_saved(self) -> bool:
        return self.history[-1].on_this_batch() in self._saved


@dataclass
class DateChoices:
    """What the visitor has said about the dates of the uploads."""

    day_first: bool | None = None
    since: datetime.date | None = None
    is_cut: bool = False
    """Whether to scan one file at the cut, rather than wait for a second."""


@dataclass(eq=False)
class SessionReviews:
    """What the session holds for the sample files, or for the uploads."""

    reviews: dict[tuple[str, str], ReviewHistory] = field(default_factory=dict)
    dates: DateChoices = field(default_factory=DateChoices)
    page: Any = None
    """The Scan page's own state."""

    def progress(self, origin: ScannedFiles) -> ReviewHistory:
        return self.reviews.setdefault((origin.labelled, origin.batch), ReviewHistory())

    @property
    def is_saved(self) -> bool:
        return all(progress.is_saved for progress in self.reviews.values())


def session_reviews(*, of_samples: bool) -> SessionReviews:
    return st.session_state.setdefault(_OF_SAMPLES if of_samples else _OF_UPLOADS, SessionReviews())


def forget_uploads() -> None:
    st.session_state.pop(_OF_UPLOADS, None)


def may_change_files() -> bool:
    """Whether an upload may be replaced. If decisions would go with it, asks first."""
    if session_reviews(of_samples=False).is_saved:
        return True
    st.warning(
        "Other files would discard decisions that you have not downloaded. "
        "The review file, under “Take it away” on the Scan page, keeps them."
    )
    return st.checkbox("Discard them if I change files", key="discard_decisions")


def mark_unsaved() -> None:
    """Adds the element that makes leaving.js ask before the tab is closed."""
    if not (session_reviews(of_samples=False).is_saved and session_reviews(of_samples=True).is_saved):
        st.html('<span class="unsaved-decisions"></span>')
