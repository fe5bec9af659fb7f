"""The sentences that lead each page, computed from its results."""

import math

from mlosr._core.arrays import Array
from mlosr.experiments.scoring import Scores
from mlosr.ui import text

NOTHING_TO_FIND = "No test row has an unknown label. Hide a label in the sidebar to give a detector work."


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
    unknown, known = text.count(is_unknown.sum(), "unknown row"), text.count((~is_unknown).sum(), "known row")
    return (
        f"{name} catches **{scores['detection_rate']:.0%}** of the :orange[{unknown}] and "
        f"wrongly flags **{scores['false_alarm_rate']:.0%}** of the :blue[{known}]. "
        f"Its score tells them apart **{quality(scores['auroc'])}** (AUROC {scores['auroc']:.2f})."
    )


def metric_learning(table: dict[str, Scores]) -> str:
    before, after = (table[f"ML-kNN, {distance}"]["macro_auc"] for distance in ("Euclidean", "LSMM"))
    if math.isnan(after):
        return "No known label is both present and absent among the rows scored. Score more rows."
    change = after - before
    verdict = "helps" if change >= 0.01 else "hurts" if change <= -0.01 else "makes little difference"
    return (
        f"LSMM **{verdict}** here: ML-kNN's macro AUC is **{after:.3f}** under the learned metrics and "
        f"**{before:.3f}** under Euclidean distance, on the same features."
    )
