"""Finds the columns of a labelled file in a new batch."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, listed
from mlosr.io.cells import value_key
from mlosr.io.fields import FEATURE_ROLES, infer_field
from mlosr.io.inference.label_source import LABEL_SOURCE, source_column
from mlosr.io.inference.roles import CHOSEN, Column
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Notes
from mlosr.io.table import Table, compact, repeated_name


def match_columns(
    table: Table, known: Sequence[Column], labelled: Table, notes: Notes
) -> tuple[Table, dict[int, Column]]:
    """The batch, and the labelled file's column for each of its own that has one, in that file's order."""
    features = [column.name for column in known if column.role in FEATURE_ROLES]
    if table.naming == "index" and (
        labelled.naming == "index"
        or (
            source_column(labelled) is not None
            and all(re.fullmatch(r"feature \d+", name) for name in features)
        )
    ):
        table = _with_unmentioned_columns(table, features)
    elif (table.naming, labelled.naming) != ("name", "name"):
        has_names = all(table.position(name) is not None for name in features)
        if table.naming != "name" or not has_names:
            return _match_by_position(table, known, notes)
    found = [(table.position(column.name), column) for column in known]
    exact = {at for at, column in found if at is not None and table.names[at] == column.name}
    matched: dict[int, Column] = {}
    for at, column in found:
        if at is not None and (at not in exact or table.names[at] == column.name):
            matched.setdefault(at, column)
    present = set(matched.values())
    missing = [column for column in known if column.role in FEATURE_ROLES and column not in present]
    fillers = {column: _filler(table, column, labelled) for column in missing}
    if any(column.role == "text" for column in present):
        # Annotation tools add columns, such as the annotator, to labelled rows only. A scan ignores those.
        by_default = (column for column in missing if column.role != "text" and column.why != CHOSEN)
        fillers |= {column: fillers[column] or "" for column in by_default}
    has_features = any(column.role in FEATURE_ROLES for column in present)
    if needed := [column.name for column in missing if fillers[column] is None or not has_features]:
        raise InputError(
            f"{table.file_name} lacks {counted(len(needed), 'column')} of the labelled file: "
            f"{listed(needed)}.",
            "add what is missing",
            Remedy("leave it out of both files with {}", ignore=needed[:1]),
        )
    if missing:
        table = _with_filled_columns(table, fillers, notes)
        matched |= dict(zip(table.added, missing, strict=True))
    order = {column: place for place, column in enumerate(known)}
    return table, dict(sorted(matched.items(), key=lambda pair: order[pair[1]]))


def _filler(table: Table, column: Column, labelled: Table) -> str | None:
    """What stands for a column that the batch lacks, if programs leave such a column out when it is empty."""
    is_repeat = table.position(repeated_name(column.name) or "") is not None
    if table.is_declared or not (table.omits_empty_columns or is_repeat):
        return None
    if column.n_gaps:
        return ""
    # A constant column keeps its value, as missing values would make every row of the batch look new.
    values = labelled.as_field(labelled.find(column.name)).texts
    return values.iloc[0] if values.nunique() == 1 else None


def _with_filled_columns(table: Table, fillers: Mapping[Column, str | None], notes: Notes) -> Table:
    if blank := [column.name for column, filler in fillers.items() if not filler]:
        notes.add(
            f"{table.file_name} never mentions {listed(blank)}, which was read as missing in every row."
        )
    if constant := [column.name for column, filler in fillers.items() if filler]:
        notes.add(
            f"{table.file_name} never mentions {listed(constant)}, which got the labelled file's one value."
        )
    added = range(len(table.names), len(table.names) + len(fillers))
    check_table(table.file_name, table.n_rows, added.stop)
    fields = (infer_field("", [filler] * table.n_rows) for filler in fillers.values())
    return replace(
        table,
        names=table.names + tuple(column.name for column in fillers),
        numbers=sparse.csr_array((table.n_rows, added.stop)),
        fields={**table.fields, **dict(zip(added, fields, strict=True))},
        added=added,
    )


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


def _match_by_position(
    table: Table, known: Sequence[Column], notes: Notes
) -> tuple[Table, dict[int, Column]]:
    before_keeping = list(itertools.takewhile(lambda column: column.why != LABEL_SOURCE[1], known))
    unlabelled = [
        column for column in known if column.role not in ("label", "tags") and column.why != LABEL_SOURCE[1]
    ]
    features = [column for column in known if column.role in FEATURE_ROLES]
    positions = list(range(len(table.names)))
    if table.n_labels and len(positions) - abs(table.n_labels) == len(unlabelled):
        own = positions[table.n_labels :] if table.n_labels > 0 else positions[: table.n_labels]
        return table, dict(zip(own, unlabelled, strict=True))
    if table.n_labels == 0 and len(positions) != len(unlabelled) == table.n_rows:
        notes.add("The matrix was transposed to fit the labelled file.")
        numbers = compact(table.numbers.T)
        names = tuple(column.name for column in unlabelled)
        return replace(table, numbers=numbers, names=names), dict(enumerate(unlabelled))
    for layout in () if table.n_labels else (known, before_keeping, unlabelled, features):
        if len(layout) == len(positions):
            notes.add("The columns were matched by position, as one of the files does not name them.")
            return table, dict(enumerate(layout))
    raise InputError(
        f"{table.file_name} has {counted(len(positions) - abs(table.n_labels or 0), 'column')}, but the "
        f"labelled file has {len(unlabelled):,} besides its labels. Give both files the same columns in the "
        "same order, or a header each."
    )


def _with_unmentioned_columns(table: Table, features: list[str]) -> Table:
    present = set(table.names)
    absent = tuple(name for name in features if name not in present)
    numbers = sparse.hstack([sparse.csr_array((table.n_rows, len(absent))), table.numbers], format="csr")
    return replace(table, names=absent + table.names, numbers=numbers)
