"""Excel workbooks. A formula is never computed: the value that Excel saved with it is read."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy, prefixed
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import as_text, folded
from mlosr.io.inference.grid import Row, table_of_rows
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_PEEKED_ROWS = 200
_STRICT = re.compile(rb'="http://purl\.oclc\.org/ooxml/(\w+)/')
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f]|005F)_")


def read_excel(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    """The table on one sheet of a workbook."""
    with _explaining_damage(file_name), zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_limit(file_name, sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
        content = _as_transitional(archive) or content
        sheets = _open_sheets(content, data_only=True)
        name = _choose_sheet(sheets, options.sheet, file_name, notes)
        cells, stores_blanks = _read_cells(sheets[name], file_name)
        if stores_blanks:
            _note_uncomputed(_open_sheets(content, data_only=False)[name], cells, file_name, notes)
        _fill_merged(cells, content, name, file_name, notes)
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
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError):
        raise
    # openpyxl meets a damaged file with nearly every kind of exception.
    except Exception as error:
        raise InputError(
            f"{file_name} is damaged or not an Excel workbook. Save it again as .xlsx or as CSV."
        ) from error


def _as_transitional(archive: zipfile.ZipFile) -> bytes | None:
    """A Strict Open XML workbook under the usual namespaces, which alone openpyxl knows."""
    if "_rels/.rels" not in archive.namelist() or not _STRICT.search(archive.read("_rels/.rels")):
        return None
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name in archive.namelist():
            copy.writestr(
                name, _STRICT.sub(rb'="http://schemas.openxmlformats.org/\1/2006/', archive.read(name))
            )
    return file.getvalue()


def _open_sheets(content: bytes, *, data_only: bool) -> dict[str, Any]:
    """The sheets by name, to be read row by row. Without `data_only`, formulas replace their results."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
    for sheet in book.worksheets:
        # Some programs state a wrong size, which would cut the table short.
        sheet.reset_dimensions()
    return {sheet.title: sheet for sheet in book.worksheets}


def _choose_sheet(sheets: dict[str, Any], wanted: str | None, file_name: str, notes: Notes) -> str:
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
    filled = {
        name: [
            sum(cell is not None for cell in row)
            for row in itertools.islice(sheet.iter_rows(values_only=True), _PEEKED_ROWS)
        ]
        for name, sheet in sheets.items()
    }
    used = [name for name in sheets if any(filled[name])]
    shown = [name for name in used if sheets[name].sheet_state == "visible"] or used or [*sheets]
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


def _read_cells(sheet: Any, file_name: str) -> tuple[list[list[Any]], bool]:
    """The values as rows of one length, and whether any stored cell has no value."""
    from openpyxl.cell.read_only import EMPTY_CELL

    rows: list[list[Any]] = []
    stores_blanks = False
    width = height = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        values = list(map(_value, cells))
        if any(value is None and cell is not EMPTY_CELL for cell, value in zip(cells, values, strict=True)):
            stores_blanks = True
        # Formatting alone can reach the last of a million rows.
        while values and values[-1] is None:
            values.pop()
        if values:
            width, height = max(width, len(values)), number
        check_table(file_name, number - 1, width if values else 0)
        rows.append(values)
        if number % 500 == 1:
            report(f"Reading {file_name}")
    return [row + [None] * (width - len(row)) for row in rows[:height]], stores_blanks


def _value(cell: Any) -> Any:
    if cell.value is None and cell.data_type == "str":
        # A formula whose result is an empty text.
        return ""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    if isinstance(cell.value, str) and "_x00" in cell.value:
        text = _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), cell.value)
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return cell.value


def _note_uncomputed(formulas: Any, rows: list[list[Any]], file_name: str, notes: Notes) -> None:
    for cells, values in itertools.zip_longest(formulas.iter_rows(), rows, fillvalue=()):
        pairs = itertools.zip_longest(cells, values[: len(cells)])
        if cell := next((cell for cell, value in pairs if value is None and cell.data_type == "f"), None):
            notes.add_ambiguity(
                f"{file_name}, cell {cell.coordinate}: the formula was saved without its result.",
                "Such cells were read as missing.",
                "open the file in a spreadsheet program and save it again",
            )
            return


def _fill_merged(
    rows: list[list[Any]], content: bytes, sheet_name: str, file_name: str, notes: Notes
) -> None:
    """Copies a value that is merged down a column to each of its rows."""
    # openpyxl gives the merged ranges only once it holds every cell of every sheet in memory.
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = book.get_sheet_by_name(sheet_name, load_merged_cells=True)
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
