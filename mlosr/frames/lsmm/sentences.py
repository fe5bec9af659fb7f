"""The sentences that the LSMM page computes."""

import math

from mlosr._core.wording import counted
from mlosr.experiment.lsmm.run import GLOBAL, lower_lambda1s
from mlosr.experiment.settings import Settings
from mlosr.frames.text import figure, plain
from mlosr.frames.verdicts import ABOVE_CHANCE, CLEAR_CHANGE
from mlosr.methods import Method
from mlosr.scoring import Scores

TITLE = "LSMM: should each label measure distance its own way?"
METRIC_NAMES = {"euclidean": "Euclidean", "global": "global", "local": "local"}
DISTANCE_AUROC = (
    "Distance AUROC is how well the distance to the nearest training rows, in the full space, tells all the "
    "unknown test rows from the known ones, where 0.5 is chance."
)
_TITLES = {"macro_auc": "macro AUC", "average_precision": "average precision"}
_CLEAR_GAIN = 0.02


def verdict(learner: str, before: Scores, after: Scores, settings: Settings) -> str:
    """Whether ML-kNN does better under the learned metric than under Euclidean distance."""
    if math.isnan(after["macro_auc"]):
        remedy = "Score all test rows" if settings["view.rows"] == "known" else "Use data with more rows"
        return f"No known label is both present and absent among the rows scored. {remedy}."
    measured = [name for name in _TITLES if not math.isnan(after[name])]
    gains, loses = (
        any(sign * (after[name] - before[name]) >= _CLEAR_GAIN for name in measured) for sign in (1, -1)
    )
    if gains:
        effect = "has a mixed effect" if loses else "helps"
    else:
        effect = "hurts" if loses else "makes little difference"
    # A small change against the verdict would read as its contradiction.
    sign = gains - loses
    steady = [
        name
        for name in measured
        if sign * (after[name] - before[name]) < 0 or figure(before[name]) == figure(after[name])
    ]
    moved = " and ".join(
        f"{_TITLES[name]} from {figure(before[name])} to **{figure(after[name])}**"
        for name in measured
        if name not in steady
    )
    left = " and ".join(f"{_TITLES[name]} near {figure(after[name])}" for name in steady)
    if not moved:
        changes = f"leaves ML-kNN's {left}"
    else:
        changes = f"takes ML-kNN's {moved}" + (f", and leaves {left}" if left else "")
    hint = " There is little to gain on this data." if has_little_to_gain(before, after) else ""
    return f"{plain(learner)} **{effect}** here. In place of Euclidean distance, it {changes}.{hint}"


def has_little_to_gain(before: Scores, after: Scores) -> bool:
    """Whether Euclidean distance is all but perfect, and the learned metric no clear gain."""
    return before["macro_auc"] > 0.98 and not any(
        after[name] - before[name] >= _CLEAR_GAIN for name in _TITLES
    )


def metric_name(title: str, label: str) -> str:
    """The words for a learned map of this label. Its title is how links name it."""
    if title == GLOBAL:
        return "global metric"
    return f"metric for {group_words(title, label) or label}"


def group_words(title: str, label: str) -> str:
    """The rows that a local metric's title names, such as "rows with the label". Empty for other titles."""
    group = title.partition(": ")[2]
    return f"{group.removesuffix(' it')} {label}" if group.endswith(" it") else group


def unknown_rows(before: float, after: float) -> str:
    """What the learned metric does to the unknown rows, from kNN distance's AUROC without and with it."""
    if math.isnan(before):
        return "Every test row has an unknown label, so there are no known rows to set them against."
    # They are judged as they are shown.
    before, after = round(before, 2), round(after, 2)
    if max(before, after) < ABOVE_CHANCE:
        return "The :orange[unknown rows] (ringed) **stand out under neither distance**."
    if round(abs(after - before), 2) < CLEAR_CHANGE:
        return "The :orange[unknown rows] (ringed) **stand out about as much** under either distance."
    effect = "brings out" if after > before else "hides" if after < ABOVE_CHANCE else "partly hides"
    return (
        f"This metric, learned from the known labels alone, **{effect}** the :orange[unknown rows] (ringed)."
    )


def nearly_global(learner: Method) -> str:
    """The note that a label's local metrics nearly equal the global one, with any remedy."""
    if learner.arguments.get("max_iter") == 0:
        return (
            "With no iterations, the local metrics are the global one. Raise Iterations to let them differ."
        )
    alike = "this label's local metrics all but equal the global one, so only that is drawn"
    if learner.key != "LSMM":
        return f"Here {alike}."
    if lower_lambda1s(learner):
        return f"At this λ₁, {alike}. Lower it to let them differ."
    return f"Even at the lowest λ₁, {alike}."


def agreement(shares: dict[str, float]) -> str:
    if math.isnan(shares["euclidean"]):
        return "The test rows do not differ in this label, so there is no agreement to measure."
    figures = ", ".join(f"{METRIC_NAMES[kind]} {share:.0%}" for kind, share in shares.items())
    return (
        "A row's K neighbours in the full space agree with it if they match it on this label. Rows with and "
        f"without the label count equally, so 50% is chance: {figures}."
    )


def gains(aucs: dict[str, tuple[float, float]]) -> str:
    changes = [after - before for before, after in aucs.values()]
    n_gaining, n_losing = (sum(sign * change >= _CLEAR_GAIN for change in changes) for sign in (1, -1))
    return (
        "Each label's AUC under Euclidean distance → under the learned metric. "
        f"Of {counted(len(aucs), 'label')}, it rises by 0.02 or more for {n_gaining}, "
        f"and falls by as much for {n_losing}."
    )
