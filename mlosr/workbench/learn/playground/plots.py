"""What the Playground's scripts are given."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr.drawing.scripts import packed
from mlosr.experiment.learn.painted_rows import MAX_ROWS, UNKNOWN_BIT
from mlosr.experiment.learn.playground import Ellipse, GridOutputs, Training
from mlosr.experiment.settings.lessons import PLANE_SIZE
from mlosr.slan import vote

FOLDER = Path(__file__).parent

_SLIDER_TAUS = np.arange(101) / 100


def plane(rows: Array, test_row: Sequence[int]) -> dict[str, Any]:
    """The drawing alone, with no answer."""
    return {"size": PLANE_SIZE, "maxRows": MAX_ROWS, "rows": rows.tolist(), "testRow": list(test_row)}


def ellipses(margins: Sequence[Ellipse]) -> list[dict[str, Any]]:
    return [asdict(one) | {"centre": one.centre.tolist(), "radii": one.radii.tolist()} for one in margins]


def reconstruction_weights(rows: Array, grid_outputs: GridOutputs) -> dict[str, Any]:
    """The weights of a test row at every place, as a CSR matrix whose columns are the drawing's rows."""
    S = grid_outputs.weights
    return {
        "starts": S.indptr.tolist(),
        "rows": np.flatnonzero(rows[:, 2] < UNKNOWN_BIT)[S.indices].tolist(),
        "weights": S.data.round(4).tolist(),
    }


def votes(training: Training, grid_outputs: GridOutputs) -> dict[str, Any]:
    """The residuals at every place, and ρₖ at every τ that the slider can show."""
    model = grid_outputs.model
    taus = np.append(_SLIDER_TAUS, model.tau)
    return {
        "labels": training.labels.tolist(),
        "needed": vote.votes_needed(model.thresholds_),
        "residuals": packed(grid_outputs.residuals),
        "taus": taus.tolist(),
        "thresholds": vote.thresholds(model.training_residuals_, training.Y, taus).tolist(),
    }
