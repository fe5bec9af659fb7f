"""The sentences that the LSMM page computes."""

import math

from mlosr.scoring import Scores


def verdict(learner: str, before: Scores, after: Scores) -> str:
    """Whether ML-kNN does better under the learned metric than under Euclidean distance."""
    if math.isnan(after["macro_auc"]):
        return "No known label is both present and absent among the rows scored. Score more rows."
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
        hint = " There is little to gain on this data: try Stripes."
    return f"{learner} **{effect}** here. In place of Euclidean distance, it takes ML-kNN's {changes}.{hint}"


def agreement(shares: dict[str, float]) -> str:
    if math.isnan(shares["euclidean"]):
        return "The test rows do not differ in this label, so there is no agreement to measure."
    names = {"euclidean": "Euclidean", "global": "global", "local": "local"}
    return "Neighbour agreement on this label: " + " · ".join(
        f"{names[k]} **{v:.0%}**" for k, v in shares.items()
    )
