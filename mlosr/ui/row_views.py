"""Rows of the data set, shown in the way that suits them."""

from mlosr._core.arrays import Array
from mlosr.experiments.problem import Problem
from mlosr.experiments.row_text import describe_row, label_names
from mlosr.plots import rows as row_plots
from mlosr.plots import style
from mlosr.ui import display, text

DRAWN_VIEWS = ("curve", "picture")


def show_rows(problem: Problem, rows: Array, view: str, key: str) -> None:
    """`rows` are positions in the data set."""
    data = problem.data
    if view in DRAWN_VIEWS:
        titles = [f"Row {row + 1}: {_plotly_labels(problem, row)}" for row in rows]
        how_to_read = f"Each {view} is one row, under its labels: :blue[known] and :orange[unknown]."
        display.chart(row_plots.gallery(data.X[rows], titles, view), how_to_read, key=key)
        return
    cells = [
        {
            "Row": str(row + 1),
            "Labels": markdown_labels(problem, row),
            view.capitalize(): text.plain(describe_row(data, row, view)),
        }
        for row in rows
    ]
    display.table(cells, key=key)


def markdown_labels(problem: Problem, row: int) -> str:
    colours = {"known": "blue", "unknown": "orange"}
    return ", ".join(f":{colours[role]}[{text.plain(name)}]" for name, role in _roles(problem, row)) or "none"


def _plotly_labels(problem: Problem, row: int) -> str:
    return ", ".join(
        style.coloured(style.plain(name), style.ROLES[role]) for name, role in _roles(problem, row)
    )


def _roles(problem: Problem, row: int) -> list[tuple[str, str]]:
    names = label_names(problem.data.Y[row], problem.data.label_names)
    return [(name, "unknown" if name in problem.split.unknown_labels else "known") for name in names]
