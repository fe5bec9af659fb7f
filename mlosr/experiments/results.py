"""An experiment's results as plain tables, for the command line and for downloads.

`parts` names pages: any of "slan", "lsmm" and "detect".
"""

from collections.abc import Collection
from typing import Any

import pandas as pd

from mlosr._core.arrays import Array
from mlosr.experiments.detect_run import run_detectors
from mlosr.experiments.lsmm_run import run_lsmm
from mlosr.experiments.lsmm_views import embeddings
from mlosr.experiments.problem import prepare
from mlosr.experiments.row_text import label_names
from mlosr.experiments.scoring import Scores
from mlosr.experiments.settings import Settings
from mlosr.experiments.slan_run import run_slan


def metric_tables(
    settings: Settings, parts: Collection[str]
) -> tuple[dict[str, dict[str, Scores]], list[str]]:
    """The tables that those pages show, by name, and what the pages would say beside them."""
    tables: dict[str, dict[str, Scores]] = {}
    remarks = prepare(settings).cautions()
    if "slan" in parts:
        slan = run_slan(settings)
        tables |= {"recognition": slan.recognition_table(), "classification": slan.classification_table()}
        remarks += [
            *slan.cautions(),
            *(f"SLAN is approximated: {way}." for way in slan.model.approximations_),
        ]
    if "lsmm" in parts:
        lsmm = run_lsmm(settings)
        tables["neighbours"] = lsmm.table(settings["view.rows"])
        remarks += [f"LSMM is approximated: {way}." for way in lsmm.learned.approximations_]
    if "detect" in parts:
        detect = run_detectors(settings)
        tables["detectors"] = detect.table() | detect.trivial_answers()
        remarks += [*detect.cautions, *(f"Approximated, {way}." for way in detect.approximations())]
    return tables, remarks


def per_row(settings: Settings, parts: Collection[str]) -> pd.DataFrame:
    """A line for each test row."""
    split = prepare(settings).split
    columns = _identify(settings)
    if "slan" in parts:
        slan = run_slan(settings)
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
        for name, scores in run_lsmm(settings).decisions.items():
            columns[f"{name}: predicted labels"] = _joined(scores > 0, split.known_labels)
    if "detect" in parts:
        detect = run_detectors(settings)
        for title, scan in detect.scans.items():
            found = {"score": scan.scores, "p-value": scan.p_values, "flagged": detect.flags(title)}
            columns |= {f"{title}: {name}": values for name, values in found.items()}
    return pd.DataFrame(columns)


def embedding_coordinates(settings: Settings) -> pd.DataFrame:
    """A line for each point of the LSMM page's panels."""
    layouts = embeddings(settings, prepare(settings).label_index(settings["view.label"]))
    rows = pd.DataFrame(_identify(settings)).iloc[layouts.rows]
    return pd.concat(
        rows.assign(metric=panel.title, x=panel.points[:, 0], y=panel.points[:, 1])
        for panel in layouts.panels
    )


def _identify(settings: Settings) -> dict[str, Any]:
    split = prepare(settings).split
    return {
        "row": split.test_rows + 1,
        "known labels": _joined(split.Y_test, split.known_labels),
        "unknown labels": _joined(split.Y_unknown, split.unknown_labels),
    }


def _joined(Y: Array, names: tuple[str, ...]) -> list[str]:
    return ["; ".join(label_names(row, names)) for row in Y]
