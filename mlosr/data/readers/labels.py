"""Divides a table into features and labels."""

import difflib
from collections import Counter
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.readers.content import unpacked_name
from mlosr.data.readers.table import Table

_MEANINGS = {"1": 1, "+1": 1, "true": 1, "yes": 1, "0": 0, "false": 0, "no": 0, "-1": -1}
_HOW_TO_CHOOSE = "labels or n_labels (--labels or --n-labels on the command line)"


def split_labels(
    table: Table, *, labels: str | Sequence[str] | None = None, n_labels: int | None = None
) -> Dataset:
    """The caller's choice of label columns overrides the file's own."""
    if labels is not None and n_labels is not None:
        raise InputError(
            "Both labels and n_labels are given. Name the label columns or count them, not both."
        )
    if labels is not None:
        label_columns = _named_columns(table, [labels] if isinstance(labels, str) else list(labels))
    else:
        label_columns = _counted_columns(table, table.n_labels if n_labels is None else n_labels)
    feature_columns = sorted(set(range(len(table.names))).difference(label_columns))
    if not feature_columns:
        raise InputError(f"Every column of {table.file_name} is chosen as a label. Leave some as features.")
    return Dataset(
        X=table.take(feature_columns),
        Y=_label_matrix(table, label_columns),
        feature_names=tuple(table.names[column] for column in feature_columns),
        label_names=tuple(table.names[column] for column in label_columns),
        name=unpacked_name(table.file_name).stem,
    )


def _named_columns(table: Table, labels: list[str]) -> list[int]:
    if not labels:
        raise InputError("The list of labels is empty. Name at least one column.")
    columns = {name: column for column, name in enumerate(table.names)}
    for label, count in Counter(labels).items():
        if label not in columns:
            near = difflib.get_close_matches(str(label), table.names)
            remedy = (
                f"Did you mean {' or '.join(map(repr, near))}?"
                if near
                else f"Use its column names, which run from {table.names[0]!r} to {table.names[-1]!r}."
            )
            raise InputError(f"{table.file_name} has no column named {label!r}. {remedy}")
        if count > 1:
            raise InputError(f"The label {label!r} is named {count} times. Name each column once.")
    return [columns[label] for label in labels]


def _counted_columns(table: Table, count: int | None) -> list[int]:
    if count is None:
        raise InputError(
            f"{table.file_name} does not say which columns are labels. Choose them with {_HOW_TO_CHOOSE}."
        )
    n_columns = len(table.names)
    if isinstance(count, bool) or not isinstance(count, Integral) or not 0 < abs(count) < n_columns:
        raise InputError(
            f"{table.file_name} has {n_columns} columns, so {count!r} cannot be its number of labels. "
            "Set n_labels (--n-labels on the command line) to a whole number that leaves some features: "
            "6 for the first six columns, -6 for the last six."
        )
    return list(range(count) if count > 0 else range(n_columns + count, n_columns))


def _label_matrix(table: Table, columns: list[int]) -> Array:
    cells = dense(table.cells[:, columns])
    gaps = np.isnan(cells)
    if gaps.all():
        raise InputError(
            f"Every label in {table.file_name} is missing, so there is nothing to learn from. "
            "Use a file whose rows are labelled."
        )
    if gaps.any():
        row, position = np.argwhere(gaps)[0]
        raise InputError(
            f"{table.place(row)}: the label {table.names[columns[position]]!r} is missing. "
            "Fill it in or remove the row."
        )

    values = cells.copy()
    for position, column in enumerate(columns):
        if column in table.words:
            meanings = [_MEANINGS.get(word.lower(), np.nan) for word in table.words[column].values]
            values[:, position] = np.take(meanings, cells[:, position].astype(int))

    # A -1 among zeros often means "not known", so the two ways to say "absent" may not mix.
    absent = -1 if (values == -1).sum() > (values == 0).sum() else 0
    wrong = (values != 1) & (values != absent)
    if wrong.any():
        row, position = np.argwhere(wrong)[0]
        column, cell = columns[position], cells[row, position]
        shown = repr(table.words[column].values[int(cell)]) if column in table.words else f"{cell:g}"
        raise InputError(
            f"{table.place(row)}: the label {table.names[column]!r} is {shown}, but labels must be 0 and 1 "
            f"throughout, or -1 and +1. Recode it, or choose other columns with {_HOW_TO_CHOOSE}."
        )
    return np.ascontiguousarray(values == 1, dtype=np.int64)
