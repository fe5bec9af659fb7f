"""The sentences that the LSMM page computes."""

import math

from mlosr.scoring import Scores
from mlosr.workbench.settings import Settings
from mlosr.workbench.settings.kinds import Number
from mlosr.workbench.settings.parameters import PARAMETERS


def verdict(learner: str, before: Scores, after: Scores, settings: Settings) -> str:
    """Whether ML-kNN does better under the learned metric than under Euclidean distance."""
    if math.isnan(after["macro_auc"]):
        remedy = "Score all test rows" if settings["view.rows"] == "known" else "Use data with more rows"
        return f"No known label is both present and absent among the rows scored. {remedy}."
    titles = {"macro_auc": "macro AUC", "average_precision": "average precision"}
    measured = [name for name in titles if not math.isnan(after[name])]
    gains, loses = (any(sign * (after[name] - before[name]) >= 0.02 for name in measured) for sign in (1, -1))
    if gains:
        effect = "has a mixed effect" if loses else "helps"
    else:
        effect = "hurts" if loses else "makes little difference"
    changes = " and ".join(
        f"{titles[name]} from {before[name]:.3f} to **{after[name]:.3f}**" for name in measured
    )
    hint = ""
    if before["macro_auc"] > 0.98 and not gains:
        elsewhere = "" if settings["data.name"] == "stripes" else ": try Stripes"
        hint = f" There is little to gain on this data{elsewhere}."
    return f"{learner} **{effect}** here. In place of Euclidean distance, it takes ML-kNN's {changes}.{hint}"


def nearly_global(settings: Settings) -> str:
    """That the local metrics are nearly the global one, and what may part them, if anything can."""
    if settings["lsmm.max_iter"] == 0:
        return "With no iterations, the local metrics are the global one. Raise Iterations to part them."
    penalty = PARAMETERS["lsmm.lambda1"]
    assert isinstance(penalty, Number)
    if settings["lsmm.lambda1"] == penalty.low:
        return "Even at the lowest λ₁, the local metrics hardly differ from the global one."
    return "At this λ₁ the local metrics hardly differ from the global one. Lower it to part them."


def agreement(shares: dict[str, float]) -> str:
    if math.isnan(shares["euclidean"]):
        return "The test rows do not differ in this label, so there is no agreement to measure."
    names = {"euclidean": "Euclidean", "global": "global", "local": "local"}
    return "Neighbour agreement on this label: " + " · ".join(
        f"{names[k]} **{v:.0%}**" for k, v in shares.items()
    )
