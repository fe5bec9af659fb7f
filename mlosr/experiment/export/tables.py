"""An experiment's results as plain tables, for the command line and for downloads.

`parts` names pages: any of "slan", "lsmm" and "detect".
"""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr.data.row_text import label_names
from mlosr.experiment import Experiment
from mlosr.experiment.detect import run_detectors
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.problem import Problem
from mlosr.experiment.slan import run_slan
from mlosr.scoring import Scores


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
    """A line for each test row, with all that is needed to compute those pages' tables again."""
    split = experiment.problem.split
    columns = _identify(experiment.problem)
    # A label's name may hold the separator of the lists, so each label has columns of its own, at the end.
    details: dict[str, Any] = {"is unknown": split.is_unknown}
    details |= _by_label("true", split.Y_test, split.known_labels)
    details |= _by_label("true", split.Y_unknown, split.unknown_labels)
    if "slan" in parts:
        slan = run_slan(experiment)
        columns |= {
            "SLAN: predicted labels": _joined(slan.predicted, split.known_labels),
            "SLAN's vote: score": slan.unknown_scores,
            "SLAN's vote: votes": slan.votes,
            "SLAN's vote: flagged": slan.flagged,
        }
        columns |= _by_label("residual", slan.residuals, split.known_labels)
        frequencies = np.broadcast_to(split.Y_train.mean(axis=0), split.Y_test.shape)
        details |= _by_label("SLAN: label score", slan.label_scores, split.known_labels)
        details |= _by_label("Frequency: label score", frequencies, split.known_labels)
    if "lsmm" in parts:
        lsmm = run_lsmm(experiment)
        for pair, scores in lsmm.decisions.items():
            columns[f"{lsmm.title(*pair)}: predicted labels"] = _joined(scores > 0, split.known_labels)
            details |= _by_label(f"{lsmm.title(*pair)}: label score", scores, split.known_labels)
    if "detect" in parts:
        detect = run_detectors(experiment)
        for key, scan in detect.scans.items():
            title = detect.methods[key].title
            found = {"score": scan.scores, "p-value": scan.p_values, "flagged": detect.flags(key)}
            columns |= {f"{title}: {name}": values for name, values in found.items()}
            if detect.methods[key].sees_batch:
                groups = scan.to_frame()
                details |= {f"{title}: {kind}": groups[kind] for kind in ("candidate", "lead")}
        details["false alarms accepted"] = detect.false_alarm_rate
    return pd.DataFrame(columns | details)


def embedding_coordinates(experiment: Experiment) -> pd.DataFrame:
    """A line for each test row in each of the LSMM page's panels, which may show only a sample."""
    embeddings = Embeddings.of(experiment)
    rows = pd.DataFrame(_identify(experiment.problem))
    return pd.concat(
        rows.assign(metric=title, x=layout.all_test[:, 0], y=layout.all_test[:, 1])
        for title, layout in embeddings.panels().items()
    )


def _identify(problem: Problem) -> dict[str, Any]:
    split = problem.split
    return {
        "row": problem.row_numbers[split.test_rows],
        "known labels": _joined(split.Y_test, split.known_labels),
        "unknown labels": _joined(split.Y_unknown, split.unknown_labels),
    }


def _by_label(prefix: str, values: Array, names: tuple[str, ...]) -> dict[str, Array]:
    return {f"{prefix}: {name}": column for name, column in zip(names, values.T, strict=True)}


def _joined(Y: Array, names: tuple[str, ...]) -> list[str]:
    return ["; ".join(label_names(row, names)) for row in Y]
