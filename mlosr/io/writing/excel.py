"""Edits one sheet's XML. Saving through openpyxl would lose the results of formulas, and charts."""

import datetime
import io
import posixpath
import re
import zipfile
from typing import Any
from xml.dom import minidom

from mlosr.io.cells import as_text
from mlosr.io.content import zipped
from mlosr.io.notes import note
from mlosr.io.spreadsheets import for_workbook
from mlosr.io.table import Table
from mlosr.io.writing.edit import Edit

_STRING_OR_RANGE = re.compile(
    r"""("[^"]*")|((?:'(?:[^']|'')+'|[\w.]+)!)?(?<![\w.])(\$?[A-Z]{1,3}\$?)(\d+)(?:(:\$?[A-Z]{1,3}\$?)(\d+))?(?![\w(!])"""
)


def write_excel(content: bytes, table: Table, edit: Edit) -> bytes:
    assert table.lines is not None
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    book_path = next(path for path in _related(parts, "").values() if "workbook" in path)
    book, sheet_paths = minidom.parseString(parts[book_path]), _related(parts, book_path)
    [entry] = [each for each in _all(book, "sheet") if each.getAttribute("name") == table.options.sheet]
    path = next(sheet_paths[value] for key, value in entry.attributes.items() if key.endswith(":id"))
    is_1904 = any(each.getAttribute("date1904") in ("1", "true") for each in _all(book, "workbookPr"))
    sheet = _Sheet(parts[path], is_1904)
    layout, last, n_added = table.layout, int(table.lines[-1]), len(edit.added)
    first_free = sheet.width(layout.header_line or int(table.lines[0]), last)
    positions = [*layout.positions, *range(first_free, first_free + len(edit.new_columns))]
    if n_added:
        if sheet.make_room(last, n_added):
            note(
                "The rows below the table moved down. Check any total there, and any formula that uses them."
            )
            _drop_calculation_order(parts)
        for related in _related(parts, path).values():
            if "/tables/" in related:
                parts[related] = _grown(minidom.parseString(parts[related]), last, n_added).toxml("utf-8")
    if layout.header_line:
        for at, name in enumerate(edit.new_headings, first_free):
            sheet.write(layout.header_line, at, name, like=(layout.header_line, layout.positions[-1]))
    rows = {int(table.lines[row]): cells for row, cells in edit.changed.items()}
    for number, cells in (rows | dict(enumerate(edit.added, last + 1))).items():
        for heading, cell in cells.items():
            sheet.write(number, positions[heading], cell, like=(min(number, last), positions[heading]))
    return zipped(parts | {path: sheet.saved()})


