"""The role of each column: the user's choice, or else what the column seems to hold."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import listed
from mlosr.io.cells import as_text
from mlosr.io.fields import (
    ABRIDGED,
    FEATURE_ROLES,
    IDENTIFIER,
    UNUSED_ROLES,
    Field,
    Role,
    is_doubtfully_ignored,
)
from mlosr.io.inference.label_choice import label_columns
from mlosr.io.inference.label_source import LABEL_SOURCE, added_label_columns, source_column
from mlosr.io.inference.labels import hold_tags, nothing_to_learn
from mlosr.io.inference.long_format import VERDICT, verdict_column
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

Roles = dict[int, tuple[Role, str]]
"""Each column's role, and why."""

CHOSEN = "chosen"
AS_LABELLED = "as in the labelled file"
ROLE_OPTIONS: dict[str, Role] = {
    "ignore": "ignored",
    "date": "date",
    "text": "text",
    "categorical": "category",
    "numeric": "number",
}
COLUMN_OPTIONS = ("labels", *ROLE_OPTIONS)
OPTION_OF_ROLE: dict[str, str] = {role: option for option, role in reversed(ROLE_OPTIONS.items())}

_NAMES_THE_PICTURE: tuple[Role, str] = ("ignored", "names the picture")
_BESIDE_PICTURES: tuple[Role, str] = ("ignored", "is not computed from the picture")
_GIVE_A_ROLE = (
    Remedy("give a column a role with {}", numeric=None),
    Remedy("{}", categorical=None),
    Remedy("{}", text=None),
)


@dataclass(frozen=True)
class Column:
    """How one of a file's columns was read."""

    name: str
    role: Role
    why: str
    example: str
    n_gaps: int
    """How many values are missing."""


def own_roles(
    table: Table, options: ReadOptions, labelled: bool, notes: Notes
) -> tuple[Roles, list[int], dict[int, str]]:
    """The roles of a file that is read by itself, its label columns, and its feature columns' names."""
    chosen = _picture_names(table) | _chosen_roles(table, options)
    if (source := source_column(table)) is not None:
        chosen[source] = LABEL_SOURCE
    labels = label_columns(table, options, set(chosen), notes, labelled=labelled)
    added = [column for column in added_label_columns(table) if column not in {*chosen, *labels}]
    if added and not hold_tags(table, labels):
        labels += added
    if both := [table.names[column] for column in labels if column in chosen]:
        raise InputError(
            f"The column {both[0]!r} is a label and is given another role too. Give it one role."
        )
    if len(labels) == len(table.names):
        raise InputError(f"Every column of {table.file_name} is chosen as a label. Leave some as features.")
    why = CHOSEN if options.labels or options.n_labels else "declared" if table.n_labels else "guessed"
    as_labels: Roles = dict.fromkeys(labels, ("label", why))
    settled = _about_labels(table, labels) | chosen | as_labels
    roles = _with_default_roles(table, _beside_pictures(table, settled, notes) | settled, notes)
    features = {column: table.names[column] for column, (role, _) in roles.items() if role in FEATURE_ROLES}
    if not features:
        ignored = [table.names[column] for column, (role, _) in roles.items() if role in UNUSED_ROLES]
        raise InputError(
            f"{table.file_name} has no features once {listed(ignored)} is left out.", *_GIVE_A_ROLE
        )
    return roles, labels, features


def batch_roles(
    table: Table, matched: dict[int, Column], labelled: bool, notes: Notes
) -> tuple[Roles, list[int], dict[int, str]]:
    """The same as `own_roles`, for a batch whose columns are `matched` with those of a labelled file."""
    roles: Roles = dict.fromkeys(range(len(table.names)), ("ignored", "not in the labelled file"))
    for column, known in matched.items():
        is_chosen_number = known.role == "number" and known.why == CHOSEN
        roles[column] = known.role, CHOSEN if is_chosen_number else AS_LABELLED
    labels = [column for column, known in matched.items() if known.role in ("label", "tags")]
    if table.naming != "name" and table.n_labels:
        labels = label_columns(table, ReadOptions(), set(), notes, labelled=labelled)
        roles |= dict.fromkeys(labels, ("label", "declared"))
    if labelled and not labels:
        raise nothing_to_learn(table)
    if table.pictures and roles[table.pictures.column][0] == "ignored":
        roles |= _picture_names(table)
    used = {*matched, *labels, *_picture_names(table)}
    if extra := [name for column, name in enumerate(table.names) if column not in used]:
        notes.add(f"Left out {listed(extra)}, which the labelled file does not have.")
    features = {column: known.name for column, known in matched.items() if known.role in FEATURE_ROLES}
    own = {column: name for column, name in features.items() if column not in table.added}
    if empty := [name for column, name in own.items() if table.is_empty(column)]:
        notes.add(f"{table.file_name} has no values in {listed(empty)}.", is_warning=True)
    return roles, labels, features


