"""The verdict on a detector, which several pages give."""

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.scoring import Scores
from mlosr.workbench.shell.text import percent

NOTHING_TO_FIND = (
    "No test row has an unknown label. A detector has work once a label is hidden in the data choices, "
    "and the Data page lets its rows be tested."
)


QUALITIES = (
    (0.85, "well"),
    (0.7, "fairly well"),
    (0.6, "poorly"),
    (0.4, "about as well as chance"),
    (0, "worse than chance"),
)
"""The words for an AUROC, each after the least that earns it."""


def quality(auroc: float) -> str:
    """The AUROC in words. It is judged as it is shown, to two decimals."""
    return next(words for floor, words in QUALITIES if round(float(auroc), 2) >= floor)


def detection(name: str, scores: Scores, is_unknown: Array) -> str:
    """The verdict as a sentence. drawing/scores.js rewrites its figures by position, so keep their order."""
    false_alarms = percent(scores["false_alarm_rate"])
    if not is_unknown.any():
        return f"{NOTHING_TO_FIND} {name} flags **{false_alarms}** of the rows, all of which are known."
    unknown, known = counted(is_unknown.sum(), "unknown row"), counted((~is_unknown).sum(), "known row")
    return (
        f"{name} catches **{percent(scores['detection_rate'])}** of the :orange[{unknown}] and "
        f"wrongly flags **{false_alarms}** of the :blue[{known}]. "
        f"Its score tells them apart **{quality(scores['auroc'])}** (AUROC\u00a0{scores['auroc']:.2f})."
    )
