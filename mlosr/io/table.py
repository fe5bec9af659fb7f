"""The table that every format is read into, before any of its columns has a role."""

import difflib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense, with_narrow_indices
from mlosr._core.checks import InputError
from mlosr._core.lazy import cached_property
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr._core.wording import excerpt, listed
from mlosr.io.cells import as_text, folded
from mlosr.io.fields import EMPTY, Field, infer_field
from mlosr.io.limits import check_limit, check_table
from mlosr.io.notes import Note, Notes
from mlosr.io.options import ReadOptions
from mlosr.io.picture_folder import PictureFolder
from mlosr.io.sequences import as_vectors


@dataclass(frozen=True, eq=False)
class Pictures:
    """The picture of each row of a table."""

    column: int
    """The column that names them."""
    paths: tuple[str, ...]
    thumbnails: tuple[bytes, ...]
    patches: tuple[Array, ...] | None
    embedding: tuple[int, ...]
    """The table's own columns that describe them. Without any, an encoder's features were added to it."""
    folder: PictureFolder
    table_path: str


@dataclass(frozen=True, eq=False)
class FileLayout:
    """Where a table of cells stands in its file, for writing it back."""

    headings: tuple[str, ...] = ()
    """The file's columns, each under a name of its own. A column of vectors is one."""
    origins: tuple[int, ...] = ()
    """The heading that each of the table's columns comes from."""
    positions: tuple[int, ...] = ()
    """Each heading's place in a row of a text file or a sheet, from 0."""
    keys: tuple[tuple[str, ...], ...] = ()
    """The keys that lead to each heading in a record."""
    header_line: int | None = None
    has_empty_end: bool = False
    """Whether the rows, which have no header, end in an empty cell that is no column of the table."""
    dialect: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of `csv.reader` for a file that is not quoted in the standard way."""


@dataclass(frozen=True, eq=False)
class Table:
    """A file's named columns: a matrix of numbers, in which a column of any other cells is a `Field`."""

    file_name: str
    names: tuple[str, ...]
    numbers: Matrix
    """A float array or CSR array with a column for each name, and NaN for a missing value."""
    fields: Mapping[int, Field] = field(default_factory=dict)
    """The columns that the format does not declare as numbers, by position. `numbers` is unused there."""
    is_declared: bool = True
    """Whether the format declares each column's kind, so that its cells need no cleaning."""
    n_labels: int | None = None
    """How many columns the file itself calls labels: the first ones, or the last if negative."""
    naming: Literal["name", "position", "index"] = "name"
    """What identifies a column. By "index", a column that the file never mentions is all zeros."""
    lines: Array | None = None
    """Where each row is in the file, counted in `unit`s."""
    unit: str = "line"
    options: ReadOptions = field(default_factory=ReadOptions)
    """The options that took effect in parsing."""
    sheets: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    written: Mapping[str, pd.Series] = field(default_factory=dict)
    """The columns of a table of cells as the file has them, before any was spread or added."""
    added: range = range(0)
    """The columns that a batch lacks, and that were filled in."""
    omits_empty_columns: bool = False
    """Whether a column without values may go unmentioned, as a key of JSON records does."""
    pictures: Pictures | None = None
    n_computed: int = 0
    """How many columns, the last ones, were computed from the pictures and are not in the file."""
    layout: FileLayout = field(default_factory=FileLayout)
    content: bytes = field(default=b"", repr=False)
    """The file as it was given."""
    reader: Callable[..., "Table"] | None = None
    """The function that read it, which stands for its format."""

    @property
    def n_own_columns(self) -> int:
        return len(self.names) - self.n_computed

    @property
    def n_rows(self) -> int:
        return self.numbers.shape[0]

    def place(self, row: int) -> str:
        """The file and line of a row, for a message."""
        position = f"row {row + 1}" if self.lines is None else f"{self.unit} {self.lines[row]}"
        return f"{self.file_name}, {position}"

    def series(self, columns: Sequence[int]) -> list[pd.Series]:
        """The columns as the file has them."""
        check_limit(self.file_name, self.n_rows * len(columns), "cells")
        numbers = iter(dense(self.numbers[:, [at for at in columns if at not in self.fields]]).T)
        return [self.fields[at].cells if at in self.fields else pd.Series(next(numbers)) for at in columns]

    def as_written(self) -> Mapping[str, pd.Series]:
        """Every column as the file has it, by name."""
        return self.written or dict(zip(self.names, self.series(range(len(self.names))), strict=True))

    def as_field(self, column: int) -> Field:
        return self.fields.get(column) or infer_field(self.names[column], self.series([column])[0].tolist())

    def is_empty(self, column: int) -> bool:
        return column in self.fields and (self.fields[column].role, self.fields[column].why) == EMPTY

    def position(self, name: str) -> int | None:
        """The column of this name, forgiving case and stray spaces if only one column then fits."""
        if name in self._positions:
            return self._positions[name]
        found = self._positions_by_loose_name.get(_loose(str(name)), [])
        return found[0] if len(found) == 1 else None

    def family(self, name: str) -> list[int]:
        """The column of this name and its repeats, or else the parts of a list or an object so named."""
        if (column := self.position(name)) is not None:
            return [column, *self._repeats.get(self.names[column], ())]
        part = re.compile(rf"{re.escape(_loose(str(name)))}(?:[./].+|\[\d+\].*| ?\d+)")
        return [column for column, other in enumerate(self.names) if part.fullmatch(_loose(other))]

    def find(self, name: str) -> int:
        """The `position` of a column that must exist."""
        if (column := self.position(name)) is not None:
            return column
        hint = f"Its columns are {listed(self.names, 12)}."
        if near := difflib.get_close_matches(str(name), self.names):
            hint = f"Did you mean {' or '.join(map(repr, near))}?"
        cause = f"{self.file_name} has no column named {name!r}. {hint}"
        if self.options.header is False:
            raise InputError(cause, Remedy("use {} if its first row holds the names", header=True))
        raise InputError(cause)

    @cached_property
    def _repeats(self) -> dict[str, list[int]]:
        repeats: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            if not self.is_declared and (first := repeated_name(name)):
                repeats.setdefault(first, []).append(column)
        return repeats

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _positions_by_loose_name(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            positions.setdefault(_loose(name), []).append(column)
        return positions


def table_of_columns(
    file_name: str, names: Sequence[str], columns: Sequence[Sequence[Any]], notes: Notes
) -> Table:
    """The table of these columns of cells, each under a name of its own."""
    if not columns or not len(columns[0]):
        raise InputError(f"{file_name} has no rows of data. Add some, or check that it is the right file.")
    fields: dict[str, Field] = {}
    written: dict[str, pd.Series] = {}
    copies: dict[str, int] = {}
    headings: list[str] = []
    origins: list[int] = []
    for position, (heading, cells) in enumerate(zip(names, columns, strict=True)):
        report(f"Reading {file_name}", position / len(names))
        name = wanted = " ".join(as_text(heading).split()) or f"column {position + 1}"
        while name in fields or name in written:
            copies[wanted] = copies.get(wanted, 1) + 1
            name = f"{wanted} ({copies[wanted]})"
        parts = _fields_of(name, cells, file_name, notes)
        fields |= parts
        headings.append(name)
        origins += [position] * len(parts)
        check_table(file_name, len(cells), len(fields))
        if name in parts or any(isinstance(cell, list) for cell in cells):
            written |= {part: field.cells for part, field in parts.items()}
        else:
            written[name] = pd.Series(cells, dtype=object)
    for wanted in copies:
        notes.add(f"Another column is named {excerpt(wanted)}; it is called {excerpt(f'{wanted} (2)')} here.")
    no_numbers = sparse.csr_array((len(columns[0]), len(fields)))
    by_position = dict(enumerate(fields.values()))
    layout = FileLayout(tuple(headings), tuple(origins))
    return Table(
        file_name, tuple(fields), no_numbers, by_position, is_declared=False, written=written, layout=layout
    )


def _fields_of(name: str, cells: Sequence[Any], file_name: str, notes: Notes) -> dict[str, Field]:
    """A column's field, or one for each entry if its cells are vectors."""
    if (vectors := as_vectors(cells, file_name)) is None:
        return {name: infer_field(name, cells)}
    notes.add(f"The lists of numbers in {excerpt(name)} were spread over {vectors.shape[1]:,} columns.")
    return {f"{name}[{at}]": infer_field("", entries.tolist()) for at, entries in enumerate(vectors.T)}


def repeated_name(name: str) -> str | None:
    """The name that this one repeats, as "Labels (2)" and pandas' "Labels.1" do "Labels"."""
    match = re.fullmatch(r"(.*\D)(?: \(\d+\)|\.\d+)", name)
    return match[1] if match else None


def numbered(kind: str, count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(f"{kind} {number}" for number in range(first, first + count))


def compact(matrix: Matrix) -> Matrix:
    """The matrix as a contiguous array, or as a canonical CSR array without stored zeros."""
    if not sparse.issparse(matrix):
        return np.ascontiguousarray(matrix)
    matrix = sparse.csr_array(matrix)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return with_narrow_indices(matrix)


def _loose(name: str) -> str:
    return folded(name.replace("_", " "))
