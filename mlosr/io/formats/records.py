"""What JSON and Parquet share: columns whose cells may be objects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mlosr._core.wording import excerpt
from mlosr.io.cells import folded
from mlosr.io.limits import check_table
from mlosr.io.notes import Notes
from mlosr.io.table import Table, table_of_columns

NamedColumn = tuple[str, list[Any]]


def columns_of(records: Sequence[Mapping[str, Any]], file_name: str, notes: Notes) -> list[NamedColumn]:
    """The records' columns, with a missing value where a record lacks a key."""
    keys = dict.fromkeys(key for record in records for key in record)
    check_table(file_name, len(records), len(keys))
    columns: dict[str, list[Any]] = {}
    firsts: dict[str, str] = {}
    for key in keys:
        first = firsts.setdefault(folded(key), key)
        if first == key or any(first in record and key in record for record in records):
            columns[key] = [record.get(key) for record in records]
        else:
            columns[first] = [
                record.get(key, cell) for record, cell in zip(records, columns[first], strict=True)
            ]
            notes.add(f"The keys {excerpt(first)} and {excerpt(key)} were read as one column.")
    return list(columns.items())


def table_of_nested(file_name: str, columns: Sequence[NamedColumn], notes: Notes) -> Table:
    """The table in which each key of an object has a column of its own."""
    flat: list[tuple[tuple[str, ...], list[Any]]] = []
    for name, cells in columns:
        for column in _flattened((name,), cells, file_name, notes):
            flat.append(column)
            check_table(file_name, len(cells), len(flat))
    table = table_of_columns(
        file_name, [".".join(keys) for keys, _ in flat], [cells for _, cells in flat], notes
    )
    return replace(table, layout=replace(table.layout, keys=tuple(keys for keys, _ in flat)))


def _flattened(
    keys: tuple[str, ...], cells: list[Any], file_name: str, notes: Notes
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    filled = [cell for cell in cells if cell is not None]
    if any(filled) and all(isinstance(cell, dict) for cell in filled):
        for key, inner in columns_of([cell or {} for cell in cells], file_name, notes):
            yield from _flattened((*keys, key), inner, file_name, notes)
    else:
        yield keys, cells
