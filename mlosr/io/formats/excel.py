"""Excel workbooks. A formula is never computed: the value that Excel saved with it is read."""

import datetime
import functools
import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy, prefixed
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import as_text, folded
from mlosr.io.formats.sheet_xml import SheetXml
from mlosr.io.inference.grid import Row, table_of_rows
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_PEEKED_ROWS = 200


def read_excel(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    """The table on one sheet of a workbook."""
    with _explaining_damage(file_name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_limit(file_name, sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            one.name: one.visible == SheetVisibleEnum.Visible
            for one in book.sheets_metadata
            if one.typ == SheetTypeEnum.WorkSheet
        }

        @functools.lru_cache(maxsize=1)
        def load(name: str) -> tuple[CalamineSheet, SheetXml]:
            report(f"Reading {file_name}")
            # Calamine sets memory aside for every cell up to the furthest.
            n_rows, n_columns = (xml := SheetXml(archive, name)).size()
            check_table(file_name, n_rows - 1, n_columns)
            return book.get_sheet_by_name(name, load_merged_cells=True), xml

        name = _choose_sheet(sheets, lambda name: _filled(load(name)[0]), options.sheet, file_name, notes)
        cells = _read_cells(*load(name), file_name, notes)
    rows = [Row(number, row) for number, row in enumerate(cells, 1)]
    try:
        table = table_of_rows(file_name, rows[options.skip_rows :], options, notes, unit="row")
    except InputError as error:
        if len(sheets) == 1:
            raise
        message = prefixed(f"In the sheet {name!r}: ", error.message)
        raise InputError(message, Remedy("choose another sheet with {}", sheet=None)) from None
    return replace(table, options=replace(table.options, sheet=name), sheets=tuple(sheets))


@contextmanager
def _explaining_damage(file_name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    # A damaged archive, its XML and its cells each raise errors of their own.
    except Exception as error:
        raise InputError(
            f"{file_name} is damaged or not an Excel workbook. Save it again as .xlsx or as CSV."
        ) from error


def _choose_sheet(
    sheets: dict[str, bool],
    peek: Callable[[str], list[int]],
    wanted: str | None,
    file_name: str,
    notes: Notes,
) -> str:
    """The sheet to read. `sheets` says which are visible."""
    if wanted is not None:
        for name in sheets:
            if folded(name) == folded(str(wanted)):
                return name
        raise InputError(
            f"{file_name} has no sheet named {wanted!r}.",
            Remedy("set {} to one of: " + listed([*sheets], 20), sheet=None),
        )
    if len(sheets) == 1:
        return next(iter(sheets))
    filled = {name: peek(name) for name in sheets}
    used = [name for name in sheets if any(filled[name])]
    shown = [name for name in used if sheets[name]] or used or [*sheets]
    best = max(shown, key=lambda name: sum(filled[name]))
    # A cover sheet or a page of remarks is no rival to a table.
    rivals = [name for name in shown if name != best and sum(n > 1 for n in filled[name]) > 1]
    if rivals or (len(shown) > 1 and max(filled[best], default=0) < 2):
        notes.add_ambiguity(
            f"{file_name} has data on several sheets: {listed(shown)}.",
            f"{excerpt(best)} was read.",
            Remedy("use {} or another", sheet=best),
        )
    elif others := [name for name in used if name != best]:
        notes.add(f"Read the sheet {excerpt(best)}, and not {listed(others)}.")
    return best


def _filled(sheet: CalamineSheet) -> list[int]:
    """The number of values in each of the first rows."""
    rows = sheet.to_python(False, _PEEKED_ROWS, preserve_errors=True, empty_as_none=True)
    return [len(row) - row.count(None) for row in rows]


def _read_cells(sheet: CalamineSheet, xml: SheetXml, file_name: str, notes: Notes) -> list[list[Any]]:
    """The values as rows of one length."""
    check_table(file_name, *((sheet.end[0], sheet.end[1] + 1) if sheet.end else (0, 0)))
    rows: list[list[Any]] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
    for number, row in enumerate(rows):
        row[:] = [
            (int(cell) if cell.is_integer() else cell) if type(cell) is float else _value(cell)
            for cell in row
        ]
        if number % 500 == 0:
            report(f"Reading {file_name}")
    # Calamine gives 1 and 1.0 alike, but the digests in review files tell them apart.
    for number, column, text, n_digits in xml.numbers():
        if number < len(rows) and column < len(row := rows[number]) and type(row[column]) is int:
            if not text.lstrip(b"-").isdigit():
                row[column] = float(text)
            else:
                row[column] = str(int(text)).zfill(n_digits) if n_digits else int(text)
        if number % 500 == column == 0:
            report(f"Reading {file_name}")
    if place := xml.first_uncomputed():
        notes.add_ambiguity(
            f"{file_name}, cell {place}: the formula was saved without its result.",
            "Such cells were read as missing.",
            "open the file in a spreadsheet program and save it again",
        )
    _fill_merged(rows, sheet, file_name, notes)
    return rows


def _value(cell: Any) -> Any:
    if type(cell) is str:
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if type(cell) is datetime.date:
        return datetime.datetime.combine(cell, datetime.time())
    return cell.value if type(cell) is CellError else cell


def _fill_merged(rows: list[list[Any]], sheet: CalamineSheet, file_name: str, notes: Notes) -> None:
    """Copies a value that is merged down a column to each of its rows."""
    n_filled = n_visited = 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left != right or top >= len(rows) or left >= len(rows[top]):
            continue
        below = rows[top + 1 : bottom + 1]
        n_visited += len(below)
        check_limit(file_name, n_visited, "cells of a table")
        for row in below:
            if any(map(as_text, row)):
                row[left] = rows[top][left]
                n_filled += 1
    if n_filled:
        notes.add(f"Gave {counted(n_filled, 'cell')} the value of the merged cell that covers them.")
