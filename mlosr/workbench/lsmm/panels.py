"""What glide.js draws: a panel's points at each of its stops."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.lsmm.layouts import EmbeddingLayout
from mlosr.workbench.figures import style

_PALETTES = {"label": (style.NEUTRAL, style.ACCENT), "unknown": (style.KNOWN, style.UNKNOWN)}


def panel(
    embeddings: Embeddings,
    layouts: Sequence[EmbeddingLayout],
    title: str,
    colours: dict[str, Array],
    colour_by: str,
    neighbours: Array,
) -> dict[str, Any]:
    """The test rows shown, and then the chosen row's `neighbours`, which are training rows."""
    split = embeddings.problem.split
    palette = _PALETTES.get(colour_by, style.CATEGORIES)
    groups: list[dict[str, Any]] = [
        {"name": name, "colour": colour} for name, colour in zip(colours, palette, strict=False)
    ]
    diamond = {"shape": "diamond", "size": 3.6, "opacity": 1}
    groups += [
        diamond | {"colour": style.NEUTRAL, "name": "neighbour" if len(neighbours) else None},
        diamond | {"colour": style.ACCENT if colour_by == "label" else style.NEUTRAL},
    ]
    linked = split.train_rows[neighbours].tolist()
    return {
        "title": title,
        "axes": layouts[-1].axis_titles(),
        "rows": split.test_rows[embeddings.rows].tolist() + linked,
        "linked": linked,
        "groups": groups,
        "group": np.argmax(list(colours.values()), axis=0).tolist()
        + (len(colours) + split.Y_train[neighbours, embeddings.label]).tolist(),
        "frames": [
            np.vstack([layout.test, layout.training[neighbours]]).round(3).tolist() for layout in layouts
        ],
    }
