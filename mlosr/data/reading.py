"""The one way from a file's bytes to a data set, for the app, the library and the command line."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr._core.wording import listed
from mlosr.data.content_digest import content_digest
from mlosr.data.dataset import Dataset
from mlosr.io.content import unpacked_name
from mlosr.io.feature_table import build_features
from mlosr.io.formats import read_table
from mlosr.io.label_choice import label_columns
from mlosr.io.labels import hold_tags, label_matrix, nothing_to_learn
from mlosr.io.matching import match_columns, with_kinds_of
from mlosr.io.notes import Note
from mlosr.io.options import ReadOptions, option
from mlosr.io.roles import (
    CHOSEN,
    FEATURE_ROLES,
    Column,
    Roles,
    chosen_roles,
    describe_columns,
    with_default_roles,
)
from mlosr.io.table import Table
from mlosr.io.tags import read_tags

__all__ = ["Column", "ReadOptions", "Reading", "assign_roles", "read_file"]


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as it was read."""

    data: Dataset
    columns: tuple[Column, ...]
    """In the file's order."""
    options: ReadOptions
    """With each None replaced by what was in effect, unless it does not apply to this file."""
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    """Everything that was skipped, merged or guessed, and the warnings."""
    warnings: tuple[str, ...]
    """The notes that suggest that the result is wrong."""
    table: Table = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return content_digest(self.data)

    def original(self) -> pd.DataFrame:
        """The file's own columns and cells, a row for each of `data`. A bare matrix gives row numbers."""
        table = self.table
        if not table.fields and (
            table.naming != "name" or (sparse.issparse(table.cells) and not table.words)
        ):
            return pd.DataFrame({"row": np.arange(1, table.n_rows + 1)})
        return pd.DataFrame(dict(zip(table.names, table.series(range(len(table.names))), strict=True)))


def read_file(
    content: bytes,
    file_name: str,
    options: ReadOptions,
    *,
    guess: bool,
    labelled: bool = True,
    like: Reading | None = None,
) -> Reading:
    """Parses a file, which is cached, and gives its columns their roles, which is quick.

    With `guess`, an ambiguity is settled and noted; without, it is an InputError that names the option to
    pass. Unless `labelled`, any label columns are passed over and Y has no columns. With `like`, the reading
    of a labelled file, X gets that file's columns and roles, whatever roles `options` gives.
    """
    table = read_table(content, file_name, options)
    return assign_roles(table, options, guess=guess, labelled=labelled, like=like)


def assign_roles(
    table: Table,
    options: ReadOptions,
    *,
    guess: bool,
    labelled: bool = True,
    like: Reading | None = None,
    expect_blanks: bool = False,
) -> Reading:
    """With `expect_blanks`, it is no guess that a row whose label columns are all blank has no label."""
    notes = list(table.notes)

    def refuse_guesses() -> None:
        if not guess and (refusal := next((note.refusal for note in notes if note.refusal), "")):
            raise InputError(refusal)

    refuse_guesses()
    if like is None:
        roles, labels, features = _own_roles(table, options, labelled, notes)
    else:
        table, roles, labels, features = _roles_like(table, like, labelled, notes)
    refuse_guesses()
    label_names = chosen_labels = tuple(table.names[column] for column in labels)
    separator = None
    if not labelled:
        Y, label_names = np.zeros((table.n_rows, 0), dtype=np.int64), ()
        roles |= dict.fromkeys(labels, ("ignored", "holds labels"))
    elif hold_tags(table, labels):
        Y, label_names, separator = read_tags(table, labels, options.tag_separator, notes)
        roles |= dict.fromkeys(labels, ("tags", "names the labels"))
        if not label_names:
            raise nothing_to_learn(table)
    else:
        Y = label_matrix(table, labels, notes, expect_blanks=expect_blanks)
    X, decimal = build_features(table, features, roles, options.decimal, notes)
    refuse_guesses()
    if like is not None:
        X = with_kinds_of(X, like.data.X, table.file_name)
    chosen = {name: getattr(options, name) for name in ("text", "ignore", "categorical", "numeric")}
    return Reading(
        data=Dataset(X, Y, tuple(features.values()), label_names, unpacked_name(table.file_name).stem),
        columns=describe_columns(table, roles),
        options=replace(
            table.options, labels=chosen_labels or None, decimal=decimal, tag_separator=separator, **chosen
        ),
        sheets=table.sheets,
        notes=tuple(note.text for note in notes),
        warnings=tuple(note.text for note in notes if note.is_warning),
        table=table,
    )


def _own_roles(
    table: Table, options: ReadOptions, labelled: bool, notes: list[Note]
) -> tuple[Roles, list[int], dict[int, str]]:
    """The roles, the label columns, and the feature columns with their names."""
    chosen = chosen_roles(table, options)
    labels = label_columns(table, options, set(chosen), notes, labelled=labelled)
    if both := [table.names[column] for column in labels if column in chosen]:
        raise InputError(
            f"The column {both[0]!r} is a label and is given another role too. Give it one role."
        )
    if len(labels) == len(table.names):
        raise InputError(f"Every column of {table.file_name} is chosen as a label. Leave some as features.")
    why = CHOSEN if options.labels or options.n_labels else "declared" if table.n_labels else "guessed"
    roles = with_default_roles(table, chosen | dict.fromkeys(labels, ("label", why)), notes)
    features = {column: table.names[column] for column, (role, _) in roles.items() if role in FEATURE_ROLES}
    if not features:
        ignored = [table.names[column] for column, (role, _) in roles.items() if role == "ignored"]
        raise InputError(
            f"{table.file_name} has no features once {listed(ignored)} is left out. "
            f"Give a column a role with {option('text')}, {option('categorical')} or {option('numeric')}."
        )
    return roles, labels, features


def _roles_like(
    table: Table, like: Reading, labelled: bool, notes: list[Note]
) -> tuple[Table, Roles, list[int], dict[int, str]]:
    table, matched = match_columns(table, like.columns, like.table.naming, notes)
    roles: Roles = dict.fromkeys(range(len(table.names)), ("ignored", "not in the labelled file"))
    for column, known in matched.items():
        is_chosen_number = known.role == "number" and known.why == CHOSEN
        roles[column] = known.role, CHOSEN if is_chosen_number else "as in the labelled file"
    labels = [column for column, known in matched.items() if known.role in ("label", "tags")]
    if table.naming != "name" and table.n_labels:
        labels = label_columns(table, ReadOptions(), set(), notes, labelled=labelled)
        roles |= dict.fromkeys(labels, ("label", "declared"))
    if labelled and not labels:
        raise nothing_to_learn(table)
    used = {*matched, *labels}
    if extra := [name for column, name in enumerate(table.names) if column not in used]:
        notes.append(Note(f"Left out {listed(extra)}, which the labelled file does not have."))
    features = {column: known.name for column, known in matched.items() if known.role in FEATURE_ROLES}
    if empty := [
        name for column, name in features.items() if table.fields and table.fields[column].why == "is empty"
    ]:
        notes.append(Note(f"{table.file_name} has no values in {listed(empty)}.", is_warning=True))
    return table, roles, labels, features
