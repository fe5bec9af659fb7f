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
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.grid import Row, table_of_rows
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Note, doubt
from mlosr.io.options import ReadOptions, option
from mlosr.io.spelling import folded, spell
from mlosr.io.table import Table

_PEEKED_ROWS = 200
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^<>]*hidden="(?:1|true)"')
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_excel(content: bytes, file_name: str, options: ReadOptions) -> Table:
    from openpyxl.reader.excel import ExcelReader

    report(f"Reading {file_name}")
    notes: list[Note] = []
    with warnings.catch_warnings(action="ignore"):
        with _explaining_damage(file_name), zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_limit(file_name, sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            reader.read()
            sheets = {sheet.title: sheet for sheet in reader.wb.worksheets}
            for sheet in sheets.values():
                # Some programs state a wrong size, which would cut the table short.
                sheet.reset_dimensions()
            name = _choose_sheet(sheets, options.sheet, file_name, notes)
            parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
            markup = archive.read(parts[name])
        _check_markup(markup, file_name, notes)
        cells = _read_cells(sheets[name], file_name)
    with _explaining_damage(file_name):
        _fill_merged(cells, markup, file_name, notes)
    width = max(map(len, cells), default=0)
    rows = [Row(number, row + [None] * (width - len(row))) for number, row in enumerate(cells, 1)]
    try:
        table = table_of_rows(file_name, rows[options.skip_rows :], options, unit="row")
    except InputError as error:
        others = f" That is in the sheet {name!r}; choose another with {option('sheet')}."
        raise InputError(f"{error}{others * (len(sheets) > 1)}") from None
    in_effect = replace(table.options, sheet=name)
    return replace(table, options=in_effect, sheets=tuple(sheets), notes=(*notes, *table.notes))


@contextmanager
def _explaining_damage(file_name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    # openpyxl meets a damaged file with nearly every kind of exception.
    except Exception as error:
        raise InputError(
            f"{file_name} is damaged or not an Excel workbook. Save it again as .xlsx or as CSV."
        ) from error


def _choose_sheet(sheets: dict[str, Any], wanted: str | None, file_name: str, notes: list[Note]) -> str:
    if wanted is not None:
        for name in sheets:
            if folded(name) == folded(str(wanted)):
                return name
        raise InputError(
            f"{file_name} has no sheet named {wanted!r}. "
            f"Set {option('sheet')} to one of: {listed([*sheets], 20)}."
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
        notes.append(
            doubt(
                f"{file_name} has data on several sheets: {listed(shown)}.",
                f"{excerpt(best)} was read.",
                f"Choose one, as in {option('sheet', best)}.",
            )
        )
    elif others := [name for name in used if name != best]:
        notes.append(Note(f"Read the sheet {excerpt(best)}, and not {listed(others)}."))
    return best


def _check_markup(markup: bytes, file_name: str, notes: list[Note]) -> None:
    check_limit(file_name, markup.count(b"</c>"), "cells of a table")
    if formula := _UNCOMPUTED.search(markup):
        cause = f"{file_name}, cell {formula[1].decode()}: the formula was saved without its result."
        remedy = "Open the file in a spreadsheet program and save it again."
        notes.append(doubt(cause, "Such cells were read as gaps.", remedy))
    if _HIDDEN.search(markup):
        notes.append(Note("The sheet has hidden rows or columns, which were read like the others."))


def _read_cells(sheet: Any, file_name: str) -> list[list[Any]]:
    rows: list[list[Any]] = []
    width = 0
    for number, values in enumerate(_rows_of(sheet, file_name)):
        while values and values[-1] is None:
            values.pop()
        width = max(width, len(values))
        # Formatting alone can reach the last of a million rows.
        check_table(file_name, number, width if values else 0)
        rows.append(values)
        if number % 500 == 0:
            report(f"Reading {file_name}")
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _rows_of(sheet: Any, file_name: str) -> Iterator[list[Any]]:
    with _explaining_damage(file_name):
        for row in sheet.iter_rows():
            yield list(map(_value, row))


def _value(cell: Any) -> Any:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    if isinstance(cell.value, str) and "_x000D_" in cell.value:
        return cell.value.replace("_x000D_", "")
    return cell.value


def _fill_merged(rows: list[list[Any]], markup: bytes, file_name: str, notes: list[Note]) -> None:
    """A value merged down a column holds for each of its rows."""
    from openpyxl.utils import range_boundaries

    n_filled = n_visited = 0
    for reference in _MERGED.findall(markup):
        left, top, right, bottom = range_boundaries(reference.decode())
        if left != right or top > len(rows) or left > len(rows[top - 1]):
            continue
        below = rows[top:bottom]
        n_visited += len(below)
        check_limit(file_name, n_visited, "cells of a table")
        for row in below:
            if any(map(spell, row)):
                row.extend([None] * (left - len(row)))
                row[left - 1] = rows[top - 1][left - 1]
                n_filled += 1
    if n_filled:
        notes.append(Note(f"Gave {counted(n_filled, 'cell')} the value of the merged cell that covers them."))
