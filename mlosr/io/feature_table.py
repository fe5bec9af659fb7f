"""Builds X from the columns whose role is number, category or text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.text import TEXT_COLUMNS
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.fields import Field, read_numbers
from mlosr.io.notes import Note, doubt
from mlosr.io.options import option
from mlosr.io.roles import CHOSEN, Roles
from mlosr.io.spelling import GAPS_AMONG_NUMBERS, usual_spellings
from mlosr.io.table import Table


def build_features(
    table: Table, names: Mapping[int, str], roles: Roles, decimal: str | None, notes: list[Note]
) -> tuple[Any, str | None]:
    """X, with the columns in `names` in that order and under those names, and the decimal mark."""
    columns = list(names)
    if (
        not table.fields
        and table.words.keys().isdisjoint(columns)
        and all(roles[c][0] == "number" for c in columns)
    ):
        return table.matrix(columns), None
    declared = {"nominal": "category", "string": "text", "date": "text"}
    built: dict[int, Any] = {}
    if not table.fields:
        for column, series in zip(columns, table.series(columns), strict=True):
            if roles[column][0] == (
                declared[table.words[column].kind] if column in table.words else "number"
            ):
                built[column] = series
    fields = {column: table.as_field(column) for column in columns if column not in built}
    numeric = {column: field for column, field in fields.items() if roles[column][0] == "number"}
    mark = decimal or _decimal_mark(table, numeric, notes)
    for column, field in fields.items():
        role, why = roles[column]
        if role == "number":
            # A column that only the other mark can read is no guess, unless the user has ruled that out.
            own = mark if decimal or mark in field.numbers else next(iter(field.numbers), mark)
            built[column] = _numbers(table, column, field, own, why == CHOSEN, notes)
        else:
            built[column] = _words(field, table.names[column], role == "category", notes)
    if marks := list(dict.fromkeys(mark for field in fields.values() for mark in field.gap_marks)):
        notes.append(Note(f"Read {listed(marks)} as a gap."))
    is_uniform = all(mark in field.numbers for field in numeric.values() if field.numbers)
    in_effect = mark if table.fields and (decimal or is_uniform) else None
    if all(roles[column][0] == "number" for column in columns):
        return np.column_stack([built[column] for column in columns]), in_effect
    X = pd.DataFrame({name: built[column] for column, name in names.items()})
    X.attrs[TEXT_COLUMNS] = tuple(name for column, name in names.items() if roles[column][0] == "text")
    return X, in_effect


def _decimal_mark(table: Table, fields: Mapping[int, Field], notes: list[Note]) -> str:
    """The columns that only one mark can read settle those, such as 1,234, that both can."""
    proven = {mark for field in fields.values() if len(field.numbers) == 1 for mark in field.numbers}
    if len(proven) == 2:
        notes.append(
            Note("Some columns have decimal points and others decimal commas; each was read its way.")
        )
    if proven == {","}:
        notes.append(Note("A comma in a number was read as the decimal mark."))
    if len(proven) == 1:
        return proven.pop()
    for column, field in fields.items():
        if len(field.numbers) == 2 and (differs := abs(field.numbers["."] - field.numbers[","]) > 0).any():
            row = int(differs.argmax())
            text, is_european = field.texts.iloc[row], table.options.delimiter == ";"
            if "," in text or is_european or proven:
                mark = "," if is_european else "."
                notes.append(
                    doubt(
                        f"{table.place(row)}: {excerpt(text)} in {excerpt(table.names[column])} could be "
                        f"{field.numbers['.'][row]:.10g} or {field.numbers[','][row]:.10g}.",
                        f"It was read as {field.numbers[mark][row]:.10g}.",
                        f"Pass {option('decimal', '.')} or {option('decimal', ',')}.",
                    )
                )
                return mark
    return "."


def _numbers(table: Table, column: int, field: Field, mark: str, is_chosen: bool, notes: list[Note]) -> Array:
    values = field.numbers.get(mark)
    if values is None:
        values = read_numbers(field.written.tolist(), field.texts.tolist(), mark)
    unread = field.texts[np.isnan(values)]
    strays = unread[~unread.str.lower().isin(GAPS_AMONG_NUMBERS)]
    if strays.empty:
        return values
    name = table.names[column]
    place, value = table.place(strays.index[0]), excerpt(strays.iloc[0])
    cause = f"{place}: {excerpt(name)} holds {value}, which is not a number"
    if field.numbers and mark not in field.numbers:
        raise InputError(f"{cause} with {mark!r} as the decimal mark. Change {option('decimal')}.")
    if np.isnan(values).all():
        raise InputError(
            f"{cause}, nor is any other value there. Give it another role, or {option('ignore')} it."
        )
    outcome = f"{counted(len(strays), 'such value')} became {'a gap' if len(strays) == 1 else 'gaps'}."
    remedy = (
        f"Correct it, or pass {option('numeric', name)} to read such values as gaps, or "
        f"{option('categorical', name)}."
    )
    notes.append(Note(f"{cause}. {outcome}") if is_chosen else doubt(f"{cause}.", outcome, remedy))
    return values


def _words(field: Field, name: str, is_category: bool, notes: list[Note]) -> pd.Series:
    texts = field.texts.where(field.texts != "")
    if not is_category:
        return texts
    # Case alone can tell short codes apart, as in the genotypes AA and Aa.
    counts = Counter(text for text in field.texts.tolist() if len(text) > 2)
    usual = usual_spellings(counts, excerpt(name), notes)
    return texts.map(lambda text: usual.get(text, text)).astype(texts.dtype).astype("category")
