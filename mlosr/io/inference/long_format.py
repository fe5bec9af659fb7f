"""Tables in long format, where a line gives one label of one row, perhaps accepted or rejected."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.wording import counted, excerpt
from mlosr.io.cells import value_key
from mlosr.io.fields import FEATURE_ROLES, IDENTIFIER, Role
from mlosr.io.notes import Notes
from mlosr.io.table import Table

VERDICT: tuple[Role, str] = ("ignored", "says whether the labels apply")

_LEAST_SHARE_OF_FURTHER_LINES = 0.05
_LEAST_SHARE_WITH_ANOTHER_LABEL = 0.9


def verdict_column(table: Table) -> int | None:
    """The column "answer", if it accepts or rejects each line."""
    column = table.position("answer")
    if column is None or column not in table.fields:
        return None
    answers = set(map(value_key, set(table.fields[column].texts))) - {""}
    return column if answers and answers <= {"accept", "reject", "ignore"} else None


def rows_and_labels(
    table: Table, roles: Mapping[int, tuple[Role, str]], Y: Array, notes: Notes
) -> tuple[Array, Array]:
    """The first line of each row, and the labels that its lines accept, from each line's tags `Y`."""
    first_lines = _first_lines(table, roles, Y)
    for column in (column for column, role in roles.items() if role == VERDICT):
        is_refused = table.fields[column].texts.map(value_key).isin(["reject", "ignore"]).to_numpy()
        Y[is_refused] = 0
        if is_refused.any():
            lines = counted(int(is_refused.sum()), "line")
            notes.add(
                f"The tags of {lines} do not count, as {excerpt(table.names[column])} does not accept them."
            )
    if first_lines is None:
        return np.arange(len(Y)), Y
    rows = np.unique(first_lines)
    lines_with_tags, tags = Y.nonzero()
    Y[first_lines[lines_with_tags], tags] = 1
    notes.add(f"The file has a line for each row and label, so its {len(Y):,} lines make {len(rows):,} rows.")
    return rows, Y[rows]


def _first_lines(table: Table, roles: Mapping[int, tuple[Role, str]], Y: Array) -> Array | None:
    """For each line, the first that is about the same row, if rows are repeated to give further labels."""
    if table.pictures:
        first_lines = _first_alike(np.zeros(len(Y), dtype=np.int64), pd.Series(table.pictures.paths))
        return first_lines if len(set(table.pictures.paths)) < len(Y) else None
    if table.is_declared or not Y.size or Y.sum(axis=1).max() != 1:
        return None
    features = [column for column, (role, _) in roles.items() if role in FEATURE_ROLES]
    # A line without a tag is never joined, so that each row of a batch stays.
    alike = np.where(Y.any(axis=1), -1, np.arange(len(Y)))
    for column in features:
        alike = _first_alike(alike, table.fields[column].texts)
        if (alike == np.arange(len(Y))).all():
            return None
    identifiers = (table.fields[column].texts for column, role in roles.items() if role == IDENTIFIER)
    ways = [(_first_alike(alike, texts), 0.0) for texts in identifiers if (texts != "").all()]
    if any(roles[column][0] == "text" for column in features):
        ways.append((alike, _LEAST_SHARE_OF_FURTHER_LINES))
    for first_lines, least_share in ways:
        n_rows = len(np.unique(first_lines))
        n_further = len(Y) - n_rows
        n_with_another_label = len(np.unique(_first_alike(first_lines, Y.argmax(axis=1)))) - n_rows
        are_many = n_further > least_share * len(Y)
        if are_many and n_with_another_label >= _LEAST_SHARE_WITH_ANOTHER_LABEL * n_further:
            return first_lines
    return None


def _first_alike(groups: Array, values: Array | pd.Series) -> Array:
    """For each line, the first of its group that has the same value."""
    pairs = groups * len(groups) + pd.factorize(values)[0]
    _, firsts, inverse = np.unique(pairs, return_index=True, return_inverse=True)
    return firsts[inverse]
