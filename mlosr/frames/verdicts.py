"""The verdict on a detector, which several pages give."""

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.frames.text import filled, percent, plain
from mlosr.scoring import Scores

NOTHING_TO_FIND = (
    "No test row has an unknown label. A detector has work once a label is hidden in the data choices, "
    "and the Data page lets its rows be tested."
)


FAIRLY_WELL, ABOVE_CHANCE = 0.7, 0.6
CLEAR_CHANGE = 0.05
"""The least difference between two AUROCs that a sentence calls a change."""

QUALITIES = (
    (0.85, "well"),
    (FAIRLY_WELL, "fairly well"),
    (ABOVE_CHANCE, "poorly"),
    (0.4, "about as well as chance"),
    (0, "worse than chance"),
)
"""The words for an AUROC, each after the least that earns it."""


def quality(auroc: float) -> str:
    """The AUROC in words. It is judged as it is shown, to two decimals."""
    return next(words for floor, words in QUALITIES if round(float(auroc), 2) >= floor)


def template(name: str, is_unknown: Array) -> str:
    """The verdict, with fields for the words that a threshold changes. verdicts.js fills them too."""
    if not is_unknown.any():
        return f"{NOTHING_TO_FIND} {plain(name)} flags **{{alarms}}** of the rows, all of which are known."
    unknown, known = counted(is_unknown.sum(), "unknown row"), counted((~is_unknown).sum(), "known row")
    return (
        f"{plain(name)} catches **{{caught}}** of the :orange[{unknown}] and wrongly flags **{{alarms}}** "
        f"of the :blue[{known}]. Its score tells them apart **{{quality}}** (AUROC\u00a0{{auroc}})."
    )


def detection(name: str, scores: Scores, is_unknown: Array) -> str:
    """The verdict as a sentence."""
    words = {"alarms": percent(scores["false_alarm_rate"])}
    if is_unknown.any():
        auroc = scores["auroc"]
        words |= {
            "caught": percent(scores["detection_rate"]),
            "quality": quality(auroc),
            "auroc": f"{auroc:.2f}",
        }
    return filled(template(name, is_unknown), words)
