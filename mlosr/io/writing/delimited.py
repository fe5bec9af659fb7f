"""Adds columns and rows to delimited text, and leaves its other characters as they are."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from mlosr.io.cells import as_text, folded
from mlosr.io.formulas import escaped
from mlosr.io.table import Table
from mlosr.io.writing.edit import Cells, Edit, TextFile


def write_delimited(content: bytes, edit: Edit) -> bytes:
    table, layout = edit.table, edit.table.layout
    assert table.lines is not None
    file, rows = TextFile(content, edit), {line: row for row, line in enumerate(table.lines.tolist())}
    lines, top = file.lines(), min(rows)
    first = layout.header_line or top
    records = list(_records(lines, first, max(rows), table))
    header = records[0][1] if layout.header_line else []
    width = max(len(cells) for line, cells, _ in records if line in rows or line == first)
    positions = [*layout.positions, *range(width, width + len(edit.new_headings))]
    # R leaves the column of row numbers out of the header, and the reader needs them to go on.
    has_row_numbers = 0 < len(header) < width and layout.headings[0] == "row id"

    def with_cells(own: list[str], cells: Cells) -> list[str]:
        record = own + [""] * (width + len(edit.new_headings) - len(own))
        for heading, cell in cells.items():
            record[positions[heading]] = _text(cell)
        return record

    kept = lines[: first - 1]
    for line, own, text in records:
        if line in rows:
            record = with_cells(own, edit.changed.get(rows[line], {}))
        elif header and (_words(own) == _words(header) or (line < top and _are_questions(own, header))):
            record = own + [""] * (width - len(own) - has_row_numbers) + list(map(_text, edit.new_headings))
        else:
            # A row of units is as wide as the table, and a comment is not.
            record = with_cells(own, {}) if len(own) == width else own
        if record[: len(own)] == own:
            kept.append(_joined(record[len(own) :], table, after=text.rstrip("\r\n")) + file.line_end)
        else:
            kept.append(_joined(record, table) + file.line_end)
    for number, cells in enumerate(edit.added, table.n_rows + 1):
        record = with_cells([], cells | {0: number} if has_row_numbers else cells)
        kept.append(_joined(record, table) + file.line_end)
    below = "".join(lines[first - 1 :])[sum(len(text) for _, _, text in records) :]
    if edit.added and re.search(r"\d", below):
        edit.notes.add(
            "The lines below the table are as they were, so a total there leaves out the added rows."
        )
    return file.encoded("".join(kept) + below)


def write_new_csv(edit: Edit) -> bytes:
    edit.notes.add("The kept file's table is a new CSV, as the labelled file's own form cannot be written.")
    csv.writer(file := io.StringIO()).writerows(map(_text, row) for row in [edit.headings, *edit.rows()])
    return file.getvalue().encode("utf-8-sig")


def _records(lines: list[str], first: int, last: int, table: Table) -> Iterator[tuple[int, list[str], str]]:
    """The line, cells and text of each record that starts from the `first` line to the `last`."""
    delimiter, line = table.options.delimiter or ",", first
    reader = csv.reader(
        lines[first - 1 :], delimiter=delimiter, skipinitialspace=True, **table.layout.dialect
    )
    while line <= last:
        cells, following = next(reader), first + reader.line_num
        yield line, cells, "".join(lines[line - 1 : following - 1])
        line = following


def _joined(cells: list[str], table: Table, after: str | None = None) -> str:
    delimiter, dialect = table.options.delimiter or ",", table.layout.dialect

    def quoted(text: str) -> str:
        if "quoting" in dialect:
            return re.sub(f"[{re.escape(delimiter)}\r\n]", " ", text)
        if "escapechar" in dialect:
            text = text.replace("\\", "\\\\")
        needs_quotes = re.search(f'["\t\r\n{re.escape(delimiter)}]', text) or (delimiter == " " and not text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    return delimiter.join([*([] if after is None else [after]), *map(quoted, cells)])


def _are_questions(cells: list[str], header: list[str]) -> bool:
    """Whether a row under the header words every column anew, as in a survey, so new ones need words too."""
    return len(cells) == len(header) and all(cell and not cell.startswith("{") for cell in cells)


def _text(cell: Any) -> str:
    return escaped(cell) if isinstance(cell, str) else as_text(cell)


def _words(record: Iterable[str]) -> list[str]:
    return [folded(cell.strip('\ufeff"')) for cell in record]
