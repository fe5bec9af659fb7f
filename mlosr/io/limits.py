"""How large a file may be. Readers check a size before they set memory aside for it."""

from collections.abc import Iterator

from mlosr._core.checks import InputError

_CHUNK = 1 << 20

LIMITS = {
    "bytes": 200 * 2**20,
    "bytes when unpacked": 500_000_000,
    "rows": 2_000_000,
    "columns": 500_000,
    "columns of a table": 20_000,
    "cells": 50_000_000,
    "cells of a table": 20_000_000,
    "pixels": 50_000_000,
    "labels": 10_000,
    "rows × labels": 100_000_000,
}


def check_limit(file_name: str, count: int, what: str) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{file_name} is over the limit of {LIMITS[what]:,} {what}. Use a smaller part of the data."
        )


def check_lines(text: str, file_name: str) -> None:
    """Checks the rows of a format with a row a line, leaving room for a header line a column."""
    check_limit(file_name, text.count("\n") - LIMITS["columns"], "rows")


def check_table(file_name: str, n_rows: int, n_columns: int) -> None:
    """Checks the size of a table whose cells are kept as written, and so take more room than numbers."""
    check_limit(file_name, n_rows, "rows")
    check_limit(file_name, n_columns, "columns of a table")
    check_limit(file_name, n_rows * n_columns, "cells of a table")


def check_label_count(file_name: str, n_rows: int, n_labels: int) -> None:
    check_limit(file_name, n_labels, "labels")
    check_limit(file_name, n_rows * n_labels, "rows × labels")


def outside_quotes(text: str) -> Iterator[str]:
    """What stands outside double quotes, a stretch at a time, to count a file's cells before parsing it."""
    is_inside = 0
    for start in range(0, len(text), _CHUNK):
        pieces = text[start : start + _CHUNK].split('"')
        yield "".join(pieces[is_inside::2])
        is_inside = (is_inside + len(pieces) - 1) % 2
