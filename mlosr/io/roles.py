"""The role of each column: the user's choice, or else what the column seems to hold."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr._core.wording import listed
from mlosr.io.column_finder import ColumnFinder
from mlosr.io.fields import DATE, IDENTIFIER, Role, are_codes
from mlosr.io.notes import Note
from mlosr.io.options import ReadOptions, option
from mlosr.io.spelling import spell
from mlosr.io.table import Table

Roles = dict[int, tuple[Role, str]]
"""Each column's role, and why."""

CHOSEN = "chosen"
FEATURE_ROLES = ("number", "category", "text")

_OPTIONS: dict[str, Role] = {
    "ignore": "ignored",
    "text": "text",
    "categorical": "category",
    "numeric": "number",
}


@dataclass(frozen=True)
class Column:
    """How one of a file's columns was read."""

    name: str
    role: Role
    why: str
    example: str
    n_gaps: int


def chosen_roles(table: Table, options: ReadOptions) -> Roles:
    finder = ColumnFinder(table)
    chosen: dict[int, str] = {}
    for keyword in _OPTIONS:
        for column in map(finder.find, getattr(options, keyword)):
            if chosen.setdefault(column, keyword) != keyword:
                raise InputError(
                    f"The column {table.names[column]!r} is given to both {option(chosen[column])} and "
                    f"{option(keyword)}. Give it one role."
                )
    return {column: (_OPTIONS[keyword], CHOSEN) for column, keyword in chosen.items()}


def with_default_roles(table: Table, settled: Roles, notes: list[Note]) -> Roles:
    roles = {
        column: settled.get(column) or _default_role(table, column) for column in range(len(table.names))
    }
    left_out: dict[str, list[str]] = {}
    for column, (role, why) in roles.items():
        if role == "ignored" and column not in settled:
            left_out.setdefault(why, []).append(table.names[column])
    for why, names in left_out.items():
        notes.append(Note(f"Left out {listed(names)}, as {'it' if len(names) == 1 else 'each'} {why}."))
    return roles


def describe_columns(table: Table, roles: Roles) -> tuple[Column, ...]:
    if table.fields:
        filled = [field.texts[field.texts != ""] for field in table.fields]
        examples = [texts.iloc[0] if len(texts) else "" for texts in filled]
        n_gaps = [table.n_rows - len(texts) for texts in filled]
    else:
        cells = table.cells
        if sparse.issparse(cells):
            n_gaps = np.bincount(cells.indices[np.isnan(cells.data)], minlength=cells.shape[1]).tolist()
            first = cells[[0]].toarray()[0]
        else:
            n_gaps, first = np.isnan(cells).sum(axis=0).tolist(), cells[0]
        examples = list(map(spell, first.tolist()))
        for column, words in table.words.items():
            examples[column] = examples[column] and words.values[int(first[column])]
    return tuple(
        Column(name, *roles[column], examples[column][:200], n_gaps[column])
        for column, name in enumerate(table.names)
    )


def _default_role(table: Table, column: int) -> tuple[Role, str]:
    if table.fields:
        field = table.fields[column]
        is_index = column == 0 and table.names[0] == "column 1" and table.naming == "name"
        return (
            IDENTIFIER
            if is_index and field.role != "text" and field.texts.is_unique
            else (field.role, field.why)
        )
    if column not in table.words:
        return "number", "numbers"
    words = table.words[column]
    if words.kind == "date":
        return DATE
    if len(words.values) > table.n_rows / 2 and are_codes(words.values):
        return IDENTIFIER
    return ("category", "declared as a list of values") if words.kind == "nominal" else ("text", "free text")
