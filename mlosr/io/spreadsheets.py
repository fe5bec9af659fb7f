"""Tables as files in which people's text stays text."""

import io
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.checks import InputError
from mlosr._core.files import writing

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_576, 16_384, 32_767
_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")
_FORBIDDEN_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_START_OF_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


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
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def to_excel(table: pd.DataFrame, summary: Sequence[tuple[str, str]] = ()) -> bytes:
    """The table as a workbook. Every text is stored as text, so none can run as a formula.

    A `summary` is headings with their sentences, for a second sheet. That has one column, so that reading the
    workbook again takes it for remarks, and not for a second table.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Scan")

    def cell(value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return None
        is_exact_number = isinstance(value, int | float) and abs(value) < 1e15
        if is_exact_number or (isinstance(value, date) and getattr(value, "tzinfo", None) is None):
            return value
        text = _for_workbook(str(value))
        if len(text) > _LONGEST_TEXT:
            raise InputError(f"A cell has over {_LONGEST_TEXT:,} characters, more than Excel holds. Use CSV.")
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"
        return written

    if len(table) >= _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise InputError("The table has more rows or columns than an Excel sheet holds. Use CSV.")
    rows = [[cell(value) for value in row] for row in [table.columns, *table.itertuples(index=False)]]
    lines = [[cell(heading), cell(sentence)] for heading, sentence in summary]
    with writing("The workbook's temporary file"):
        for row in rows:
            sheet.append(row)
        if lines:
            second = workbook.create_sheet("Summary")
            second.column_dimensions["A"].width = 120
            for heading, sentence in lines:
                heading.font, sentence.alignment = Font(bold=True), Alignment(wrap_text=True)
                second.append([heading])
                second.append([sentence])
        workbook.save(content := io.BytesIO())
    return content.getvalue()


def _for_workbook(text: str) -> str:
    """The text with U+FFFD for what XML cannot hold, and guarded where Excel would decode an "_x000A_"."""
    return _START_OF_ESCAPE.sub("_x005F_", _FORBIDDEN_IN_XML.sub("\ufffd", text))
