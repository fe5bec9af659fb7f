"""Small charts that need no script or style sheet, for the report and the pages."""

from collections.abc import Sequence

from mlosr.detection import summary
from mlosr.detection.scan import Candidate, Shift
from mlosr.drawing.colours import KNOWN, NEUTRAL, UNKNOWN
from mlosr.drawing.markup import Markup, tag

ABOUT_SHIFTS = "Grey is the share of the labelled rows, and blue that of the batch."


def sparkline(group: Candidate, width: str, height: str) -> Markup:
    """A topic's share in each period, from zero to its peak, with a dashed line where it took off."""
    first, peak = group.timeline[0].start, _peak(group)
    n_days = max((group.timeline[-1].start - first).days, 1)
    points = [
        f"{100 * (period.start - first).days / n_days:.1f},{100 * (1 - period.share / peak):.1f}"
        for period in group.timeline
    ]
    mark = f"M{100 * (summary.take_off_mark(group) - first).days / n_days:.1f},0V100"
    pen = {"fill": "none", "vector_effect": "non-scaling-stroke", "stroke_linecap": "round"}
    return tag(
        "svg",
        tag("path", d=mark, stroke=NEUTRAL, stroke_dasharray="2 3", **pen),
        tag("path", d=f"M{points[0]}L{' '.join(points)}", stroke=UNKNOWN, stroke_width="2", **pen),
        xmlns="http://www.w3.org/2000/svg",
        viewBox="-1 -6 102 112",
        preserveAspectRatio="none",
        width=width,
        height=height,
    )


def timeline(group: Candidate) -> Markup:
    """The sparkline with its dates and its scale."""
    starts = [str(period.start) for period in group.timeline]
    # A year or a month goes by its own name, not by its first day.
    for _ in range(2):
        if all(start.endswith("-01") for start in starts):
            starts = [start.removesuffix("-01") for start in starts]
    first, last = starts[0], starts[-1]
    scale = f"Share of rows, 0 to {summary.percentage(_peak(group))}"
    return tag(
        "svg",
        sparkline(group, "100%", "40"),
        tag("text", first, y="53"),
        tag("text", scale, x="50%", y="53", text_anchor="middle"),
        tag("text", last, x="100%", y="53", text_anchor="end"),
        role="img",
        aria_label=f"{scale}, from {first} to {last}. It took off on {group.since}.",
        width="100%",
        height="56",
        fill="currentColor",
        font_size="12",
        overflow="visible",
    )


def shifts(changes: Sequence[Shift]) -> Markup:
    """Two bars for each label whose share has changed, all on one scale."""
    largest = max(max(shift.training_share, shift.batch_share) for shift in changes)

    def bar(share: float, colour: str) -> Markup:
        width = f"max(1px, {share / largest:.1%})"
        return tag("div", style=f"width: {width}; height: 5px; margin-top: 1px; background: {colour}")

    items = (
        tag(
            "div",
            tag("b", shift.label),
            f" {summary.change(shift)}",
            bar(shift.training_share, NEUTRAL),
            bar(shift.batch_share, KNOWN),
        )
        for shift in changes
    )
    grid = "display: grid; grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr)); align-items: end"
    return tag("div", items, style=f"{grid}; gap: 0.4rem 1rem; font-size: 0.875rem; overflow-wrap: anywhere")


def _peak(group: Candidate) -> float:
    return max(period.share for period in group.timeline)
