"""The sentences that lead each page, computed from its results."""

import math

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.detection.batch import EVIDENCE_LEVEL
from mlosr.detection.scan import Scan
from mlosr.experiments.inspection import Decisions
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
    unknown, known = counted(is_unknown.sum(), "unknown row"), counted((~is_unknown).sum(), "known row")
    return (
        f"{name} catches **{scores['detection_rate']:.0%}** of the :orange[{unknown}] and "
        f"wrongly flags **{scores['false_alarm_rate']:.0%}** of the :blue[{known}]. "
        f"Its score tells them apart **{quality(scores['auroc'])}** (AUROC\u00a0{scores['auroc']:.2f})."
    )


def ranking(table: dict[str, Scores], is_unknown: Array) -> str:
    """Of the detectors in a table that is sorted best first."""
    if not table:
        return "No detector could run on this split."
    name, scores = next(iter(table.items()))
    lead = "**Best here:** " if is_unknown.any() else ""
    return lead + detection(text.plain(name), scores, is_unknown)


def evidence(scan: Scan) -> str:
    """What a batch scan says of the batch as a whole."""
    p_value = scan.evidence_p_value
    if p_value is None or p_value > EVIDENCE_LEVEL:
        return (
            f"There is **no evidence** of anything new (p = {p_value:.2g}). "
            "New rows that make up less than about a tenth of a batch are often missed."
        )
    amount = (
        f"At least **{scan.min_new_share:.0%}** of it is new."
        if scan.min_new_share
        else "How much is unclear."
    )
    return f"The batch **differs** from the labelled rows (p ≤ {p_value:.2g}). {amount}"


def candidate_count(scan: Scan) -> str:
    found = len(scan.candidates)
    return f" **{counted(found, 'group')}** of its rows may share a label that you lack:" if found else ""


def row_outcome(detector: str, decisions: Decisions, position: int) -> str:
    outcome = {
        "caught": "is **caught**: it has :orange[an unknown label], and is flagged",
        "missed": "is **missed**: it has :orange[an unknown label], but is not flagged",
        "false_alarm": "is a **false alarm**: it has :blue[only known labels], but is flagged",
        "passed": "is **passed**: it has :blue[only known labels], and is not flagged",
    }[decisions.cell_of(position)]
    if decisions.p_values is None:
        reason = f"{text.plain(detector)} scores it {decisions.scores[position]:.2f}, and flags above 1."
    else:
        reason = f"About {decisions.p_values[position]:.1%} of known rows score as high."
    return f"**Row {decisions.problem.split.test_rows[position] + 1}** {outcome}. {reason}"


def agreement(shares: dict[str, float]) -> str:
    if math.isnan(shares["euclidean"]):
        return "The test rows do not differ in this label, so there is no agreement to measure."
    names = {"euclidean": "Euclidean", "global": "global", "local": "local"}
    return "Neighbour agreement on this label: " + " · ".join(
        f"{names[k]} **{v:.0%}**" for k, v in shares.items()
    )


def metric_learning(table: dict[str, Scores], learner: str) -> str:
    before, after = (table[f"ML-kNN, {distance}"] for distance in ("Euclidean", learner))
    if math.isnan(after["macro_auc"]):
        return "No known label is both present and absent among the rows scored. Score more rows."
    titles = {"macro_auc": "macro AUC", "average_precision": "average precision"}
    measured = [name for name in titles if not math.isnan(after[name])]
    gains, loses = (any(sign * (after[name] - before[name]) >= 0.02 for name in measured) for sign in (1, -1))
    verdict = [["makes little difference", "hurts"], ["helps", "has a mixed effect"]][gains][loses]
    changes = " and ".join(
        f"{titles[name]} from {before[name]:.3f} to **{after[name]:.3f}**" for name in measured
    )
    hint = " There is little to gain on this data: try Stripes." * (before["macro_auc"] > 0.98 and not gains)
    return f"{learner} **{verdict}** here. In place of Euclidean distance, it takes ML-kNN's {changes}.{hint}"
