"""Histograms of SLAN's residuals against ρₖ. They carry bins, not rows."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.experiments.slan_run import SlanRun
from mlosr.plots import style
from mlosr.plots.style import Spec

MAX_SMALL_MULTIPLES = 24

_LEGEND = {
    "training": "training rows with the label",
    "known": "known test rows",
    "unknown": "unknown test rows",
}


def one_label(run: SlanRun, label: int) -> go.Figure:
    name = style.plain(run.problem.split.known_labels[label])
    title = f"Residual rₖ for {name} (log scale)"
    return _large(run.residual_groups(label), run.model.thresholds_[label], title, "ρₖ = {:.3g}", "votes")


def deciding_ratio(run: SlanRun, height: int) -> go.Figure:
    is_unknown = run.problem.split.is_unknown
    groups = {"known": run.unknown_scores[~is_unknown], "unknown": run.unknown_scores[is_unknown]}
    return _large(groups, 1.0, "SLAN's score (log scale)", "threshold", "called", height)


def all_labels(run: SlanRun) -> go.Figure:
    split = run.problem.split
    commonest = run.voters[np.argsort(-split.Y_train.sum(axis=0)[run.voters], kind="stable")]
    labels = np.sort(commonest[:MAX_SMALL_MULTIPLES])
    n_columns = 3 if len(labels) in (5, 6, 9) else min(4, len(labels))
    n_rows = -(-len(labels) // n_columns)
    traces, shapes, titles, axes = [], [], [], {}
    for position, (suffix, x, y) in enumerate(style.grid(len(labels), n_columns, gaps=(0.03, 0.5 / n_rows))):
        label = labels[position]
        groups, rho = run.residual_groups(label), run.model.thresholds_[label]
        edges = _edges(groups, rho, n_bins=24)
        on_axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": not position}
        traces += [trace | on_axes for trace in _histograms(groups, edges)]
        shapes.append(style.vertical_line(rho, suffix))
        shares = _shares({role: groups[role] for role in ("known", "unknown")}, rho, above=True, named=False)
        name = style.plain(split.known_labels[label], 24)
        titles.append(style.panel_title(f"{name}<br>above ρₖ: {shares}", suffix, size=12))
        in_last_row, in_first_column = position >= len(labels) - n_columns, position % n_columns == 0
        axes[f"xaxis{suffix}"] = x | style.axis("Residual rₖ" * in_last_row, **_log_axis(edges, n_ticks=3))
        axes[f"yaxis{suffix}"] = y | style.axis(
            "Share" * in_first_column, showticklabels=False, showgrid=False
        )
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top"}
    margin = {"l": 10, "r": 10, "t": 66, "b": 10}
    return style.figure(
        traces, 70 + 130 * n_rows, shapes=shapes, annotations=titles, legend=legend, margin=margin, **axes
    )


def _large(
    groups: dict[str, Array], threshold: float, title: str, mark: str, verb: str, height: int = 290
) -> go.Figure:
    edges = _edges(groups, threshold, n_bins=48)
    corner = {"xref": "paper", "yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 18, "showarrow": False}
    notes = [
        {"text": f"◀ {verb} known<br>{_shares(groups, threshold, above=False)}", "x": 0, "align": "left"}
        | corner,
        {"text": f"{verb} unknown ▶<br>{_shares(groups, threshold, above=True)}", "x": 1, "align": "right"}
        | corner,
    ]
    if np.isnan(threshold):
        notes = []
    else:
        text = style.coloured(mark.format(threshold), style.THRESHOLD)
        notes.append(
            corner | {"text": text, "xref": "x", "x": np.log10(threshold), "xanchor": "center", "yshift": 0}
        )
    return style.figure(
        _histograms(groups, edges),
        height,
        x=style.axis(title, **_log_axis(edges, n_ticks=8)),
        y=style.axis("Share of the group", tickformat=".0%", rangemode="tozero"),
        shapes=[style.vertical_line(threshold)] if notes else [],
        annotations=notes,
        showlegend=not notes,
        margin={"l": 10, "r": 10, "t": 62, "b": 10},
    )


def _edges(groups: dict[str, Array], threshold: float, n_bins: int) -> Array:
    """Equal on a log scale. They stay put as the threshold moves, unless it leaves them."""
    low, high = np.quantile(np.concatenate(list(groups.values())), [0.005, 0.998]).clip(1e-12)
    low, high = np.fmin(max(low, high * 1e-6), threshold), np.fmax(high, threshold)
    return np.geomspace(low / 1.2, high * 1.2, n_bins + 1)


def _log_axis(edges: Array, n_ticks: int) -> Spec:
    low, high = np.log10(edges[[0, -1]])
    powers = 10.0 ** np.arange(np.floor(low), np.ceil(high) + 1)
    for digits in ([1, 1.5, 2, 3, 4, 5, 6, 8], [1, 2, 5], [1, 3], [1]):
        ticks = np.outer(powers, digits).ravel()
        ticks = ticks[(ticks >= edges[0]) & (ticks <= edges[-1])]
        if len(ticks) <= n_ticks + 1:
            break
    ticks = ticks[:: 1 + len(ticks) // (n_ticks + 2)]
    return {
        "type": "log",
        "range": [low, high],
        "tickvals": ticks.tolist(),
        "ticktext": [f"{tick:g}" for tick in ticks],
    }


def _histograms(groups: dict[str, Array], edges: Array) -> list[Spec]:
    traces = []
    for role, values in groups.items():
        if not len(values):
            continue
        shares = np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values)
        outline_only = role == "training"
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": _LEGEND[role],
                "x": edges,
                "y": np.append(shares, 0),
                "line": {
                    "shape": "hv",
                    "color": style.ROLES[role],
                    "width": 2,
                    "dash": "dot" if outline_only else "solid",
                },
                "fill": "none" if outline_only else "tozeroy",
                "fillcolor": style.translucent(style.ROLES[role], 0.35),
                "hovertemplate": "%{y:.1%} from %{x:.3g}",
            }
        )
    return traces


def _shares(groups: dict[str, Array], threshold: float, *, above: bool, named: bool = True) -> str:
    return " · ".join(
        style.coloured(
            f"{np.mean((values > threshold) == above):.0%}" + f" {role}" * named, style.ROLES[role]
        )
        for role, values in groups.items()
        if len(values)
    )
