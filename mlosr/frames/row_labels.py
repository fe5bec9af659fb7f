"""A row's labels, each known or unknown."""

from collections.abc import Sequence

from mlosr.data.row_text import label_names
from mlosr.experiment.problem import Problem
from mlosr.frames import text


def markdown_labels(problem: Problem, row: int) -> str:
    colours = {"known": "blue", "unknown": "orange"}
    return ", ".join(f":{colours[role]}[{text.plain(name)}]" for name, role in roles(problem, row)) or "none"


def roles(problem: Problem, row: int) -> Sequence[tuple[str, str]]:
    names = label_names(problem.data.Y[row], problem.data.label_names)
    return [(name, "unknown" if name in problem.split.unknown_labels else "known") for name in names]
