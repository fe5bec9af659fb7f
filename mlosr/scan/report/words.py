"""A review in sentences for a reader who has not seen the app. They are made from `as_dict`."""

from typing import Any

from mlosr._core.wording import counted

Values = dict[str, Any]

METHOD = (
    "A model is trained to tell the new rows from the labelled ones. Whatever a change in the known labels' "
    "shares can explain is set aside. New rows that still stand out, and are alike, form a group. A group's "
    "p-value says how often a batch with no new label would show one as striking: at 0.05 or less it can be "
    "a candidate, and otherwise it is only a lead. The scan cannot tell a new label from a fresh story under "
    "a known one, so a person decides. A label on fewer than about 20 rows is often missed."
)


def compared(values: Values) -> str:
    labelled, batch = values["labelled"], values["batch"]
    return (
        f"{counted(batch['n_rows'], 'new row')} of “{batch['name']}” were compared with "
        f"{counted(labelled['n_rows'], 'labelled row')} of “{labelled['name']}”, to see whether they need a "
        "label that does not exist yet."
    )


def finding(values: Values) -> str:
    """The verdict without its statistics."""
    if not values["something_is_new"]:
        said = "The known labels seem to be enough, though a new one on under about 20 rows is often missed."
        if values["shifts"]:
            return f"{said} The share of {counted(len(values['shifts']), 'known label')} has changed."
        return said
    if not (candidates := values["candidates"]):
        return "Some new rows are unlike the labelled ones, but form no clear group that could be a label."
    n_rows = sum(len(candidate["rows"]) for candidate in candidates)
    return (
        f"{n_rows:,} of the {values['batch']['n_rows']:,} new rows fall into "
        f"{counted(len(candidates), 'group')} unlike the labelled rows. "
        "Such a group is a candidate for a new label."
    )


def strength(values: Values) -> str:
    p_value = values["evidence_p_value"]
    said = (
        f"Of batches with no new label, {'at most' if values['something_is_new'] else 'about'} "
        f"{100 * p_value:.1f}% would look this unusual (p = {p_value:.2g}); 5% or less counts as evidence."
    )
    if (share := values["min_new_share"] or 0) >= 0.005:
        return f"{said} With 95% confidence, at least {share:.0%} of the rows are of a new kind."
    return said


def status(group: Values) -> str:
    if group["status"] == "accepted":
        return f"Accepted as “{group['label']}”"
    return (
        "Dismissed in an earlier batch" if group["status"] == "dismissed before" else group["status"].title()
    )


def acceptance(accepted: Values) -> str:
    kind = "new" if accepted["is_new"] else "known"
    return f"{counted(len(accepted['rows']), 'row')} accepted under the {kind} label “{accepted['label']}”."


def flags(values: Values) -> str:
    return (
        f"{len(values['flagged']['rows']):,} of the {values['batch']['n_rows']:,} new rows are flagged as "
        f"unusual. The bar is set so that about {100 * values['false_alarm_rate']:.3g}% of ordinary rows are "
        "flagged too, so a flag alone proves little."
    )


def method(values: Values) -> str:
    said = [METHOD]
    if values["encoder"]:
        said.append("Any free text was compared by meaning as well as by words.")
    said += [f"The scan was approximated for size, with {way}." for way in values["approximations"]]
    return " ".join(said)
