"""A review in sentences for a reader who has not seen the app. `Values` are those of `as_dict`."""

from typing import Any

from mlosr._core.wording import counted
from mlosr.detection import summary
from mlosr.detection.scan import Scan

Values = dict[str, Any]

METHOD = (
    "A model is trained to tell the new rows from the labelled ones. Whatever a change in the known labels' "
    "shares can explain is set aside. New rows that are still unusual, and alike, form a group. A group's "
    "p-value says how often a batch with no new label would show one as striking: at 0.05 or less it can be "
    "a topic, and otherwise it is only a lead. Where earlier periods of the labelled rows brought topics "
    "too, one stands out only if it is stronger than those, and little like the known labels. A person "
    "decides whether a topic deserves a label. A label on fewer than about 20 rows is often missed."
)


def compared(values: Values, since: object) -> str:
    labelled, batch = values["labelled"], values["batch"]
    cut = f", from {since} on," if since else ""
    return (
        f"{counted(batch['n_rows'], 'new row')} of “{batch['name']}”{cut} were compared with "
        f"{counted(labelled['n_rows'], 'labelled row')} of “{labelled['name']}”, to see whether they need a "
        "label that does not exist yet."
    )


def finding(scan: Scan) -> str:
    """The verdict without its statistics."""
    if not summary.has_evidence(scan):
        said = "The known labels seem to be enough, though a new one on under about 20 rows is often missed."
        if scan.shifts:
            return f"{said} The share of {counted(len(scan.shifts), 'known label')} has changed."
        return said
    earlier = f" {summary.earlier_periods(scan)}." if scan.backtests else ""
    if not scan.candidates:
        return f"Some new rows are unlike the labelled ones, but they form no clear topic.{earlier}"
    unusual, topics = summary.standing_out(scan).values(), counted(len(scan.candidates), "new topic")
    size = f"on {sum(len(one.rows) for one in unusual):,} of the {len(scan.scores):,} new rows"
    if not scan.drifts:
        return f"The batch has {topics}, {size}.{earlier}"
    verdict = f"Of these, {len(unusual)} {'stands' if len(unusual) == 1 else 'stand'} out, {size}."
    found = f"The batch has {topics}, where {summary.earlier_periods(scan)}."
    return f"{found} {verdict if unusual else 'None stands out.'}"


def strength(scan: Scan) -> str:
    if scan.drifts:
        return (
            "Earlier periods of the labelled rows also differed from their own past. So a difference alone "
            "proves little, and only a topic that stands out from theirs counts as unusual."
        )
    p_value = scan.evidence_p_value or 0
    said = (
        f"Of batches with no new label, {'at most' if summary.has_evidence(scan) else 'about'} "
        f"{100 * p_value:.1f}% would look this unusual (p = {p_value:.2g}); 5% or less counts as evidence."
    )
    if not scan.candidates and (share := scan.min_new_share or 0) >= 0.005:
        return f"{said} With 95% confidence, at least {share:.0%} of the rows are of a new kind."
    return said


def history(group: Values) -> str:
    """What a group has to do with the known labels and the labelled rows."""
    said = []
    if label := group["story_under"]:
        said.append(f"It is a new story under “{label}”.")
    elif label := group["nearest_label"]:
        said.append(f"The nearest known label is “{label}”.")
    if group["since"]:
        said.append(f"It took off on {group['since']}.")
    if n_older := len(group["older_rows"]):
        said.append(f"It is like {counted(n_older, 'older labelled row')}.")
    return " ".join(said)


def status(group: Values) -> str:
    if group["status"] == "accepted":
        return f"Accepted as “{group['label']}”"
    return (
        "Dismissed in an earlier batch" if group["status"] == "dismissed before" else group["status"].title()
    )


def acceptance(accepted: Values) -> str:
    kind = "new" if accepted["is_new"] else "known"
    older = f" and {counted(n_older, 'older row')}" if (n_older := len(accepted["older_rows"])) else ""
    rows = counted(len(accepted["rows"]), "row")
    return f"{rows}{older} accepted under the {kind} label “{accepted['label']}”."


def flags(values: Values) -> str:
    return (
        "A flag only asks for a look. The bar is set so that about "
        f"{100 * values['false_alarm_rate']:.3g}% of ordinary rows are flagged too, and "
        f"{len(values['flagged']['rows']):,} of the new rows pass it."
    )


def method(values: Values) -> str:
    said = [METHOD]
    if values["encoder"]:
        said.append("Any free text was compared by meaning as well as by words.")
    said += [f"The scan was approximated for size, with {way}." for way in values["approximations"]]
    return " ".join(said)
