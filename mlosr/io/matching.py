"""Finds the columns of a labelled file in a new batch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr._core.wording import counted, listed
from mlosr.io.cells import value_key
from mlosr.io.limits import check_limit
from mlosr.io.notes import note
from mlosr.io.options import option
from mlosr.io.roles import FEATURE_ROLES, Column
from mlosr.io.table import Table, compact


def match_columns(
    table: Table, known: Sequence[Column], known_naming: str
) -> tuple[Table, dict[int, Column]]:
    """The batch, and the labelled file's column for each of its own that has one, in that file's order."""
    if table.naming == "index" and known_naming == "index":
        table = _with_unmentioned_columns(table, known)
    elif (table.naming, known_naming) != ("name", "name"):
        has_names = all(
            table.position(column.name) is not None for column in known if column.role in FEATURE_ROLES
        )
        if table.naming != "name" or not has_names:
            return _match_by_position(table, known)
    found = [(table.position(column.name), column) for column in known]
    exact = {at for at, column in found if at is not None and table.names[at] == column.name}
    matched: dict[int, Column] = {}
    for at, column in found:
        if at is not None and (at not in exact or table.names[at] == column.name):
            matched.setdefault(at, column)
    present = set(matched.values())
    if missing := [column.name for column in known if column.role in FEATURE_ROLES and column not in present]:
        raise InputError(
            f"{table.file_name} lacks {counted(len(missing), 'column')} of the labelled file: "
            f"{listed(missing)}. Add what is missing, or leave it out of both files with "
            f"{option('ignore', missing[0])}."
        )
    return table, matched


def with_kinds_of(X: Any, known: Any, file_name: str) -> Any:
    """X stored as the labelled file's is, and with its spellings of the categories."""
    if not isinstance(known, pd.DataFrame):
        if sparse.issparse(known):
            return compact(sparse.csr_array(X))
        check_limit(file_name, X.shape[0] * X.shape[1], "cells")
        return dense(X)
    for name in known.select_dtypes("category"):
        categories = known[name].cat.categories.tolist()
        usual = {value_key(category): category for category in categories if len(category) > 2}
        spellings = {value: usual.get(value_key(value), value) for value in X[name].cat.categories}
        spellings |= {category: category for category in categories}
        values = X[name].astype(object).map(spellings)
        X[name] = pd.Categorical(values, list(dict.fromkeys([*categories, *spellings.values()])))
    return X


def _match_by_position(table: Table, known: Sequence[Column]) -> tuple[Table, dict[int, Column]]:
    unlabelled = [column for column in known if column.role not in ("label", "tags")]
    features = [column for column in known if column.role in FEATURE_ROLES]
    positions = list(range(len(table.names)))
    if table.n_labels and len(positions) - abs(table.n_labels) == len(unlabelled):
        own = positions[table.n_labels :] if table.n_labels > 0 else positions[: table.n_labels]
        return table, dict(zip(own, unlabelled, strict=True))
    if table.n_labels == 0 and len(positions) != len(unlabelled) == table.n_rows:
        note("The matrix was transposed to fit the labelled file.")
        numbers = compact(table.numbers.T)
        names = tuple(column.name for column in unlabelled)
        return replace(table, numbers=numbers, names=names), dict(enumerate(unlabelled))
    for layout in () if table.n_labels else (known, unlabelled, features):
        if len(layout) == len(positions):
            note("The columns were matched by position, as one of the files does not name them.")
            return table, dict(enumerate(layout))
    raise InputError(
        f"{table.file_name} has {counted(len(positions) - abs(table.n_labels or 0), 'column')}, but the "
        f"labelled file has {len(unlabelled):,} besides its labels. Give both files the same columns in the "
        "same order, or a header each."
    )


def _with_unmentioned_columns(table: Table, known: Sequence[Column]) -> Table:
    present = set(table.names)
    absent = tuple(c.name for c in known if c.role in FEATURE_ROLES and c.name not in present)
    numbers = sparse.hstack([sparse.csr_array((table.n_rows, len(absent))), table.numbers], format="csr")
    return replace(table, names=absent + table.names, numbers=numbers)
