"""A change to a table, whatever its format."""

import codecs
import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from mlosr.io.notes import Notes
from mlosr.io.table import Table

Cells = dict[int, Any]
"""Cells by the number of their heading: the file's own, and then the new ones."""


@dataclass
class Edit:
    """Columns and rows to add to a table, and cells to set in its own rows."""

    table: Table
    notes: Notes
    """The notes on whatever cannot be written as it was."""
    skip_rows: int = 0
    """How many rows its reader is told to pass over, which a new sheet leaves blank."""
    new_headings: list[str] = field(default_factory=list)
    changed: dict[int, Cells] = field(default_factory=dict)
    added: list[Cells] = field(default_factory=list)

    @property
    def own_headings(self) -> tuple[str, ...]:
        return self.table.layout.headings or self.table.names[: self.table.n_own_columns]

    @property
    def headings(self) -> list[str]:
        return [*self.own_headings, *self.new_headings]

    def heading_of(self, column: int) -> int:
        origins = self.table.layout.origins
        return origins[column] if origins else column

    def free_name(self, name: str) -> str:
        while self.table.position(name) is not None or name in self.new_headings:
            name += "_new"
        return name

    def add_column(self, name: str) -> int:
        self.new_headings.append(name)
        return len(self.headings) - 1

    def change(self, row: int, cells: Cells) -> None:
        self.changed.setdefault(row, {}).update(cells)

    def rows(self) -> list[list[Any]]:
        """Every row after the edit, with None for a missing value."""
        table = self.table
        parts: dict[int, list[list[Any]]] = {}
        for column, series in enumerate(table.series(range(table.n_own_columns))):
            cells = series.astype(object).where(pd.notna(series), None).tolist()
            parts.setdefault(self.heading_of(column), []).append(cells)
        columns = []
        for at, name in enumerate(self.own_headings):
            if name in table.names:
                columns.append(parts[at][0])
            elif name in table.written:
                columns.append(table.written[name].tolist())
            else:
                columns.append([vector_cell(list(entries)) for entries in zip(*parts[at], strict=True)])
        rows = [[*row, *[None] * len(self.new_headings)] for row in zip(*columns, strict=True)]
        rows += [[None] * len(rows[0]) for _ in self.added]
        for number, changes in (*self.changed.items(), *enumerate(self.added, table.n_rows)):
            for at, cell in changes.items():
                rows[number][at] = cell
        return rows


def vector_cell(entries: list[Any]) -> list[Any] | None:
    return None if all(entry is None for entry in entries) else entries


class TextFile:
    """A text file with its own line ends, encoding and byte order mark."""

    def __init__(self, content: bytes, edit: Edit) -> None:
        self._notes = edit.notes
        self._encoding = codecs.lookup(edit.table.options.encoding or "utf-8").name.removesuffix("-sig")
        if self._encoding in ("utf-16", "utf-32"):
            is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
            self._encoding += "-be" if is_big_endian else "-le"
        text = content.decode(self._encoding).removesuffix("\x1a")
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.body = text.removeprefix(self._mark)
        self.line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"

    def lines(self) -> list[str]:
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.body)

    def encoded(self, body: str) -> bytes:
        try:
            return (self._mark + body).encode(self._encoding)
        except UnicodeEncodeError as error:
            self._notes.add(
                f"The kept file is in UTF-8, as {self._encoding} cannot hold {error.object[error.start]!r}."
            )
            return body.encode("utf-8-sig")
