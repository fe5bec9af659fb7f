"""New Excel workbooks of values, in which people's text stays text."""

import datetime
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.checks import InputError
from mlosr._core.files import writing
from mlosr.io.cells import as_text, to_number
from mlosr.io.content import unpacked_name
from mlosr.io.writing.edit import Edit

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT, _MOST_DIGITS = 1_048_576, 16_384, 32_767, 15
_NO_CHARACTER = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")
_BARE_NUMBER = re.compile(r"-?(?!0\d)([\d.,' ]+)(?:[eE][+-]?\d+)?")


def write_workbook(_: bytes, edit: Edit) -> bytes:
    table = edit.table
    edit.notes.add(
        "The kept file is a new workbook of the table's values. Formulas, formats and other sheets are only "
        f"in {table.file_name}."
    )
    header = [edit.headings] if table.naming == "name" else []
    return to_excel(
        [*[()] * edit.skip_rows, *header, *edit.rows()],
        table.options.sheet or "Sheet1",
        as_xlsm=unpacked_name(table.file_name).suffix.lower() == ".xlsm",
    )


def as_number(cell: Any, decimal: str) -> Any:
    """The number in a text, unless a unit, a leading zero or a digit would be lost. Otherwise the cell."""
    match = _BARE_NUMBER.fullmatch(as_text(cell)) if isinstance(cell, str) else None
    if match is None or (number := to_number(match[0], decimal)) is None:
        return cell
    if decimal in match[1] or match[1] != match[0].removeprefix("-"):
        return number
    return int(number) if abs(number) < 10**_MOST_DIGITS else cell


def to_excel(
    rows: Iterable[Sequence[Any]],
    title: str,
    summary: Sequence[tuple[str, str]] = (),
    *,
    as_xlsm: bool = False,
) -> bytes:
    """The rows as a sheet with this title. Every text is stored as text, so none can run as a formula.

    A `summary` is headings with their sentences, for a second sheet. That has one column, so that reading the
    workbook again takes it for remarks, and not for a second table.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.xml.constants import XLSM, XLSX

    class Book(Workbook):
        # Excel refuses a workbook whose type does not fit its suffix.
        mime_type = XLSM if as_xlsm else XLSX

    workbook = Book(write_only=True)
    sheet = workbook.create_sheet(title)

    def cell(value: Any) -> Any:
        if isinstance(value := _stored(value), str):
            value = WriteOnlyCell(sheet, value)
            value.data_type = "s"
        return value

    cells = [list(map(cell, row)) for row in rows]
    if len(cells) > _MOST_ROWS or max(map(len, cells)) > _MOST_COLUMNS:
        raise InputError("The table has more rows or columns than an Excel sheet holds. Use CSV.")
    lines = [[cell(heading), cell(sentence)] for heading, sentence in summary]
    with writing("The workbook's temporary file"):
        for row in cells:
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


def _stored(value: Any) -> Any:
    """The value as a cell can hold it: None, a number, a time without a zone, or else text."""
    if isinstance(value, np.generic):
        value = value.item()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, int | float | Decimal):
        is_exact = np.isfinite(value) if isinstance(value, float) else abs(value) < 10**_MOST_DIGITS
        return value if is_exact else str(value)
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    if is_time and getattr(value, "tzinfo", None) is None:
        return value
    text = _NO_CHARACTER.sub("\ufffd", value if isinstance(value, str) else as_text(value))
    text = _NEEDS_ESCAPE.sub(lambda character: f"_x{ord(character[0]):04X}_", text)
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"A cell has over {_LONGEST_TEXT:,} characters, more than Excel holds. Use CSV.")
    return text or None
