"""Parquet files, whose cells keep their types."""

from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.io.limits import check_limit, check_table
from mlosr.io.options import ReadOptions
from mlosr.io.records import table_of_nested
from mlosr.io.table import Table


def read_parquet(content: bytes, file_name: str, options: ReadOptions) -> Table:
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
    return table_of_nested(file_name, columns)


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
