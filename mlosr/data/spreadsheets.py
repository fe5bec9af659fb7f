"""Tables as files in which people's text stays text."""

import re
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8, with the mark that Excel needs. Text that would run as a formula gains an apostrophe."""
    words = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.copy()
    safe[words] = table[words].astype(object).map(_disarmed)
    return safe.rename(columns=_disarmed).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _disarmed(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
