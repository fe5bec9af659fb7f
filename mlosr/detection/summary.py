"""A batch scan in words, which the command line, the pages and notebooks share."""

from __future__ import annotations

import datetime
from typing import TYPE_CHECKING

from mlosr._core.wording import counted, excerpt, listed

if TYPE_CHECKING:
    from mlosr.detection.scan import Candidate, Scan, Shift

EVIDENCE_LEVEL = 0.05
"""A candidate, a shift or the evidence of a new label counts when its p-value is at most this."""

_MOST_LINES_OF_A_KIND = 8

SHIFTS = "Known labels whose share changed"
USUAL = "Topics that are usual for this file"
ABOUT_USUAL = (
    "These are no stronger than what earlier periods brought, or the known labels partly explain them. "
    "The least explained come first."
)
LEADS = "Unconfirmed leads"
ABOUT_LEADS = "Chance makes groups like these too, so read their rows before you believe them."


def has_evidence(scan: Scan) -> bool:
    return scan.evidence_p_value is not None and scan.evidence_p_value <= EVIDENCE_LEVEL


def is_new(scan: Scan) -> bool:
    """Whether the batch is unusual. Where every period brings something, a topic must stand out."""
    return any(one.stands_out for one in scan.candidates) if scan.drifts else has_evidence(scan)


def headline(scan: Scan) -> str:
    if is_new(scan):
        return "Something is new"
    return "Nothing unusual for this file" if has_evidence(scan) else "No evidence of anything new"


def detail(scan: Scan) -> str:
    """What follows the headline: what was found, and what earlier periods brought."""
    if not has_evidence(scan):
        return f"(p = {scan.evidence_p_value:.2g}). {_other_difference(scan)}"
    n_rows = f"of {len(scan.scores):,} rows"
    unusual = standing_out(scan).values()
    size = f"on {sum(len(one.rows) for one in unusual):,} {n_rows}"
    if scan.drifts:
        topics = counted(len(scan.candidates), "new topic") if scan.candidates else "no clear new topic"
        verb = "stands" if len(unusual) == 1 else "stand"
        verdict = (
            f" {len(unusual)} {verb} out, {size}." if unusual else " None stands out." * bool(scan.candidates)
        )
        return f"({topics}, where {earlier_periods(scan)}).{verdict}"
    if scan.candidates:
        found = f"{counted(len(scan.candidates), 'new topic')}, {size}."
    else:
        share = scan.min_new_share or 0
        found = "no one group of rows is clear enough to be a topic."
        found += f" At least {share:.0%} of the batch is new." if share >= 0.005 else ""
    earlier = f" {earlier_periods(scan).capitalize()}." if scan.backtests else ""
    return f"(p <= {scan.evidence_p_value:.2g}): {found}{earlier}"


def ranked(scan: Scan) -> dict[int, Candidate]:
    """The candidates by their numbers: those that stand out, then the rest, the least explained first."""
    if not scan.drifts:
        return numbered(scan)[0]
    return dict(
        sorted(numbered(scan)[0].items(), key=lambda one: (not one[1].stands_out, one[1].explained or 0))
    )


def standing_out(scan: Scan) -> dict[int, Candidate]:
    """The topics that stand out, as `ranked` has them. All do, if they were not judged by the past."""
    return {number: one for number, one in ranked(scan).items() if one.stands_out is not False}


def usual(scan: Scan) -> dict[int, Candidate]:
    """The other topics, as `ranked` has them."""
    return {number: one for number, one in ranked(scan).items() if one.stands_out is False}


def numbered(scan: Scan) -> tuple[dict[int, Candidate], dict[int, Candidate]]:
    """The candidates and the leads by their numbers, which run on from the first to the second."""
    return dict(enumerate(scan.candidates, 1)), dict(enumerate(scan.leads, 1 + len(scan.candidates)))


def groups(scan: Scan) -> dict[int, Candidate]:
    """The candidates and then the leads, by their numbers."""
    return dict(enumerate((*scan.candidates, *scan.leads), 1))


def most_suspicious(scan: Scan) -> list[int]:
    """The batch's rows by falling score, and in their own order where they tie."""
    return (-scan.scores).argsort(kind="stable").tolist()


def change(shift: Shift) -> str:
    verb = "grew" if shift.batch_share > shift.training_share else "shrank"
    about = "" if shift.is_counted else "about "
    return f"{verb} from {percentage(shift.training_share)} to {about}{percentage(shift.batch_share)}"


def outline(scan: Scan) -> list[str]:
    """Any detector's scan in a few lines, of which the first can stand alone."""
    first = f"Scan of {counted(len(scan.scores), 'row')}"
    flagged = f"{scan.flagged(0.1).sum():,} flagged at a false-alarm rate of 10%"
    if scan.evidence_p_value is None:
        return [f"{first}: {flagged}."]
    candidates, leads = numbered(scan)
    return [
        f"{first}. {headline(scan)} {detail(scan)}",
        f"{flagged}.",
        *_first_few([f"Topic {number}, {group_outline(group)}" for number, group in candidates.items()]),
        *(f"Unconfirmed lead {number}, {group_outline(group)}" for number, group in leads.items()),
        *_first_few([f"{excerpt(shift.label)} {change(shift)}" for shift in scan.shifts]),
        *(f"Caution: {caution}" for caution in scan.cautions),
    ]


def group_outline(group: Candidate) -> str:
    said = counted(len(group.rows), "row")
    if group.p_value is not None:
        said += f" (p = {group.p_value:.2g})"
    return f"{said}: {listed(group.top_features[:4])}" if group.top_features else said


def take_off_mark(topic: Candidate) -> datetime.date:
    """Where a timeline marks the take-off: at the first day of its period, as the period's share is drawn."""
    assert topic.since
    return max(period.start for period in topic.timeline if period.start <= topic.since)


def earlier_periods(scan: Scan) -> str:
    """Such as "2 earlier periods brought 3 and 1"."""
    *others, last = (str(one.n_topics) for one in scan.backtests)
    counts = f"{', '.join(others)} and {last}" if others else last
    brought = counts if any(one.n_topics for one in scan.backtests) else "none"
    return f"{counted(len(scan.backtests), 'earlier period')} brought {brought}"


def _first_few(lines: list[str]) -> list[str]:
    n_more = len(lines) - _MOST_LINES_OF_A_KIND
    return [*lines[:_MOST_LINES_OF_A_KIND], f"and {n_more:,} more"] if n_more > 0 else lines


def _other_difference(scan: Scan) -> str:
    if scan.shifts:
        return f"The share of {counted(len(scan.shifts), 'known label')} has changed."
    if scan.difference_p_value is not None and scan.difference_p_value <= EVIDENCE_LEVEL:
        return "The batch differs from the labelled rows, but the known labels' shares may account for that."
    return "A label on fewer than about 20 rows is often missed."


def percentage(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"
