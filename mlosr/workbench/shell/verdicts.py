"""The verdict on a detector, which several pages give."""

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.scoring import Scores

NOTHING_TO_FIND = (
    "No test row has an unknown label. A detector has work once a label is hidden in the sidebar, and the "
    "Data page lets its rows be tested."
)


def quality(auroc: float) -> str:
    for floor, words in (
        (0.85, "well"),
        (0.7, "fairly well"),
        (0.6, "poorly"),
        (0.4, "about as well as chance"),
    ):
        if auroc >= floor:
            return words
    return "worse than chance"


def detection(name: str, scores: Scores, is_unknown: Array) -> str:
    if not is_unknown.any():
        return (
            f"{NOTHING_TO_FIND} {name} flags **{scores['false_alarm_rate']:.0%}** of the rows all the same."
        )
    unknown, known = counted(is_unknown.sum(), "unknown row"), counted((~is_unknown).sum(), "known row")
    return (
        f"{name} catches **{scores['detection_rate']:.0%}** of the :orange[{unknown}] and "
        f"wrongly flags **{scores['false_alarm_rate']:.0%}** of the :blue[{known}]. "
        f"Its score tells them apart **{quality(scores['auroc'])}** (AUROC\u00a0{scores['auroc']:.2f})."
    )
