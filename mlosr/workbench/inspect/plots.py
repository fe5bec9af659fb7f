"""The map of the test rows, and the pictures that explain one of them."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.data.row_text import describe_row
from mlosr.detection.occlusion import Reasons
from mlosr.drawing.scripts import packed
from mlosr.experiment.inspect.explanation import Reconstruction
from mlosr.experiment.inspect.reasons import BLOCKS_ACROSS, FEATURES_OF_A_BLOCK, has_colour_blocks
from mlosr.experiment.inspect.run import Detections, Region, RowMap, Selection
from mlosr.experiment.problem import Problem
from mlosr.workbench.figures import style
from mlosr.workbench.figures.rows import gallery

_LARGEST_GAIN = 4
_N_BARS = 6
_FAINTEST_MARK = 0.2


def counts(detections: Detections, selection: Selection) -> dict[str, Any]:
    """The data of counts.js."""
    return _outcomes(detections, selection, slice(None))


def verdict(detections: Detections, selection: Selection, if_flagged: str, if_not: str) -> dict[str, Any]:
    """The data of verdict.js, given the answer for each side of the threshold."""
    position = selection.position
    return _outcomes(detections, selection, slice(position, position + 1)) | {
        "frame": {"answer": if_flagged if detections.flagged[position] else if_not},
        "ifFlagged": if_flagged,
        "ifNot": if_not,
    }


def row_map(
    detections: Detections, selection: Selection, layout: RowMap, drawn: Array, region: Region | None
) -> dict[str, Any]:
    """The data of map.js. `drawn` says which of the layout's rows get a point."""
    rows, positions = detections.problem.split.test_rows, layout.positions[drawn]
    data = _outcomes(detections, selection, positions) | {
        "rows": rows[positions].tolist(),
        "x": layout.points[drawn, 0].tolist(),
        "y": layout.points[drawn, 1].tolist(),
        "axes": list(layout.axis_titles),
        "chosen": int(rows[selection.position]),
    }
    if selection.is_lasso:
        data["lassoed"] = rows[selection.listed].tolist()
    if region:
        x, y = region.x.tolist(), region.y.tolist()
        data["region"] = {"x": x, "y": y, "flaggedFrom": packed(region.flagged_from)}
        data["bounds"] = [x[0], x[-1], y[0], y[-1]]
    return data


def _outcomes(detections: Detections, selection: Selection, positions: Array | slice) -> dict[str, Any]:
    return {
        "slider": detections.slider,
        "level": detections.level,
        "flaggedFrom": packed(detections.flagged_from[positions]),
        "isUnknown": detections.problem.split.is_unknown[positions].astype(int).tolist(),
        "cell": selection.cell,
    }


def marked_row(problem: Problem, position: int, reasons: Reasons) -> dict[str, Any]:
    """The data of reasons.js. A mark's strength is the fall in score without that part, over the largest."""
    row = problem.split.test_rows[position]
    (card,) = problem.deck().cards([row])
    falls = list(zip(reasons.parts, reasons.falls, strict=True))
    marks = [(part, fall / falls[0][1]) for part, fall in falls if fall >= _FAINTEST_MARK * falls[0][1]]
    change = "without it" if all(part.word for part in reasons.parts[:_N_BARS]) else "if it were as usual"
    data = {
        "card": card,
        "bars": [{"name": part.name, "fall": fall} for part, fall in falls[:_N_BARS]],
        "axis": f"Fall in the score {change}",
    }
    if "text" in card:
        card["text"] = _row_in_words(problem, row, reasons)
        # A word that is marked twice keeps the later strength.
        return data | {"words": [[part.word or part.name.lower(), share] for part, share in marks[::-1]]}
    if has_colour_blocks(problem):
        cells = [[part.columns[0] // FEATURES_OF_A_BLOCK, share] for part, share in marks]
        return data | {"grid": {"columns": BLOCKS_ACROSS, "rows": BLOCKS_ACROSS, "cells": cells}}
    if "photo" in card:
        return data
    n_features = len(problem.data.feature_names)
    columns, cells = card.get("width", n_features), [[part.columns[0], share] for part, share in marks]
    return data | {"grid": {"columns": columns, "rows": n_features // columns, "cells": cells}}


def _row_in_words(problem: Problem, row: int, reasons: Reasons) -> str:
    """The cells that have a bar or, if any bar is not a cell, the whole row."""
    parts = reasons.parts[:_N_BARS]
    cells = [
        f"{part.name} = {_cell(part.values[0])} (usually {_cell(part.values[1])})"
        for part in parts
        if part.values
    ]
    if problem.row_view == "values" and len(cells) == len(parts) > 0:
        return "\n".join(cells)
    return describe_row(problem.data, row, problem.row_view, 200)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "(blank)"
    return f"{value:.3g}" if isinstance(value, float | np.floating) else str(value)


def largest_left_overs(reconstruction: Reconstruction, count: int = 12) -> go.Figure:
    top = np.argsort(-np.abs(reconstruction.left_over[: reconstruction.n_readable]), kind="stable")[:count]
    parts = {
        "the row": (reconstruction.row, style.NEUTRAL),
        "rebuilt": (reconstruction.rebuilt, style.KNOWN),
        "left over": (reconstruction.left_over, style.UNKNOWN),
    }
    traces = [
        {"type": "bar", "name": name, "y": values[top], "marker": {"color": colour}}
        for name, (values, colour) in parts.items()
    ]
    x = style.axis("Feature", **style.named_ticks(reconstruction.feature_names[top], 18))
    return style.figure(traces, 230, x=x, y=style.axis("Value"))


def reconstruction(parts: Reconstruction, view: str) -> go.Figure:
    titles = ["<b>The row</b>", "<b>= rebuilt from training rows</b>", "<b>+ left over</b>"]
    X = np.array([parts.row, parts.rebuilt, parts.left_over])
    # On the row's own scale, a faint peak or digit would not show.
    gain = round(
        np.abs(parts.row).max() / max(parts.left_over.max(), np.abs(parts.row).max() / _LARGEST_GAIN, 1e-12)
    )
    if gain > 1:
        X[2] *= gain
        titles[2] += f" (drawn × {gain})"
    return gallery(X, titles, view, colours=(style.ACCENT, style.KNOWN, style.UNKNOWN))
