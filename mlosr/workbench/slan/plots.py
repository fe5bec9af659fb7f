"""SLAN's residuals against ρₖ, and its votes. Histograms carry bins, not rows."""

import numpy as np
import plotly.graph_objects as go

from mlosr._core.arrays import Array
from mlosr.workbench.figures import style
from mlosr.workbench.figures.panels import Panels, even_columns
from mlosr.workbench.figures.style import Spec
from mlosr.workbench.slan.run import SlanRun

MAX_SMALL_MULTIPLES = 60

_LEGEND = {
    "training": "training rows with the label",
    "known": "known test rows",
    "unknown": "unknown test rows",
}


def one_label(run: SlanRun, label: int, height: int = 290) -> go.Figure:
    name = style.plain(run.problem.split.known_labels[label])
    title = f"Residual rₖ for {name} (log scale)"
    return _large(
        run.residual_groups(label), run.model.thresholds_[label], title, "ρₖ = {:.3g}", "votes", height
    )


def deciding_ratio(run: SlanRun, height: int) -> go.Figure:
    is_unknown = run.problem.split.is_unknown
    groups = {"known": run.unknown_scores[~is_unknown], "unknown": run.unknown_scores[is_unknown]}
    return _large(groups, 1.0, "SLAN's score (log scale)", "threshold", "called", height)


def all_labels(run: SlanRun) -> go.Figure:
    split = run.problem.split
    commonest = run.voters[np.argsort(-split.Y_train.sum(axis=0)[run.voters], kind="stable")]
    labels = np.sort(commonest[:MAX_SMALL_MULTIPLES])
    panels = Panels(len(labels), even_columns(len(labels)), row_gap=0.52)
    for label in labels:
        groups, rho = run.residual_groups(label), float(run.model.thresholds_[label])
        edges = _edges(groups, rho, n_bins=24)
        shares = _shares({role: groups[role] for role in ("known", "unknown")}, rho, above=True, named=False)
        panels.add(
            _histograms(groups, edges),
            f"<b>{style.plain(split.known_labels[label], 24)}</b><br>above ρₖ: {shares}",
            style.axis("Residual rₖ", **_log_axis(edges, n_ticks=3)),
            style.axis("Share", showticklabels=False, showgrid=False),
            line_at=rho,
        )
    legend = {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top"}
    return panels.figure(80 + 135 * panels.n_rows, legend=legend, margin=style.margin(top=70))


def vote_counts(run: SlanRun) -> go.Figure:
    is_unknown, counts = run.problem.split.is_unknown, np.arange(len(run.voters) + 1)
    traces = [
        {
            "type": "bar",
            "name": f"{role} test rows",
            "x": counts,
            "y": np.bincount(votes, minlength=len(counts)) / len(votes),
            "marker": {"color": style.ROLES[role]},
        }
        for role, votes in (("known", run.votes[~is_unknown]), ("unknown", run.votes[is_unknown]))
        if len(votes)
    ]
    return style.figure(
        traces,
        290,
        x=style.axis("Labels that vote unknown", dtick=1 + len(counts) // 15),
        y=style.axis("Share of the group", tickformat=style.PERCENT_TICKS),
        shapes=[style.vertical_line(run.votes_needed - 0.5)],
    )


def row_votes(run: SlanRun, position: int, height: int = 240) -> go.Figure:
    labels = run.voters
    residuals, rho = run.residuals[position, labels], run.model.thresholds_[labels]
    says_unknown, places = residuals > rho, np.arange(len(labels))
    traces: list[Spec] = [
        {
            "mode": "markers",
            "name": f"rₖ, votes {role}",
            "x": places[members],
            "y": residuals[members].clip(1e-12),
            "marker": {"color": style.ROLES[role], "size": 14 if len(labels) < 25 else 8},
        }
        for role, members in (("known", ~says_unknown), ("unknown", says_unknown))
    ]
    dash = {
        "symbol": "line-ew",
        "size": min(24, 400 / len(labels)),
        "line": {"color": style.THRESHOLD, "width": 3},
    }
    traces.append({"mode": "markers", "name": "ρₖ", "x": places, "y": rho, "marker": dash})
    names = [run.problem.split.known_labels[label] for label in labels]
    x = style.axis("Known label", zeroline=False, **style.named_ticks(names, 14))
    return style.figure(
        traces,
        height + 110 if len(labels) > 12 else height,
        x=x,
        y=style.axis("Residual (log scale)", type="log", dtick=1),
    )


def _large(
    groups: dict[str, Array], threshold: float, title: str, mark: str, verb: str, height: int
) -> go.Figure:
    edges = _edges(groups, threshold, n_bins=48)
    layout: Spec = {}
    if not np.isnan(threshold):
        corner = {"xref": "paper", "yref": "paper", "y": 1, "yshift": 18}
        below, above = (_shares(groups, threshold, above=side) for side in (False, True))
        value = style.coloured(mark.format(threshold), style.THRESHOLD)
        notes = [
            style.note(f"◀ {verb} known<br>{below}", x=0, align="left", **corner),
            style.note(f"{verb} unknown ▶<br>{above}", x=1, align="right", **corner),
            style.note(value, x=np.log10(threshold), xanchor="center", yref="paper", y=1),
        ]
        layout = {"shapes": [style.vertical_line(threshold)], "annotations": notes, "showlegend": False}
    return style.figure(
        _histograms(groups, edges),
        height,
        x=style.axis(title, **_log_axis(edges, n_ticks=8)),
        y=style.axis("Share of the group", tickformat=style.PERCENT_TICKS, rangemode="tozero"),
        margin=style.margin(top=62),
        **layout,
    )


def _edges(groups: dict[str, Array], threshold: float, n_bins: int) -> Array:
    """Bin edges, equal on a log scale. They stay put as the threshold moves, unless it leaves them."""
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
            f"{np.mean((values > threshold) == above):.0%}" + (f" of {role}" if named else ""),
            style.ROLES[role],
        )
        for role, values in groups.items()
        if len(values)
    )
