"""The pictures that only the lessons need."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.scoring import Scores
from mlosr.workbench.experiment.problem import Problem
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels
from mlosr.workbench.figures.style import Spec
from mlosr.workbench.inspect.explanation import Reconstruction
from mlosr.workbench.learn.run import Neighbourhood, UnknownGroup


def caught_by_known_count(groups: list[UnknownGroup], false_alarm_rate: float) -> go.Figure:
    names = [f"{group.n_known} ({group.size} rows)" for group in groups]
    guess = {"color": style.THRESHOLD, "width": 3, "dash": "dash"}
    line = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": false_alarm_rate, "y1": false_alarm_rate}
    # A figure above its own bar could fall on the dashed line.
    figures = [
        style.note(f"<b>{group.caught:.0%}</b>", x=place, y=max(group.caught, false_alarm_rate), yshift=2)
        for place, group in enumerate(groups)
    ]
    caught = [group.caught for group in groups]
    return style.figure(
        [{"type": "bar", "x": names, "y": caught, "marker": {"color": style.UNKNOWN}, "hoverinfo": "skip"}],
        270,
        x=style.axis("Known digits beside the unknown one"),
        y=style.axis("Share caught", tickformat=".0%", range=[0, 1.05]),
        shapes=[line | {"line": guess}],
        annotations=figures,
    )


def weights(parts: Reconstruction, problem: Problem) -> go.Figure:
    rows = problem.split.train_rows
    trace = {
        "type": "bar",
        "x": np.searchsorted(rows, parts.training_rows) + 1,
        "y": parts.weights,
        "width": 2,
        "marker": {"color": style.KNOWN},
    }
    x = style.axis("Training row j", range=[0, len(rows) + 1])
    return style.figure([trace], 190, x=x, y=style.axis("Weight sⱼ"), margin=style.margin(top=4))


def sub_labels(names: list[str], z: Array, f: Array) -> go.Figure:
    traces = [
        {"type": "bar", "name": name, "x": names, "y": values, "marker": {"color": colour}}
        for name, values, colour in (
            ("z, from the classifier", z, style.NEUTRAL),
            ("fₖ, from the graph", f, style.ACCENT),
        )
    ]
    return style.figure(traces, 190, x=style.axis("The labels other than k"), y=style.axis("Score"))


def flattery(table: dict[str, Scores], positive: str) -> go.Figure:
    panels = Panels(2, 2, gap=0.06)
    colours = [style.ACCENT, *[style.NEUTRAL] * (len(table) - 1)]
    for title, metric in ((f"F-measure of the {positive} rows", f"f_{positive}"), ("AUROC", "auroc")):
        bars = {
            "type": "bar",
            "x": list(table),
            "y": [scores[metric] for scores in table.values()],
            "marker": {"color": colours},
            "texttemplate": "<b>%{y:.2f}</b>",
            "textposition": "outside",
            "textfont": {"size": 16},
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        panels.add([bars], f"<b>{title}</b>", style.axis("Detector"), style.axis("Score", range=[0, 1.12]))
    return panels.figure(360, showlegend=False)


def ellipses(neighbourhoods: list[Neighbourhood]) -> go.Figure:
    panels = Panels(len(neighbourhoods), len(neighbourhoods), gap=0.012)
    reach = 1.05 * max(float(np.abs(np.vstack([one.points, one.ellipse])).max()) for one in neighbourhoods)
    for near in neighbourhoods:
        points = near.points.astype(np.float32)
        groups: dict[str, tuple[Array, Spec]] = {
            "with the label": (near.has_label, {"color": style.ACCENT, "size": 5, "opacity": 0.5}),
            "without": (~near.has_label, {"color": style.NEUTRAL, "size": 3, "opacity": 0.35}),
            "targets": (
                near.targets,
                {"color": style.ACCENT, "size": 7, "line": {"color": style.NEUTRAL, "width": 1.5}},
            ),
            "imposters": (near.imposters, {"color": style.CATEGORIES[1], "size": 7, "symbol": "x"}),
            "row i": (np.array([near.anchor]), {"color": style.THRESHOLD, "size": 14, "symbol": "star"}),
        }
        traces: list[Spec] = [
            {"mode": "markers", "name": name, "x": points[rows, 0], "y": points[rows, 1], "marker": marker}
            for name, (rows, marker) in groups.items()
        ]
        outline = {
            "x": near.ellipse[:, 0],
            "y": near.ellipse[:, 1],
            "line": {"color": style.THRESHOLD, "width": 3},
        }
        traces.append({"mode": "lines", "name": "margin"} | outline)
        look = {"range": [-reach, reach], "showticklabels": False, "showgrid": False, "zeroline": False}
        x, y = (style.axis(name, constrain="domain", **look) for name in "xy")
        panels.add(traces, f"<b>{near.label}</b>", x, y, to_scale=True)
    return panels.figure(
        290,
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        margin=style.margin(bottom=62) | {"l": 34},
        plot_bgcolor=style.translucent(style.NEUTRAL, 0.08),
        hovermode=False,
    )
