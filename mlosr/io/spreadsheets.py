"""Tables as CSV files in which people's text stays text."""

from typing import Any

import pandas as pd

from mlosr.io.formulas import is_formula


def to_csv(table: pd.DataFrame, *, mark: bool = True) -> bytes:
    """The table as UTF-8, with the byte order `mark` that Excel needs, and an apostrophe before formulas."""
    words = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.copy()
    safe[words] = table[words].astype(object).map(_escaped)
    return (
        safe.rename(columns=_escaped)
        .to_csv(index=False, lineterminator="\r\n")
        .encode("utf-8-sig" if mark else "utf-8")
    )


def _escaped(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell
