"""The Scan page's session state, and its widgets' callbacks.

A callback looks the `ScanSession` up. As an argument, it would keep an upload alive after it is replaced.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlosr._core.cache import caching
from mlosr._core.checks import InputError
from mlosr.data.reading import Reading
from mlosr.detection import summary
from mlosr.scan import kept_file
from mlosr.scan.findings import Findings
from mlosr.scan.inputs import Pair
from mlosr.scan.review import Review, scan_files
from mlosr.workbench.shell import files, reviews, state
from mlosr.workbench.shell.waiting import CACHE

TOP_ROWS = 0
"""Stands among the groups' numbers for the rows that score highest."""
CHECKLIST, SEARCH, HEARD = "scan_cards", "scan_search", "_last_tick_heard"
_N_SUGGESTED = 30


@dataclass(eq=False)
class ScanSession:
    """A review, and the rows of it that the visitor is looking at."""

    review: Review
    source: tuple[object, ...]
    """The readings and options that were scanned."""
    progress: reviews.ReviewHistory
    choice: int | str
    """A group's number, `TOP_ROWS`, or an accepted label that no group of this scan has."""
    clicked_row: int | None = None
    suggested: list[int] = field(default_factory=list)
    shows_older: bool = False
    page: int = 0
    free_label: str | None = None
    """The label that rows are ticked for outside a group."""
    refusal: str = ""
    loading: tuple[str, bool] | None = None
    """What came of the last step if it was to load a review, and whether that was loaded."""

    @property
    def pair(self) -> Pair:
        return self.review.state.pair

    @property
    def findings(self) -> Findings:
        return self.review.state.findings

    @property
    def name(self) -> str:
        """The id of this review in messages from the browser."""
        return self.pair.origin.labelled + self.pair.origin.batch

    @property
    def group(self) -> int | None:
        is_group = isinstance(self.choice, int) and self.choice != TOP_ROWS and self.clicked_row is None
        return int(self.choice) if is_group else None

    @property
    def label(self) -> str | None:
        """The label that a tick gives."""
        if self.group:
            return self.names().get(self.group)
        return self.choice if isinstance(self.choice, str) else self.free_label

    def names(self) -> dict[int, str]:
        """The accepted groups' labels."""
        decisions, groups = self.progress.history[-1], summary.groups(self.findings.scan)
        decided = {number: decisions.of(group.rows.tolist()) for number, group in groups.items()}
        return {number: one.label for number, one in decided.items() if one and one.label is not None}

    def choose(self, choice: int | str | None) -> None:
        if choice is not None:
            self.choice = choice
        self.clicked_row, self.suggested, self.shows_older, self.page = None, [], False, 0
        state.assign({SEARCH: ""})

    def click(self, row: int) -> None:
        self.choose(TOP_ROWS)
        self.clicked_row = row

    def older_rows(self) -> list[int]:
        """The labelled rows that look like the chosen group, and any others that were given its label."""
        alike = summary.groups(self.findings.scan)[self.group].older_rows if self.group else ()
        has_label = self.group or isinstance(self.choice, str)
        ticked = self.review.accepted_older.get(self.label or "", []) if has_label else []
        return list(dict.fromkeys([*alike, *ticked]))

    def show_older(self) -> None:
        self.choose(None)
        self.shows_older = True

    def tick_all_older(self) -> None:
        self.review.tick_older(self.older_rows(), self.label or "")

    def turn_to(self, page: int) -> None:
        self.page = page

    def give_name(self, label: str) -> None:
        """Accepts the chosen group, or renames the chosen label. With neither, prepares to tick."""
        if self.group:
            self.review.accept(self.group, label)
        elif isinstance(self.choice, str):
            self.review.rename(self.choice, label)
        self.free_label = kept_file.spelled(label, self.pair.labelled_file, self.review.accepted)
        if isinstance(self.choice, str):
            groups = (number for number, name in self.names().items() if name == self.free_label)
            self.choice = next(groups, self.free_label)

    def dismiss(self) -> None:
        self.review.dismiss(self.group or ())

    def reopen(self) -> None:
        self.review.reopen(self.choice if isinstance(self.choice, str) else self.group or ())

    def undo(self) -> None:
        self.review.undo()

    def suggest(self) -> None:
        """Finds similar rows, and stores them so that their order stays fixed while they are ticked."""
        state.assign({SEARCH: ""})
        self.shows_older = False
        self.suggested, self.page = self.review.more_like(self.label or "", _N_SUGGESTED), 0

    def apply_ticks(self) -> None:
        """Applies the ticks from checklist.js that have not been applied yet."""
        sent = st.session_state.get(CHECKLIST, {}).get("ticks")
        for tick in sent["value"] if sent else ():
            if tick["review"] == self.name and tick["turn"] > st.session_state.get(HEARD, 0):
                self._tick(tick["row"], tick["label"], tick["isTicked"])
                st.session_state[HEARD] = tick["turn"]

    def _tick(self, row_id: int, label: str | None, is_ticked: bool) -> None:
        if (older := row_id - len(self.pair.batch_rows)) >= 0:
            (self.review.tick_older if is_ticked else self.review.untick_older)(older, label or "")
        elif is_ticked:
            self.review.tick(row_id, label)
        elif label is None or label in self.review.accepted:
            self.review.untick(row_id, label)


def held() -> ScanSession | None:
    return _reviews().page


def scanned(
    labelled: Reading, new: Reading | None, since: datetime.date | None, encoder: str | None
) -> ScanSession:
    """The session for these files. A rescan with other groups keeps the decisions, but not the selection."""
    day_first = _reviews().dates.day_first
    session, source = held(), (labelled, new, since, day_first, encoder)
    if session is None or session.source != source:
        fresh = scan_files(labelled, new, since=since, day_first=day_first, encoder=encoder, warn=False).state
        progress = _reviews().progress(fresh.pair.origin)
        progress.since = since
        first = next(iter(summary.standing_out(fresh.findings.scan)), TOP_ROWS)
        review = Review(fresh.pair, fresh.findings, progress.history)
        loading = session.loading if session and session.progress is progress else None
        session = _reviews().page = ScanSession(review, source, progress, first, loading=loading)
    return session


def step(action: Callable[..., object]) -> Callable[..., None]:
    """A callback that calls `action` with the session, after any ticks that were made before it."""

    def callback(*arguments: Any) -> None:
        if session := held():
            session.refusal, session.loading = "", None
            try:
                with caching(CACHE, files.cache_owner()):
                    session.apply_ticks()
                    action(session, *arguments)
            except InputError as error:
                session.refusal = error.message

    return callback


def _reviews() -> reviews.SessionReviews:
    return reviews.session_reviews(of_samples=files.cache_owner() is None)
