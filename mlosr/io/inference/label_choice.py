"""Which columns are the labels: as the user says, as the file says, or by their looks."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import excerpt, listed
from mlosr.io.cells import folded
from mlosr.io.fields import NESTED, UNUSED_ROLES
from mlosr.io.inference.label_source import added_label_columns, source_column
from mlosr.io.inference.labels import CHOOSE_LABELS, hold_tags, label_values, nothing_to_learn
from mlosr.io.inference.tags import likely_tags
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions, is_whole
from mlosr.io.sequences import NAME_KEYS, is_nested
from mlosr.io.table import Table, repeated_name

_PLAINLY_LABELS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"(tags|labels)", r"(tags|labels)[./\[].+", r"(.+\.(?:tags|labels))(?:\..+)?")
]
_LABEL_NAME = re.compile(
    r"(?<![a-z])(tag|label|genre|topic|intent|categor(y|ie)|class(e)?|keyword|target)s?(?![a-z])"
)


def label_columns(
    table: Table, options: ReadOptions, taken: set[int], notes: Notes, *, labelled: bool
) -> list[int]:
    """The label columns: the user's, else the file's own, else a guess among those not `taken`."""
    if options.labels is not None:
        return _by_name(table, options.labels, labelled)
    if options.n_labels is not None:
        return _by_count(table, options.n_labels, notes)
    if table.n_labels:
        columns = _by_count(table, table.n_labels, notes)
        if labelled and table.naming == "name":
            _warn_if_implausible(table, table.n_labels, notes)
        return [column for column in columns if column not in taken] or columns
    if labelled and table.n_labels == 0 and table.naming != "name":
        raise nothing_to_learn(table)
    return _guess(table, taken, notes) if labelled else []


def _by_name(table: Table, labels: Sequence[str], must_exist: bool) -> list[int]:
    if not must_exist:
        return [column for name in labels for column in _under_name(table, name)]
    if not labels:
        raise InputError("The list of labels is empty. Name at least one column.")
    families = [_under_name(table, name) or [table.find(name)] for name in labels]
    column, count = Counter(family[0] for family in families).most_common(1)[0]
    if count > 1:
        raise InputError(f"The label {table.names[column]!r} is named {count} times. Name each column once.")
    return list(dict.fromkeys(column for family in families for column in family))


def _under_name(table: Table, name: str) -> list[int]:
    """The label columns that a name stands for: repeated columns of tags, or the parts of an object."""
    family = table.family(name)
    if len(family) < 2:
        return family
    if not hold_tags(table, family) and table.position(name) is not None:
        return family[:1]
    for key in NAME_KEYS:
        naming = [column for column in family if table.names[column].endswith((f".{key}", f"/{key}"))]
        if naming and hold_tags(table, naming):
            return naming
    return family


def object_of_labels(table: Table, columns: list[int], options: ReadOptions) -> str | None:
    """The name of the object whose keys are these label columns, unless the user picked them one by one."""
    name = table.names[columns[0]].rpartition(".")[0]
    is_picked = options.n_labels or any(table.position(label) is not None for label in options.labels or ())
    return name if name and not (is_picked or table.is_declared) and table.family(name) == columns else None


def _plainly_labels(table: Table, free: list[int]) -> tuple[str, list[int]]:
    """The one name such as "tags" or "fields.labels", and its columns; else those of nested annotations."""
    for pattern in _PLAINLY_LABELS:
        matches = (pattern.fullmatch(table.names[column]) for column in free)
        names = {match[1] for match in matches if match}
        if len(names) == 1:
            name = names.pop()
            return name, [column for column in _under_name(table, name) if column in free]
    # A kept file has tags where the export had nested annotations.
    is_kept = source_column(table) is not None and bool(table.layout.keys)
    nested = [
        column
        for column in table.family("annotations")
        if column in free and (is_kept or _is_nested(table, column))
    ]
    return "annotations", nested


def _is_repeat(table: Table, column: int) -> bool:
    return table.position(repeated_name(table.names[column]) or "") is not None


def _is_nested(table: Table, column: int) -> bool:
    return column in table.fields and any(map(is_nested, table.fields[column].texts))


def _by_count(table: Table, count: int, notes: Notes) -> list[int]:
    columns = _counted_columns(table)
    n_columns = len(columns)
    if not is_whole(count) or not 0 < abs(count) < n_columns:
        raise InputError(
            f"{table.file_name} has {n_columns} columns, so {count!r} cannot be its number of labels.",
            Remedy(
                "set {} to a whole number that leaves some features: 6 for the first six columns, -6 for the "
                "last six",
                n_labels=None,
            ),
        )
    if count < 0 and table.naming == "position" and not table.is_declared:
        columns = _without_closing_delimiter(table, columns, count, notes)
    return columns[:count] if count > 0 else columns[count:]


def _without_closing_delimiter(table: Table, columns: list[int], count: int, notes: Notes) -> list[int]:
    """The columns without an empty last one, unless the last labels cannot be counted without it."""
    if table.is_empty(columns[-1]):
        if len(columns) + count < 2 or not _could_be_labels(table, columns[count - 1 : -1]):
            return columns
        columns = columns[:-1]
    elif not table.layout.has_empty_end:
        return columns
    if count < -1:
        names = [table.names[column] for column in columns[count:]]
        notes.add_ambiguity(
            f"The rows of {table.file_name} end in an empty cell, which could be an unused label or follow a "
            "closing delimiter.",
            "It was not counted as a label.",
            Remedy("name the labels with {}, as perhaps " + listed(names, 3), labels=None),
            "fill that column in or remove it",
        )
    return columns


def _could_be_labels(table: Table, columns: list[int]) -> bool:
    """Whether the columns hold ticks and blanks, or yes and no in every row that has labels."""
    values = label_values(table, columns)
    values = values[~np.isnan(values).all(axis=1)]
    return bool(np.isfinite(values).all() or (np.isnan(values) | (values == 1)).all())


def _counted_columns(table: Table) -> list[int]:
    """The file's columns but those that keeping rows added, so that a count means what it did before."""
    added = {source_column(table), *added_label_columns(table)}
    return [column for column in range(table.n_own_columns) if column not in added]


