"""The role of each column: the user's choice, or else what the column seems to hold."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import InputError
from mlosr._core.wording import listed
from mlosr.io.cells import as_text
from mlosr.io.fields import ABRIDGED, EMPTY, IDENTIFIER, Field, Role, is_doubtfully_ignored
from mlosr.io.judgements import VERDICT, verdict_column
from mlosr.io.label_choice import label_columns
from mlosr.io.label_source import LABEL_SOURCE, added_label_columns, source_column
from mlosr.io.labels import nothing_to_learn
from mlosr.io.notes import note
from mlosr.io.options import ReadOptions, option
from mlosr.io.table import Table

Roles = dict[int, tuple[Role, str]]
"""Each column's role, and why."""

CHOSEN = "chosen"
AS_LABELLED = "as in the labelled file"
FEATURE_ROLES = ("number", "category", "text")

_NAMES_THE_PICTURE: tuple[Role, str] = ("ignored", "names the picture")
_BESIDE_PICTURES: tuple[Role, str] = ("ignored", "is not computed from the picture")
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


def own_roles(table: Table, options: ReadOptions, labelled: bool) -> tuple[Roles, list[int], dict[int, str]]:
    """The roles of a file that is read by itself, its label columns, and its feature columns' names."""
    chosen = _picture_names(table) | _chosen_roles(table, options)
    if (source := source_column(table)) is not None:
        chosen[source] = LABEL_SOURCE
    labels = label_columns(table, options, set(chosen), labelled=labelled)
    labels += [column for column in added_label_columns(table) if column not in {*chosen, *labels}]
    if both := [table.names[column] for column in labels if column in chosen]:
        raise InputError(
            f"The column {both[0]!r} is a label and is given another role too. Give it one role."
        )
    if len(labels) == len(table.names):
        raise InputError(f"Every column of {table.file_name} is chosen as a label. Leave some as features.")
    why = CHOSEN if options.labels or options.n_labels else "declared" if table.n_labels else "guessed"
    as_labels: Roles = dict.fromkeys(labels, ("label", why))
    settled = _about_labels(table, labels) | chosen | as_labels
    roles = _with_default_roles(table, _beside_pictures(table, settled) | settled)
    features = {column: table.names[column] for column, (role, _) in roles.items() if role in FEATURE_ROLES}
    if not features:
        ignored = [table.names[column] for column, (role, _) in roles.items() if role == "ignored"]
        raise InputError(
            f"{table.file_name} has no features once {listed(ignored)} is left out. "
            f"Give a column a role with {option('text')}, {option('categorical')} or {option('numeric')}."
        )
    return roles, labels, features


def batch_roles(
    table: Table, matched: dict[int, Column], labelled: bool
) -> tuple[Roles, list[int], dict[int, str]]:
    """The same as `own_roles`, for a batch whose columns are `matched` with those of a labelled file."""
    roles: Roles = dict.fromkeys(range(len(table.names)), ("ignored", "not in the labelled file"))
    for column, known in matched.items():
        is_chosen_number = known.role == "number" and known.why == CHOSEN
        roles[column] = known.role, CHOSEN if is_chosen_number else AS_LABELLED
    labels = [column for column, known in matched.items() if known.role in ("label", "tags")]
    if table.naming != "name" and table.n_labels:
        labels = label_columns(table, ReadOptions(), set(), labelled=labelled)
        roles |= dict.fromkeys(labels, ("label", "declared"))
    if labelled and not labels:
        raise nothing_to_learn(table)
    if table.pictures and roles[table.pictures.column][0] == "ignored":
        roles |= _picture_names(table)
    used = {*matched, *labels, *_picture_names(table)}
    if extra := [name for column, name in enumerate(table.names) if column not in used]:
        note(f"Left out {listed(extra)}, which the labelled file does not have.")
    features = {column: known.name for column, known in matched.items() if known.role in FEATURE_ROLES}
    own = {column: name for column, name in features.items() if column not in table.added}
    if empty := [name for column, name in own.items() if _default_role(table, column) == EMPTY]:
        note(f"{table.file_name} has no values in {listed(empty)}.", is_warning=True)
    return roles, labels, features