class _Sheet:
    """A sheet's XML, with its cells by row, from 1, and by column, from 0."""

    def __init__(self, content: bytes, is_1904: bool) -> None:
        from openpyxl.utils.cell import coordinate_to_tuple

        self._document, self._is_1904 = minidom.parseString(content), is_1904
        [self._data] = _all(self._document, "sheetData")
        self._rows: dict[int, Any] = {}
        self._cells: dict[int, dict[int, Any]] = {}
        number = 0
        for row in _all(self._data, "row"):
            number, column = int(row.getAttribute("r") or number + 1), 0
            self._rows[number], self._cells[number] = row, {}
            for cell in _all(row, "c"):
                column = (
                    coordinate_to_tuple(cell.getAttribute("r"))[1] if cell.hasAttribute("r") else column + 1
                )
                self._cells[number][column - 1] = cell

    def width(self, first: int, last: int) -> int:
        rows = (cells for number, cells in self._cells.items() if first <= number <= last)
        return 1 + max(column for cells in rows for column, cell in cells.items() if cell.hasChildNodes())

    def make_room(self, last: int, n_rows: int) -> bool:
        """Frees rows under the `last`, and says whether any with a value had to move down for it."""
        _grown(self._document, last, n_rows)
        below = (cell for number, cells in self._cells.items() if number > last for cell in cells.values())
        if not any(cell.hasChildNodes() for cell in below):
            return False
        self._rows = {number + n_rows * (number > last): row for number, row in self._rows.items()}
        self._cells = {number + n_rows * (number > last): row for number, row in self._cells.items()}
        for formula in _all(self._data, "f"):
            for text in formula.childNodes:
                text.data = _moved(text.data, last, n_rows)
        for element in (
            *_all(self._data, "f"),
            *_all(self._document, "mergeCell"),
            *_all(self._document, "hyperlink"),
        ):
            if element.hasAttribute("ref"):
                element.setAttribute("ref", _moved(element.getAttribute("ref"), last, n_rows))
        return True

    def write(self, row: int, column: int, value: Any, *, like: tuple[int, int]) -> None:
        """Sets a cell, in the format of another. A text is stored as text, so it is never a formula."""
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

        cell, model = self._element("c"), self._cells[like[0]].get(like[1])
        if model is not None and model.hasAttribute("s"):
            cell.setAttribute("s", model.getAttribute("s"))
        if isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None):
            value = to_excel(value, MAC_EPOCH if self._is_1904 else WINDOWS_EPOCH)
        if isinstance(value, bool):
            cell.setAttribute("t", "b")
            cell.appendChild(self._element("v", str(int(value))))
        elif isinstance(value, int | float) and abs(value) < 1e15:
            cell.appendChild(self._element("v", as_text(value)))
        elif text := value if isinstance(value, str) else as_text(value):
            cell.setAttribute("t", "inlineStr")
            holder = cell.appendChild(self._element("is")).appendChild(self._element("t", for_workbook(text)))
            holder.setAttribute("xml:space", "preserve")
        self._cells.setdefault(row, {})[column] = cell

    def saved(self) -> bytes:
        from openpyxl.utils import get_column_letter

        _empty(self._data)
        for number, cells in sorted(self._cells.items()):
            row = self._data.appendChild(_empty(self._rows.get(number) or self._element("row")))
            row.setAttribute("r", str(number))
            if row.hasAttribute("spans"):
                row.removeAttribute("spans")
            for column, cell in sorted(cells.items()):
                row.appendChild(cell).setAttribute("r", f"{get_column_letter(column + 1)}{number}")
        width = 1 + max(column for cells in self._cells.values() for column in cells)
        for size in _all(self._document, "dimension"):
            size.setAttribute("ref", f"A1:{get_column_letter(width)}{max(self._cells)}")
        return self._document.toxml("utf-8")

    def _element(self, name: str, text: str = "") -> Any:
        element = self._document.createElement(self._data.tagName.replace("sheetData", name))
        if text:
            element.appendChild(self._document.createTextNode(text))
        return element


def _all(parent: Any, name: str) -> list[Any]:
    return parent.getElementsByTagNameNS("*", name)


def _empty(element: Any) -> Any:
    while element.firstChild:
        element.removeChild(element.firstChild)
    return element


def _related(parts: dict[str, bytes], path: str) -> dict[str, str]:
    """The paths of the parts that this one refers to, by their identifiers."""
    folder, name = posixpath.split(path)
    listing = minidom.parseString(parts.get(posixpath.join(folder, "_rels", f"{name}.rels"), b"<none/>"))
    return {
        each.getAttribute("Id"): posixpath.normpath(
            posixpath.join(folder, each.getAttribute("Target"))
        ).lstrip("/")
        for each in _all(listing, "Relationship")
    }


def _grown(document: Any, last: int, n_rows: int) -> Any:
    """The document with each table and filter that holds the `last` row made longer."""
    for element in (*_all(document, "table"), *_all(document, "autoFilter")):
        element.setAttribute("ref", _moved(element.getAttribute("ref"), last - 1, n_rows))
    return document


def _moved(formula: str, last: int, n_rows: int) -> str:
    """The formula with its own sheet's rows under the `last` moved down."""

    def moved(match: re.Match[str]) -> str:
        string, other_sheet, *corners = match.groups()
        if string or other_sheet:
            return match[0]
        pairs = [(column, int(row)) for column, row in (corners[:2], corners[2:]) if column]
        return "".join(f"{column}{row + n_rows if row > last else row}" for column, row in pairs)

    return _STRING_OR_RANGE.sub(moved, formula)


def _drop_calculation_order(parts: dict[str, bytes]) -> None:
    """Excel takes a workbook for damaged if this list names a cell that moved, and makes it again if absent."""
    for name in list(parts):
        if name.endswith("calcChain.xml"):
            del parts[name]
        elif name.endswith((".rels", "[Content_Types].xml")):
            parts[name] = re.sub(rb"<[^<>]*calcChain[^<>]*/>", b"", parts[name])