def _chosen_roles(table: Table, options: ReadOptions) -> Roles:
    chosen: dict[int, str] = {}
    by_family: dict[int, str] = {}
    for keyword in ROLE_OPTIONS:
        for name in getattr(options, keyword):
            family = table.family(name) or [table.find(name)]
            # A name such as "size.1" is as often a column of its own.
            is_own = table.position(name) is not None
            by_family |= {
                column: keyword for column in family if not is_own or table.names[column][-1] == ")"
            }
            if chosen.setdefault(family[0], keyword) != keyword and is_own:
                raise InputError(
                    f"The column {table.names[family[0]]!r} is given two roles.",
                    Remedy("give it to only one of {}", **dict.fromkeys([chosen[family[0]], keyword])),
                )
    return {column: (ROLE_OPTIONS[keyword], CHOSEN) for column, keyword in (by_family | chosen).items()}


def _picture_names(table: Table) -> Roles:
    return {table.pictures.column: _NAMES_THE_PICTURE} if table.pictures else {}


def _beside_pictures(table: Table, settled: Roles, notes: Notes) -> Roles:
    """The roles in a table of pictures, whose features are its embedding or an encoder's, and no other."""
    if table.pictures is None:
        return {}
    others = sorted(set(range(table.n_own_columns)) - set(table.pictures.embedding) - set(settled))
    if names := [table.names[column] for column in others]:
        notes.add(
            f"Left out {listed(names)}. Beside pictures, only a chosen column is a feature.", *_GIVE_A_ROLE
        )
    computed: Roles = dict.fromkeys(
        range(table.n_own_columns, len(table.names)), ("number", "computed from the picture")
    )
    return dict.fromkeys(others, _BESIDE_PICTURES) | computed


def _about_labels(table: Table, labels: list[int]) -> Roles:
    """The columns that would give the labels away: a verdict on them, or their objects' other keys."""
    roles: Roles = {}
    for parent, _, key in (table.names[column].rpartition(".") for column in labels):
        if parent and key in ("name", "nodes", "edges"):
            roles |= dict.fromkeys(table.family(parent), ("ignored", "describes the labels"))
    if labels and (column := verdict_column(table)) is not None:
        roles[column] = VERDICT
    return roles


def _with_default_roles(table: Table, settled: Roles, notes: Notes) -> Roles:
    roles = {
        column: settled.get(column) or _default_role(table, column) for column in range(len(table.names))
    }
    left_out: dict[tuple[str, bool], list[str]] = {}
    for column, (role, why) in roles.items():
        if role in UNUSED_ROLES and column not in settled:
            name = table.names[column]
            is_doubtful = not _is_row_index(table, column) and is_doubtfully_ignored(
                name, table.fields[column]
            )
            left_out.setdefault((why, is_doubtful), []).append(name)
    for (why, is_doubtful), names in left_out.items():
        text = f"Left out {listed(names)}, as {'it' if len(names) == 1 else 'each'} {why}."
        remedies = Remedy("use {} to keep it", numeric=names[:1]), Remedy("else {}", ignore=names[:1])
        notes.add(text, *(remedies if is_doubtful else ()), is_warning=is_doubtful or why == ABRIDGED[1])
    return roles


def describe_columns(table: Table, roles: Roles) -> tuple[Column, ...]:
    numbers = table.numbers
    if sparse.issparse(numbers):
        n_missing = np.bincount(numbers.indices[np.isnan(numbers.data)], minlength=numbers.shape[1]).tolist()
    else:
        n_missing = np.isnan(numbers).sum(axis=0).tolist()
    examples = list(map(as_text, dense(numbers[[0]])[0].tolist()))
    for column, field in table.fields.items():
        is_missing = field.cells.isna().to_numpy() if table.is_declared else _missing(field)
        n_missing[column] = int(is_missing.sum())
        examples[column] = "" if is_missing.all() else as_text(field.cells.iloc[is_missing.argmin()])
    return tuple(
        Column(name, *roles[column], examples[column][:200], n_missing[column])
        for column, name in enumerate(table.names)
    )


def _missing(field: Field) -> Array:
    if not field.numbers:
        return np.array([not text for text in field.texts.tolist()])
    is_missing = np.isnan(next(iter(field.numbers.values())))
    if is_missing.any():
        is_missing[is_missing] = field.texts_at(is_missing) == ""
    return is_missing


def _default_role(table: Table, column: int) -> tuple[Role, str]:
    field = table.fields.get(column)
    if field is None:
        return "number", "numbers"
    return IDENTIFIER if _is_row_index(table, column) else (field.role, field.why)


def _is_row_index(table: Table, column: int) -> bool:
    """Whether this is the first column and has no name, which is how pandas and R save their row index."""
    is_unnamed_first = column == 0 and table.names[0] == "column 1" and table.naming == "name"
    return is_unnamed_first and table.fields[0].role != "text" and table.fields[0].texts.is_unique