def _chosen_roles(table: Table, options: ReadOptions) -> Roles:
    chosen: dict[int, str] = {}
    by_family: dict[int, str] = {}
    for keyword in _OPTIONS:
        for name in getattr(options, keyword):
            family = table.family(name) or [table.find(name)]
            # A name such as "size.1" is as often a column of its own.
            is_own = table.position(name) is not None
            by_family |= {
                column: keyword for column in family if not is_own or table.names[column][-1] == ")"
            }
            if chosen.setdefault(family[0], keyword) != keyword and is_own:
                raise InputError(
                    f"The column {table.names[family[0]]!r} is given to both {option(chosen[family[0]])} and "
                    f"{option(keyword)}. Give it one role."
                )
    return {column: (_OPTIONS[keyword], CHOSEN) for column, keyword in (by_family | chosen).items()}


def _picture_names(table: Table) -> Roles:
    return {table.pictures.column: _NAMES_THE_PICTURE} if table.pictures else {}


def _beside_pictures(table: Table, settled: Roles) -> Roles:
    """The roles in a table of pictures, whose features are its embedding or their colours, and no other."""
    if table.pictures is None:
        return {}
    others = sorted(set(range(table.n_own_columns)) - set(table.pictures.embedding) - set(settled))
    if names := [table.names[column] for column in others]:
        note(
            f"Left out {listed(names)}. Beside pictures, a column is a feature only if you choose it with "
            f"{option('numeric')}, {option('categorical')} or {option('text')}."
        )
    colours: Roles = dict.fromkeys(range(table.n_own_columns, len(table.names)), ("number", "colour"))
    return dict.fromkeys(others, _BESIDE_PICTURES) | colours


def _about_labels(table: Table, labels: list[int]) -> Roles:
    """The columns that would give the labels away: a verdict on them, or their objects' other keys."""
    roles: Roles = {}
    for parent, _, key in (table.names[column].rpartition(".") for column in labels):
        if parent and key in ("name", "nodes", "edges"):
            roles |= dict.fromkeys(table.family(parent), ("ignored", "describes the labels"))
    if labels and (column := verdict_column(table)) is not None:
        roles[column] = VERDICT
    return roles


def _with_default_roles(table: Table, settled: Roles) -> Roles:
    roles = {
        column: settled.get(column) or _default_role(table, column) for column in range(len(table.names))
    }
    left_out: dict[tuple[str, bool], list[str]] = {}
    for column, (role, why) in roles.items():
        if role == "ignored" and column not in settled:
            name = table.names[column]
            is_doubtful = not _is_row_index(table, column) and is_doubtfully_ignored(
                name, table.fields[column]
            )
            left_out.setdefault((why, is_doubtful), []).append(name)
    for (why, is_doubtful), names in left_out.items():
        text = f"Left out {listed(names)}, as {'it' if len(names) == 1 else 'each'} {why}."
        if is_doubtful:
            text += f" Pass {option('numeric', names[0])} to keep it, or else {option('ignore', names[0])}."
        note(text, is_warning=is_doubtful or why == ABRIDGED[1])
    return roles


def describe_columns(table: Table, roles: Roles) -> tuple[Column, ...]:
    numbers = table.numbers
    if sparse.issparse(numbers):
        n_gaps = np.bincount(numbers.indices[np.isnan(numbers.data)], minlength=numbers.shape[1]).tolist()
    else:
        n_gaps = np.isnan(numbers).sum(axis=0).tolist()
    examples = list(map(as_text, dense(numbers[[0]])[0].tolist()))
    for column, field in table.fields.items():
        is_gap = field.cells.isna().to_numpy() if table.is_declared else _gaps(field)
        n_gaps[column] = int(is_gap.sum())
        examples[column] = "" if is_gap.all() else as_text(field.cells.iloc[is_gap.argmin()])
    return tuple(
        Column(name, *roles[column], examples[column][:200], n_gaps[column])
        for column, name in enumerate(table.names)
    )


def _gaps(field: Field) -> Array:
    if not field.numbers:
        return np.array([not text for text in field.texts.tolist()])
    is_gap = np.isnan(next(iter(field.numbers.values())))
    if is_gap.any():
        is_gap[is_gap] = field.texts_at(is_gap) == ""
    return is_gap


def _default_role(table: Table, column: int) -> tuple[Role, str]:
    field = table.fields.get(column)
    if field is None:
        return "number", "numbers"
    return IDENTIFIER if _is_row_index(table, column) else (field.role, field.why)


def _is_row_index(table: Table, column: int) -> bool:
    """Whether this is the first column and has no name, which is how pandas and R save their row index."""
    is_unnamed_first = column == 0 and table.names[0] == "column 1" and table.naming == "name"
    return is_unnamed_first and table.fields[0].role != "text" and table.fields[0].texts.is_unique