def _warn_if_implausible(table: Table, count: int, notes: Notes) -> None:
    """Warns of a header that seems to point at the wrong end of the columns."""
    size = abs(count)
    declared, opposite = _by_count(table, count, notes), _by_count(table, -count, notes)
    if size < 3 or 2 * size >= len(table.names) or not _are_binary(table)[opposite].all():
        return
    middle = table.names[size:-size]
    stems = [
        {name.rstrip("0123456789") for name in names}
        for names in (middle, table.names[:size], table.names[-size:])
    ]
    of_declared, of_opposite = stems[1:] if count > 0 else stems[:0:-1]
    per_row = [(table.numbers[:, columns] == 1).sum() / table.n_rows for columns in (declared, opposite)]
    if len(stems[0]) == 1 and of_declared == stems[0] and of_opposite.isdisjoint(stems[0]):
        reason = "they are named like the features"
    elif per_row[0] > 10 and 0.5 < per_row[1] < per_row[0] / 5:
        reason = f"a row would have {per_row[0]:.0f} of them on average"
    else:
        return
    here, there = ("first", "last") if count > 0 else ("last", "first")
    text = (
        f"The header of {table.file_name} says that the {here} {size} columns are the labels, but {reason}, "
        f"and the {there} {size} look more like labels."
    )
    notes.add(text, Remedy("use {} if they are", n_labels=-count), is_warning=True)


def _guess(table: Table, taken: set[int], notes: Notes) -> list[int]:
    cause = f"{table.file_name} does not say which columns are labels."
    free = [column for column in range(len(table.names)) if column not in taken]
    name, plain = _plainly_labels(table, free)
    if plain:
        notes.add(f"The labels were taken from the column {excerpt(name)}.")
        return plain
    scores = {column: _tag_score(table, column) for column in free if column in table.fields}
    scores = {column: score for column, score in scores.items() if not _is_repeat(table, column)}
    best = max(reversed(scores), key=scores.__getitem__, default=None)
    run = _binary_run(table, taken)
    choice: dict[str, Any] = {}
    if best is not None and scores[best] > (1 if len(run) > 1 else 0):
        columns, choice = _under_name(table, table.names[best]), {"labels": [table.names[best]]}
    elif run:
        columns = run
        is_last = run[-1] == _counted_columns(table)[-1] and not table.layout.has_empty_end
        if is_last or run[0] == 0:
            choice = {"n_labels": -len(run) if run[0] else len(run)}
    else:
        raise InputError(cause, *CHOOSE_LABELS)
    names = listed([table.names[column] for column in columns], 3)
    remedies = (
        [Remedy("use {} for " + names, **choice), Remedy("name others with {}", labels=None)]
        if choice
        else [Remedy("name them with {}, as perhaps " + names, labels=None)]
    )
    notes.add_ambiguity(cause, f"The best guess is {names}.", *remedies)
    return columns


def _tag_score(table: Table, column: int) -> float:
    """How like tags a column is: above 1 if so named or with several to a cell, and 1 for any category."""
    field = table.fields[column]
    is_named = bool(_LABEL_NAME.search(folded(table.names[column])))
    is_number = field.role == "number" or (table.is_declared and bool(field.numbers))
    is_ignored = field.role in UNUSED_ROLES and not (is_named and (field.role, field.why) == NESTED)
    if is_ignored or (is_number and not is_named) or field.is_binary:
        return 0
    rows = [likely_tags(text) for text in field.texts.iloc[:: table.n_rows // 2000 + 1] if text]
    tags = Counter(folded(tag) for row in rows for tag in row)
    if len(tags) < 2 or set(tags) <= {"0", "1", "-1"}:
        return 0
    recur = len(tags) <= tags.total() / 2 and np.mean([len(tag.split()) for tag in tags]) <= 3
    are_several = recur and sum(len(row) > 1 for row in rows) > len(rows) / 20
    return float(2 * is_named + 2 * are_several + (recur or field.role == "category"))


def _binary_run(table: Table, taken: set[int]) -> list[int]:
    """The longest run of yes-or-no columns that leaves a feature."""
    is_binary = _are_binary(table)
    is_binary[[*taken, *added_label_columns(table), *range(table.n_own_columns, len(table.names))]] = False
    edges = np.flatnonzero(np.diff(is_binary, prepend=False, append=False)).reshape(-1, 2).tolist()
    runs = [range(start, end) for start, end in edges if end - start < len(table.names)]
    return list(max(reversed(runs), key=len, default=()))


def _are_binary(table: Table) -> Array:
    numbers = table.numbers
    verdicts = np.asarray((numbers != 0).sum(axis=0) == (abs(numbers) == 1).sum(axis=0))
    for column, field in table.fields.items():
        verdicts[column] = field.is_binary
    return verdicts
