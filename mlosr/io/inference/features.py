"""Builds X from the columns whose role is number, category or text."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.text import TEXT_COLUMNS
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import MISSING_AMONG_NUMBERS, as_text, usual_spellings
from mlosr.io.fields import Field, Role, read_numbers
from mlosr.io.inference.roles import CHOSEN, Roles
from mlosr.io.notes import Notes
from mlosr.io.table import Table, compact


def build_features(
    table: Table, names: Mapping[int, str], roles: Roles, decimal: str | None, notes: Notes
) -> tuple[Any, str | None]:
    """X, with the columns in `names` in that order and under those names, and the decimal mark in effect."""
    are_numbers = all(roles[column][0] == "number" for column in names)
    if are_numbers and table.fields.keys().isdisjoint(names):
        return compact(table.numbers[:, list(names)]), None
    ready = [column for column in names if _declared_role(table, column) == roles[column][0]]
    built: dict[int, Any] = dict(zip(ready, table.series(ready), strict=True))
    fields = {column: table.as_field(column) for column in names if column not in built}
    numeric = {column: field for column, field in fields.items() if roles[column][0] == "number"}
    usual = decimal or _decimal_mark(table, numeric, notes)
    for column, field in fields.items():
        role, why = roles[column]
        if role == "number":
            # A column that only the other mark can read is no guess, unless the user has ruled that out.
            own = usual if decimal or usual in field.numbers else next(iter(field.numbers), usual)
            built[column] = _numbers(table, column, field, own, why == CHOSEN, notes)
        else:
            built[column] = _words(field, table.names[column], role == "category", notes)
    if missing_texts := list(
        dict.fromkeys(text for field in fields.values() for text in field.missing_texts)
    ):
        notes.add(f"Read {listed(missing_texts)} as missing.")
    is_uniform = all(usual in field.numbers for field in numeric.values() if field.numbers)
    in_effect = usual if not table.is_declared and (decimal or is_uniform) else None
    if are_numbers:
        return np.column_stack([built[column] for column in names]), in_effect
    X = pd.DataFrame({name: built[column] for column, name in names.items()})
    X.attrs[TEXT_COLUMNS] = tuple(name for column, name in names.items() if roles[column][0] == "text")
    return X, in_effect


def _declared_role(table: Table, column: int) -> Role | None:
    """The role that a column's cells can take as they are, because the file declares their type."""
    if column not in table.fields:
        return "number"
    if not table.is_declared:
        return None
    return "category" if table.fields[column].cells.dtype == "category" else "text"


def _decimal_mark(table: Table, fields: Mapping[int, Field], notes: Notes) -> str:
    """The table's decimal mark. A column that only one can read settles those, like 1,234, that both can."""
    proven = {decimal for field in fields.values() if len(field.numbers) == 1 for decimal in field.numbers}
    if len(proven) == 2:
        notes.add("Some columns have decimal points and others decimal commas; each was read its way.")
    if proven == {","}:
        notes.add("A comma in a number was read as the decimal mark.")
    if len(proven) == 1:
        return proven.pop()
    for column, field in fields.items():
        if len(field.numbers) == 2 and (differs := abs(field.numbers["."] - field.numbers[","]) > 0).any():
            row = int(differs.argmax())
            text, is_european = as_text(field.cells.iloc[row]), table.options.delimiter == ";"
            if "," in text or is_european or proven:
                decimal = "," if is_european else "."
                notes.add_ambiguity(
                    f"{table.place(row)}: {excerpt(text)} in {excerpt(table.names[column])} could be "
                    f"{field.numbers['.'][row]:.10g} or {field.numbers[','][row]:.10g}.",
                    f"It was read as {field.numbers[decimal][row]:.10g}.",
                    Remedy("use {}", decimal="."),
                    Remedy("{}", decimal=","),
                )
                return decimal
    return "."


def _numbers(table: Table, column: int, field: Field, decimal: str, is_chosen: bool, notes: Notes) -> Array:
    values = field.numbers.get(decimal)
    if values is None:
        values = read_numbers(field.cells.tolist(), field.texts.tolist(), decimal)
    if not np.isnan(values).any():
        return values
    unread = field.texts_at(np.isnan(values))
    words = unread[~unread.str.lower().isin(MISSING_AMONG_NUMBERS)]
    if words.empty:
        return values
    name = table.names[column]
    place, value = table.place(words.index[0]), excerpt(words.iloc[0])
    cause = f"{place}: {excerpt(name)} holds {value}, which is not a number"
    if field.numbers and decimal not in field.numbers:
        raise InputError(f"{cause} with {decimal!r} as the decimal mark.", Remedy("change {}", decimal=None))
    if np.isnan(values).all():
        raise InputError(
            f"{cause}, nor is any other value there.", Remedy("use {} or give it another role", ignore=[name])
        )
    outcome = f"{counted(len(words), 'such value')} {'was' if len(words) == 1 else 'were'} read as missing."
    if is_chosen:
        notes.add(f"{cause}. {outcome}")
    else:
        notes.add_ambiguity(
            f"{cause}.",
            outcome,
            "correct it",
            Remedy("use {} to read such values as missing", numeric=[name]),
            Remedy("use {}", categorical=[name]),
        )
    return values


def _words(field: Field, name: str, is_category: bool, notes: Notes) -> pd.Series:
    if not is_category:
        return field.texts.where(field.texts != "")
    texts = field.texts.tolist()
    # Case alone can tell short codes apart, as in the genotypes AA and Aa.
    usual = usual_spellings(Counter(text for text in texts if len(text) > 2), excerpt(name), notes)
    values = [usual.get(text, text) for text in texts]
    codes = {value: code for code, value in enumerate(sorted(set(values) - {""}))}
    categories = pd.Index(list(codes), dtype=str)
    return pd.Series(pd.Categorical.from_codes([codes.get(value, -1) for value in values], categories))
