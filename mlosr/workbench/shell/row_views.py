"""Rows of the data set, shown in the way that suits them."""

from collections.abc import Sequence

from mlosr._core.arrays import Array
from mlosr.data.row_text import describe_row, label_names
from mlosr.experiment.problem import Problem
from mlosr.workbench.figures import style
from mlosr.workbench.shell import display, live, text

DRAWN_VIEWS = ("curve", "picture")


def show_rows(
    problem: Problem,
    rows: Array,
    key: str,
    *,
    figures: tuple[str, Array] | None = None,
    is_shaded: bool = True,
) -> None:
    """Draws or lists rows, given by position in the data set. `figures` is a name and a number for each."""
    data, view = problem.data, problem.row_view
    if view in (*DRAWN_VIEWS, "photo"):
        cards = problem.deck(is_shaded=is_shaded).cards(rows)
        if figures:
            for card, value in zip(cards, figures[1], strict=True):
                card["note"] = f"{figures[0]} {value:.2f}"
        live.gallery(cards, key)
        return
    cells = [
        {"Row": str(problem.row_numbers[row])}
        | ({figures[0]: f"{figures[1][place]:.2f}"} if figures else {})
        | {
            "Labels": markdown_labels(problem, row),
            view.capitalize(): text.plain(describe_row(data, row, view, 4 if figures else 12)),
        }
        for place, row in enumerate(rows)
    ]
    display.table(cells, key=key)


def markdown_labels(problem: Problem, row: int) -> str:
    colours = {"known": "blue", "unknown": "orange"}
    return ", ".join(f":{colours[role]}[{text.plain(name)}]" for name, role in _roles(problem, row)) or "none"


def plotly_title(problem: Problem, row: int) -> str:
    labels = (style.coloured(style.plain(name), style.ROLES[role]) for name, role in _roles(problem, row))
    return f"Row {problem.row_numbers[row]}: {', '.join(labels)}"


def _roles(problem: Problem, row: int) -> Sequence[tuple[str, str]]:
    names = label_names(problem.data.Y[row], problem.data.label_names)
    return [(name, "unknown" if name in problem.split.unknown_labels else "known") for name in names]
