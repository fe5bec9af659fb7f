"""Edits delimited text where it stands, so that every other character stays."""

import csv
import io
import itertools
import re
from collections.abc import Iterable
from typing import Any

from mlosr._core.wording import counted, excerpt
from mlosr.io.cells import as_text, folded, is_number
from mlosr.io.limits import check_table
from mlosr.io.notes import note
from mlosr.io.table import Table
from mlosr.io.writing.edit import Cells, Edit, Text


def write_delimited(content: bytes, table: Table, edit: Edit) -> bytes:
    assert table.lines is not None
    file, layout = Text(content, table), table.layout
    starts = [0, 0, *itertools.accumulate(map(len, file.lines()))]
    syntax = _Syntax(file.body, table)
    records = [syntax.record_at(starts[line]) for line in table.lines]
    header = syntax.record_at(starts[layout.header_line]) if layout.header_line else []
    width = max(map(len, [header, *records]))
    positions = [*layout.positions, *range(width, width + len(edit.new_columns))]
    # R leaves the column of row numbers out of the header, and the reader needs them to go on.
    has_row_numbers = bool(header) and layout.headings[0] == "row id" and len(header) < width
    is_quoted = [
        all(cell.startswith('"') for cell in cells if cell) and any(cells)
        for cells in itertools.zip_longest(*records[:100], fillvalue="")
    ]

    def joined(record: list[str], cells: Cells) -> str:
        record = record + [syntax.cell(None)] * (width + len(edit.new_columns) - len(record))
        for heading, cell in cells.items():
            at = positions[heading]
            record[at] = syntax.cell(cell, at < len(is_quoted) and is_quoted[at])
        return syntax.delimiter.join(record)

    replacements = {
        line: (record, joined(record, edit.changed.get(row, {})))
        for row, (line, record) in enumerate(zip(table.lines.tolist(), records, strict=True))
    }
    if layout.header_line:
        names = [syntax.cell(name, header[-1].startswith('"')) for name in edit.new_headings]
        names = [""] * (width - len(header) - has_row_numbers) + names
        line = layout.header_line
        while starts[line] < len(file.body):
            record = replacements[line][0] if line in replacements else syntax.record_at(starts[line])
            if line not in replacements and _words(record) == _words(header):
                replacements[line] = record, syntax.delimiter.join(record + names)
            line += 1 + len(re.findall(r"\r\n?|\n", "".join(record)))
    last = int(table.lines[-1])
    added = [
        joined([], cells | {0: number} if has_row_numbers else cells)
        for number, cells in enumerate(edit.added, table.n_rows + 1)
    ]
    replacements[last] = records[-1], file.line_end.join([replacements[last][1], *added])
    pieces, end = [], 0
    for line, (record, text) in sorted(replacements.items()):
        pieces += [file.body[end : starts[line]], text]
        end = starts[line] + len(syntax.delimiter.join(record))
    if added and re.search(r"\d", file.body[end:]):
        note("The lines below the table are as they were, so a total there leaves out the added rows.")
    _note_formulas(edit)
    return file.encoded("".join(pieces) + file.body[end:])


def write_new_csv(table: Table, edit: Edit) -> bytes:
    check_table(f"{table.file_name}, as a CSV,", table.n_rows + len(edit.added), len(table.names))
    note(f"The format of {table.file_name} cannot be written, so the kept file is a CSV of the same columns.")
    _note_formulas(edit)
    csv.writer(file := io.StringIO()).writerows(map(_text, row) for row in edit.whole_table())
    return file.getvalue().encode("utf-8-sig")


class _Syntax:
    """How one file sets its cells apart."""

    def __init__(self, text: str, table: Table) -> None:
        self._text, self.delimiter = text, table.options.delimiter or ","
        self._has_escapes = "escapechar" in table.layout.dialect
        self._has_quotes = "quoting" not in table.layout.dialect
        self._special = f"{re.escape(self.delimiter)}\r\n"
        escape = r"\\.|" if self._has_escapes else ""
        padding = "" if self.delimiter == " " else " *"
        quoted = rf'"(?:{escape}[^"]|"")*+"{padding}|' if self._has_quotes else ""
        self._cell = re.compile(rf"[ \ufeff]*(?:{quoted}(?:{escape}[^{self._special}])*+)", re.DOTALL)

    def record_at(self, start: int) -> list[str]:
        """The cells that start here, with their quotes and spaces."""
        cells = []
        while cell := self._cell.match(self._text, start):
            cells.append(cell[0])
            if not self._text.startswith(self.delimiter, cell.end()):
                break
            start = cell.end() + 1
        return cells

    def cell(self, value: Any, is_quoted: bool = False) -> str:
        text = _text(value)
        if not self._has_quotes:
            return re.sub(f"[{self._special}]", " ", text)
        if self._has_escapes:
            text = text.replace("\\", "\\\\")
        if is_quoted or re.search(f'["\t{self._special}]', text) or (self.delimiter == " " and not text):
            return '"' + text.replace('"', '""') + '"'
        return text


def _text(cell: Any) -> str:
    return cell if isinstance(cell, str) else as_text(cell)


def _words(record: Iterable[str]) -> list[str]:
    return [folded(cell.strip('\ufeff" ')) for cell in record]


def _note_formulas(edit: Edit) -> None:
    texts = (cell for row in edit.added for cell in row.values() if isinstance(cell, str))
    # An apostrophe would stop a spreadsheet, but would be part of the text at the next scan.
    if formulas := [text for text in texts if re.match(r"\s*[=+\-@].", text) and not is_number(text.strip())]:
        note(
            f"A spreadsheet may run {counted(len(formulas), 'added cell')} as a formula, such as "
            f"{excerpt(formulas[0])}. The text is kept as it was, so import the file as text to view it."
        )
