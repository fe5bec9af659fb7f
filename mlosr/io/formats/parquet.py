"""Parquet files, whose cells keep their types."""

import functools
import json
from dataclasses import replace
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.io.fields import INDEX
from mlosr.io.formats.records import table_of_nested
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table


def read_parquet(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    report(f"Reading {file_name}")
    try:
        metadata = parquet.ParquetFile(pa.BufferReader(content)).metadata
        _check_metadata(metadata, file_name)
        # As dictionaries, so that a long value repeated in every row can be measured before it is copied.
        leaves = [metadata.schema.column(at).path for at in range(metadata.num_columns)]
        stored = parquet.ParquetFile(pa.BufferReader(content), read_dictionary=leaves)
        columns: list[tuple[str, list[Any]]] = [(name, []) for name in stored.schema_arrow.names]
        n_bytes = 0
        groups = (stored.read_row_group(at, use_threads=False) for at in range(metadata.num_row_groups))
        for batch in (batch for group in groups for batch in group.to_batches()):
            batch.validate(full=True)
            for (_, cells), column in zip(columns, batch.columns, strict=True):
                n_bytes += _unpacked_bytes(column)
                check_limit(file_name, n_bytes, "bytes when unpacked")
                cells.extend(map(_plain, column.to_pylist()))
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InputError(
            f"{file_name} is damaged, cut short or not a Parquet file. Copy or export it again."
        ) from error
    schema = stored.schema_arrow
    features = _described(schema, b"huggingface", "info", "features") or {}
    table = table_of_nested(
        file_name,
        [(name, _with_class_names(cells, _entry(features, name))) for name, cells in columns],
        notes,
    )
    return _without_index(table, _described(schema, b"pandas", "index_columns"))


def _described(schema: Any, writer: bytes, *keys: str) -> Any:
    """An entry of the JSON that a program left in the schema, or None."""
    try:
        return functools.reduce(_entry, keys, json.loads((schema.metadata or {}).get(writer, "{}")))
    except (ValueError, RecursionError):
        return None


def _entry(description: Any, key: str) -> Any:
    return description.get(key) if isinstance(description, dict) else None


def _class_names(feature: Any) -> list[str] | None:
    """The names of the classes in Hugging Face's description of a column."""
    inner = feature[0] if isinstance(feature, list) and feature else _entry(feature, "feature")
    names = _entry(inner or feature, "names")
    # A column of two classes says yes or no as it is.
    return names if isinstance(names, list) and (len(names) > 2 or inner) else None


def _with_class_names(cells: list[Any], feature: Any) -> list[Any]:
    """The cells with the names that Hugging Face keeps for the numbers of classes."""
    if (names := _class_names(feature)) is None:
        return cells
    by_number = {-1: None, **dict(enumerate(names))}

    def named(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(named, cell))
        return by_number.get(cell, cell) if isinstance(cell, int) else cell

    return list(map(named, cells))


def _without_index(table: Table, names: Any) -> Table:
    """The table with pandas' index left out by default, unless that is free text."""
    fields = dict(table.fields)
    for column, field in table.fields.items():
        if isinstance(names, list) and table.names[column] in names and field.role != "text":
            fields[column] = replace(field, role=INDEX[0], why=INDEX[1])
    return replace(table, fields=fields)


def _check_metadata(metadata: Any, file_name: str) -> None:
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    check_table(
        file_name, max(metadata.num_rows, sum(group.num_rows for group in groups)), metadata.num_columns
    )
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    check_limit(file_name, sum(chunk.num_values for chunk in chunks), "cells of a table")
    check_limit(file_name, sum(chunk.total_uncompressed_size for chunk in chunks), "bytes when unpacked")


def _unpacked_bytes(column: Any) -> int:
    import pyarrow as pa
    from pyarrow import compute

    if isinstance(column, pa.DictionaryArray) and not pa.types.is_primitive(column.type.value_type):
        return compute.sum(compute.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    if isinstance(column, pa.StructArray):
        return sum(map(_unpacked_bytes, column.flatten()))
    if isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        return _unpacked_bytes(column.values)
    return column.nbytes


def _plain(cell: Any) -> Any:
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else cell
