"""The numbers from which pictures.js draws, at any false-alarm rate."""

from pathlib import Path
from typing import Any

import numpy as np

from mlosr.drawing.scripts import packed
from mlosr.experiment.detect import DetectRun
from mlosr.workbench.figures import style

SCRIPT = Path(__file__).with_name("pictures.js")


def detectors_data(run: DetectRun) -> dict[str, Any]:
    places, n_colours = {key: place for place, key in enumerate(run.methods)}, len(style.CATEGORIES)
    detectors = [
        {
            "name": run.methods[key].title,
            "colour": style.CATEGORIES[places[key] % n_colours],
            "dashed": places[key] >= n_colours,
            "scores": packed(scan.scores),
            "pValues": packed(scan.p_values),
        }
        for key, scan in run.scans.items()
    ]
    return {
        "isUnknown": run.problem.split.is_unknown.astype(int).tolist(),
        "rate": run.false_alarm_rate,
        "detectors": detectors,
        "groups": [
            {"name": name, "rows": np.flatnonzero(has).tolist()} for name, has in run.unknown_groups()
        ],
    }
