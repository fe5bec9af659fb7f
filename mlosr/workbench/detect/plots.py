"""Which unknown rows each detector catches."""

import plotly.graph_objects as go

from mlosr.workbench.figures import style


def caught_by_group(groups: list[tuple[str, int]], shares: dict[str, list[float]]) -> go.Figure:
    """A cell for each detector and group of unknown rows."""
    heatmap = {
        "type": "heatmap",
        "z": list(shares.values()),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [
            [0, style.translucent(style.UNKNOWN, 0.03)],
            [1, style.translucent(style.UNKNOWN, 0.8)],
        ],
        "showscale": False,
        "texttemplate": "%{z:.0%}" if len(groups) <= 18 else "",
        "textfont": {"size": 13},
        "hovertemplate": "%{y} catches %{z:.0%} of %{x}<extra></extra>",
        "xgap": 2,
        "ygap": 2,
    }
    columns = style.named_ticks((name for name, _ in groups), 18)
    columns["ticktext"] = [
        f"{name} ({size:,})" for name, (_, size) in zip(columns["ticktext"], groups, strict=True)
    ]
    bare = {"showgrid": False, "zeroline": False}
    return style.figure(
        [heatmap],
        23 * len(shares) + (160 if len(groups) > 5 else 70),
        x=style.axis("Unknown rows (how many)", **columns, **bare),
        y=style.axis("Detector", autorange="reversed", **style.named_ticks(shares, 24), **bare),
        margin=style.margin(top=4),
    )
