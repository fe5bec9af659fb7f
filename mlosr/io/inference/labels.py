"""Turns the label columns into a matrix of 0 and 1."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, excerpt
from mlosr.io.cells import BOOLEANS, as_text, may_be_boolean, to_number
from mlosr.io.limits import check_label_count
from mlosr.io.notes import Notes
from mlosr.io.table import Table

CHOOSE_LABELS = (
    Remedy("name the label columns with {}", labels=None),
    Remedy("count them with {}", n_labels=None),
)


def hold_tags(table: Table, columns: Sequence[int]) -> bool:
    """Whether these columns name labels, rather than each saying yes or no to one."""
    if table.is_declared and not (len(columns) == 1 and columns[0] in table.fields):
        return False
    filled = [texts[texts != ""] for texts in (table.fields[column].texts for column in columns)]
    filled = [texts for texts in filled if len(texts)]
    return bool(filled) and all(_are_tags(texts.value_counts(), len(columns) == 1) for texts in filled)


def _are_tags(counts: pd.Series, is_only_column: bool) -> bool:
    words = set(counts.index.str.lower())
    is_binary = np.array(
        [_meaning(text) in (-1, 0, 1) and may_be_boolean(text, words) for text in counts.index]
    )
    if is_binary.all():
        return False
    numbers = np.array([to_number(text, ".") for text in counts.index], dtype=float)
    if not np.isnan(numbers).any():
        return is_only_column and not (numbers % 1).any()
    has_lists = is_only_column and counts.index.str.contains(r"[,;|\s\[]").any()
    return has_lists or counts[is_binary].sum() < counts.sum() / 2


def label_matrix(table: Table, columns: Sequence[int], notes: Notes, *, expect_blanks: bool) -> Array:
    check_label_count(table.file_name, table.n_rows, len(columns))
    values = label_values(table, columns)
    missing = np.isnan(values)
    if missing.all():
        raise nothing_to_learn(table)
    # A -1 among zeros often means "not known", so the two ways to say "absent" may not mix.
    absent = -1 if (values == -1).sum() > (values == 0).sum() else 0
    wrong = (values != 1) & (values != absent) & ~missing
    if wrong.any():
        row, position = np.argwhere(wrong)[0]
        cell = table.series([columns[position]])[0].iloc[row]
        raise InputError(
            f"{table.place(row)}: the label {table.names[columns[position]]!r} is "
            f"{excerpt(cell) if isinstance(cell, str) else as_text(cell)}, but labels must be 0 and 1 "
            "throughout, or -1 and +1.",
            "recode it",
            *CHOOSE_LABELS,
        )
    if missing.any():
        _check_missing(table, columns, values, expect_blanks, notes)
    return np.ascontiguousarray(values == 1, dtype=np.int64)


def nothing_to_learn(table: Table) -> InputError:
    return InputError(
        f"Every label in {table.file_name} is missing, so there is nothing to learn from. "
        "Use a file whose rows are labelled."
    )


def _check_missing(
    table: Table, columns: Sequence[int], values: Array, expect_blanks: bool, notes: Notes
) -> None:
    missing = np.isnan(values)
    only_ticks = (values[~missing] == 1).all()
    if only_ticks and not table.is_declared and not any(table.fields[at].missing_texts for at in columns):
        notes.add("The label columns mark only the labels that apply, so a blank was read as no.")
        return
    unlabelled = np.asarray(missing.all(axis=1))
    partial = missing & ~unlabelled[:, None]
    row, position = np.argwhere(partial if partial.any() else missing)[0]
    cause = f"{table.place(row)}: the label {table.names[columns[position]]!r} is missing."
    remedy = "fill it in or remove the row"
    if partial.any():
        raise InputError(cause, remedy)
    outcome = f"{counted(int(unlabelled.sum()), 'row')} with only blanks got no label."
    if expect_blanks:
        notes.add(outcome)
    else:
        notes.add_ambiguity(cause, outcome, remedy)


def label_values(table: Table, columns: Sequence[int]) -> Array:
    """The label cells as numbers: NaN if missing, and infinity for a word that says neither yes nor no."""
    values = np.array(dense(table.numbers[:, columns]), dtype=float)
    for position, column in enumerate(columns):
        if column in table.fields:
            codes, texts = table.fields[column].texts.factorize()
            values[:, position] = np.take([_meaning(text) for text in texts], codes)
    return values


def _meaning(text: str) -> float:
    if not text:
        return np.nan
    readings = BOOLEANS.get(text.lower()), to_number(text, "."), to_number(text, ",")
    return next((reading for reading in readings if reading in (-1, 0, 1)), np.inf)
