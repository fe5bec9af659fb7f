"""The data of the scripts in pictures/. Unless `is_shown`, each leaves out what gives the answer away."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr.data.synthetic import COLLAGE_SHAPE
from mlosr.detection.scan import Scan
from mlosr.drawing import colours
from mlosr.drawing.scripts import packed
from mlosr.experiment.inspect.explanation import Reconstruction
from mlosr.experiment.inspect.run import Detections
from mlosr.experiment.learn.margins import Margins
from mlosr.experiment.learn.run import UnknownGroup, sub_labels
from mlosr.experiment.problem import Problem
from mlosr.experiment.slan import SlanRun
from mlosr.frames.row_labels import roles
from mlosr.scoring import Scores

FOLDER = Path(__file__).with_name("pictures")

Data = dict[str, Any]

_PARTITIONS = {
    "semantic": ("LSMM-SE", "A metric for the rows with the label, and one for the rest"),
    "cluster": ("LSMM-CL", "A metric for each k-means cluster"),
}


def masking(problem: Problem, groups: list[UnknownGroup], rate: float, is_shown: bool) -> Data:
    described = [
        {
            "name": f"{group.n_known} ({group.size} rows)",
            "caught": group.caught if is_shown else None,
            "pixels": problem.data.X[group.example].reshape(COLLAGE_SHAPE).tolist(),
            "labels": roles(problem, group.example),
        }
        for group in groups
    ]
    return {"groups": described, "rate": rate}


def reconstruction(problem: Problem, parts: Reconstruction, is_shown: bool) -> Data:
    rows = problem.split.train_rows
    given = {"row": parts.row.tolist(), "nTraining": len(rows)}
    if not is_shown:
        return given
    weights = np.column_stack([np.searchsorted(rows, parts.training_rows) + 1, parts.weights])
    return given | {
        "rebuilt": parts.rebuilt.tolist(),
        "leftOver": parts.left_over.tolist(),
        "weights": weights.tolist(),
    }


def opinions(run: SlanRun, position: int, k: int, is_shown: bool) -> Data:
    return {
        "others": np.delete(run.problem.split.known_labels, k).tolist(),
        "z": np.delete(run.label_scores[position], k).tolist(),
        "f": sub_labels(run, position, k).tolist(),
        "position": position,
        "k": k,
        "isShown": is_shown,
    }


def trivial_baselines(table: Mapping[str, Scores], positive: str, is_shown: bool) -> Data:
    """The data of trivial_baselines.js. The first detector's F-measure is always shown, as the reference."""
    f, auroc = ([scores[metric] for scores in table.values()] for metric in (f"f_{positive}", "auroc"))
    withheld = [None] * len(table)
    return {
        "names": list(table),
        "metrics": [
            {
                "title": f"F-measure of the {positive} rows",
                "values": f if is_shown else [f[0], *withheld[1:]],
            },
            {"title": "AUROC", "values": auroc if is_shown else withheld},
        ],
    }


def margins(by_partition: Mapping[str, Margins], is_shown: bool) -> Data:
    panels = []
    for partition, learned in by_partition.items():
        title, groups = _PARTITIONS[partition]
        anchors = []
        for row in learned.typical_rows():
            target, imposter = learned.partners[row].tolist()
            shape = dict(zip(("radii", "degrees"), learned.ellipse(row), strict=True)) if is_shown else {}
            anchors.append({"row": row, "target": target, "imposter": imposter, **shape})
        is_crowded = learned.is_inside[:, 1].tolist() if is_shown else None
        border = _border(learned) if partition == "cluster" else None
        panels.append(
            {"title": title, "groups": groups, "border": border, "anchors": anchors, "isCrowded": is_crowded}
        )
    rows = {"points": learned.X, "hasLabel": learned.has_label, "targets": learned.partners[:, 0]}
    return {name: values.tolist() for name, values in rows.items()} | {"panels": panels}


def _border(learned: Margins) -> list[list[float]]:
    """Two far points of the line that is equally near to both clusters' centres."""
    first, second = (learned.X[learned.groups == group].mean(axis=0) for group in (0, 1))
    along = (second - first)[::-1] * (1, -1)
    return [((first + second) / 2 + reach * along).tolist() for reach in (-10, 10)]


def curves(problem: Problem, found: Mapping[str, Detections], is_shown: bool) -> Data:
    detectors = [
        {"name": name, "colour": colour, "scores": packed(one.scores), "flagged": one.flagged.tolist()}
        for (name, one), colour in zip(found.items(), colours.CATEGORIES, strict=False)
    ]
    return {"isUnknown": problem.split.is_unknown.tolist(), "detectors": detectors if is_shown else []}


def shares(problem: Problem, batch: Array, scan: Scan, is_shown: bool) -> Data:
    split = problem.split
    arrows = {one.label: "▲" if one.batch_share > one.training_share else "▼" for one in scan.shifts}
    return {
        "names": split.known_labels,
        "training": split.Y_train.mean(axis=0).tolist(),
        "batch": split.Y_test[batch].mean(axis=0).tolist() if is_shown else [],
        "changes": [arrows.get(name) for name in split.known_labels] if is_shown else [],
    }
