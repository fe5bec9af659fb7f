"""An experiment's results as plain tables, for the command line and for downloads.

`parts` names pages: any of "slan", "lsmm" and "detect".
"""

from collections.abc import Collection
from typing import Any

import pandas as pd

from mlosr._core.arrays import Array
from mlosr.data.splits import OpenSetSplit
from mlosr.scoring import Scores
from mlosr.workbench.detect.run import run_detectors
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.experiment.row_text import label_names
from mlosr.workbench.lsmm.embeddings import embed
from mlosr.workbench.lsmm.run import run_lsmm
from mlosr.workbench.slan.run import run_slan


def metric_tables(
    experiment: Experiment, parts: Collection[str]
) -> tuple[dict[str, dict[str, Scores]], list[str]]:
    """The tables that those pages show, by name, and what the pages would say beside them."""
    tables: dict[str, dict[str, Scores]] = {}
    remarks = experiment.problem.cautions()
    if "slan" in parts:
        slan = run_slan(experiment)
        tables |= {"recognition": slan.recognition_table(), "classification": slan.classification_table()}
        remarks += [
            *slan.cautions(),
            *(f"SLAN is approximated: {way}." for way in slan.model.approximations_),
        ]
    if "lsmm" in parts:
        lsmm = run_lsmm(experiment)
        tables["neighbours"] = lsmm.table(experiment.settings["view.rows"])
        remarks += [f"LSMM is approximated: {way}." for way in lsmm.learned.approximations_]
    if "detect" in parts:
        detect = run_detectors(experiment)
        tables["detectors"] = detect.titled(detect.scores()) | detect.trivial_answers()
        remarks += [*detect.cautions, *(f"Approximated, {way}." for way in detect.approximations())]
    return tables, remarks


def per_row(experiment: Experiment, parts: Collection[str]) -> pd.DataFrame:
    """A line for each test row."""
    split = experiment.problem.split
    columns = _identify(split)
    if "slan" in parts:
        slan = run_slan(experiment)
        columns |= {
            "SLAN: predicted labels": _joined(slan.predicted, split.known_labels),
            "SLAN's vote: score": slan.unknown_scores,
            "SLAN's vote: votes": slan.votes,
            "SLAN's vote: flagged": slan.flagged,
        }
        columns |= {
            f"residual: {name}": r for name, r in zip(split.known_labels, slan.residuals.T, strict=True)
        }
    if "lsmm" in parts:
        lsmm = run_lsmm(experiment)
        for pair, scores in lsmm.decisions.items():
            columns[f"{lsmm.title(*pair)}: predicted labels"] = _joined(scores > 0, split.known_labels)
    if "detect" in parts:
        detect = run_detectors(experiment)
        for key, scan in detect.scans.items():
            title = detect.methods[key].title
            found = {"score": scan.scores, "p-value": scan.p_values, "flagged": detect.flags(key)}
            columns |= {f"{title}: {name}": values for name, values in found.items()}
    return pd.DataFrame(columns)


def embedding_coordinates(experiment: Experiment) -> pd.DataFrame:
    """A line for each point of the LSMM page's panels."""
    problem, settings = experiment.problem, experiment.settings
    label = problem.label_index(settings["view.label"])
    layouts = embed(problem, experiment.metric_learner, label, settings["view.projection"])
    rows = pd.DataFrame(_identify(problem.split)).iloc[layouts.rows]
    return pd.concat(
        rows.assign(metric=panel.title, x=panel.points[:, 0], y=panel.points[:, 1])
        for panel in layouts.panels
    )


def _identify(split: OpenSetSplit) -> dict[str, Any]:
    return {
        "row": split.test_rows + 1,
        "known labels": _joined(split.Y_test, split.known_labels),
        "unknown labels": _joined(split.Y_unknown, split.unknown_labels),
    }


def _joined(Y: Array, names: tuple[str, ...]) -> list[str]:
    return ["; ".join(label_names(row, names)) for row in Y]
