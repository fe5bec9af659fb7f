"""Weka's ARFF, dense or sparse, with MEKA's -C option for the labels."""

import re
from array import array
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Matrix, dense
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import excerpt
from mlosr.io.arff_attributes import Attribute, declared_attribute
from mlosr.io.arff_syntax import LineError, split_at_commas, split_at_spaces, without_comment
from mlosr.io.limits import check_limit, check_lines
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table
from mlosr.io.text import decode

_MEKA_COUNT = re.compile(r"""[\s:'"]-C\s+(-?[0-9]{1,9})(?![0-9])""")
_WEIGHT = re.compile(r".[,\s]\{[^{}'\"]*\}$")


def read_arff(content: bytes, file_name: str, options: ReadOptions) -> Table:
    """The table of an ARFF file, whose numbers are sparse if any row is written in braces."""
    text, encoding = decode(content, file_name, options.encoding)
    check_lines(text, file_name)
    lines = _Lines(text, file_name)
    try:
        columns, n_labels = _read_header(lines)
        check_limit(file_name, len(columns), "columns")
        rows = _Rows(columns)
        row_lines = []
        for line in lines:
            rows.add(line)
            row_lines.append(lines.number)
            check_limit(file_name, rows.n_cells, "cells")
    except LineError as error:
        raise InputError(f"{file_name}, line {lines.number}: {error}") from None
    if not row_lines:
        raise InputError(f"{file_name} has no rows. Add them after the @data line.")
    numbers = rows.cells()
    with_words = [position for position, column in enumerate(columns) if column.words]
    check_limit(file_name, len(row_lines) * len(with_words), "cells")
    codes = dense(numbers[:, with_words]).T
    return Table(
        file_name,
        tuple(column.name for column in columns),
        numbers,
        {at: columns[at].field(values) for at, values in zip(with_words, codes, strict=True)},
        n_labels=n_labels,
        lines=np.array(row_lines),
        options=ReadOptions(encoding=encoding),
    )


class _Lines:
    """The lines that are neither empty nor comments. A second loop goes on where the first stopped."""

    def __init__(self, text: str, file_name: str) -> None:
        self.number = 0
        self._lines = text.rstrip().split("\n")
        self._task = f"Reading {file_name}"

    def __iter__(self) -> Iterator[str]:
        while self.number < len(self._lines):
            if self.number % 50 == 0:
                report(self._task, self.number / len(self._lines))
            self.number += 1
            if line := without_comment(self._lines[self.number - 1]):
                yield line


def _read_header(lines: _Lines) -> tuple[list[Attribute], int | None]:
    columns: dict[str, Attribute] = {}
    n_labels = None
    for line in lines:
        keyword = line.split(maxsplit=1)[0].lower()
        if keyword == "@relation":
            if count := _MEKA_COUNT.search(line):
                n_labels = int(count[1])
        elif keyword == "@attribute":
            column = declared_attribute(line[len(keyword) :].strip())
            if columns.setdefault(column.name, column) is not column:
                raise LineError(f"a second attribute is named {column.name!r}. Rename one of them.")
        elif line.lower() == "@data":
            if not columns:
                raise LineError("no column is declared before @data. Add an @attribute line for each.")
            return list(columns.values()), n_labels
        else:
            raise LineError(
                f"{excerpt(line)} is not an ARFF header line. Start it with @relation or @attribute, or with "
                "% if it is a comment, and put @data alone on the line before the rows."
            )
    raise LineError("the file ends before any @data line. Check that it is ARFF, and complete.")


class _Rows:
    """The rows read so far, in the layout of a CSR array. With only dense rows, it is a dense array's too."""

    def __init__(self, columns: list[Attribute]) -> None:
        self._columns = columns
        self._every_position = array("i", range(len(columns)))
        self._positions_by_text = {str(position): position for position in self._every_position}
        # An omitted nominal cell means the first declared value, which in {1,0} or {-1,1} is not zero.
        self._omitted = {
            position: column.omitted for position, column in enumerate(columns) if column.omitted
        }
        self._numbers = array("d")
        self._positions = array("i")
        self._starts = [0]
        self._is_sparse = False

    @property
    def n_cells(self) -> int:
        return len(self._numbers)

    def add(self, line: str) -> None:
        if line.endswith("}") and line.rfind("{") > 0 and _WEIGHT.search(line):
            raise LineError("the row ends in a weight, which no method here uses. Remove the weights.")
        if line.startswith("{"):
            self._add_sparse(line)
        else:
            self._add_dense(line)
        self._starts.append(len(self._numbers))

    def cells(self) -> Matrix:
        shape = (len(self._starts) - 1, len(self._columns))
        numbers = np.asarray(self._numbers)
        if self._is_sparse:
            return sparse.csr_array((numbers, np.asarray(self._positions), self._starts), shape=shape)
        return numbers.reshape(shape)

    def _add_dense(self, line: str) -> None:
        values = split_at_commas(line)
        if len(values) == 1 < len(self._columns):
            values = split_at_spaces(values[0])
        if len(values) != len(self._columns):
            raise LineError(
                f"the row has {len(values)} values, but the header declares {len(self._columns)}. "
                "Separate values with commas, quote any that holds a comma or a %, and write ? for a gap."
            )
        self._numbers.extend(map(Attribute.number, self._columns, values))
        self._positions.extend(self._every_position)

    def _add_sparse(self, line: str) -> None:
        if not line.endswith("}"):
            raise LineError("the row opens with { but does not end with }. Put the whole row on one line.")
        self._is_sparse = True
        row: dict[int, float] = {}
        for entry in split_at_commas(line[1:-1]):
            try:
                index, value = entry.split(maxsplit=1)
                position = self._positions_by_text[index]
            except (ValueError, KeyError):
                raise LineError(
                    f"{excerpt(entry)} is not a column number and a value. Write entries like '0 1.5', "
                    f"numbering the columns from 0 to {len(self._columns) - 1}."
                ) from None
            if position in row:
                raise LineError(f"the row gives column {position} twice. Keep one of the entries.")
            row[position] = self._columns[position].number(value)
        row = self._omitted | row
        self._numbers.extend(row.values())
        self._positions.extend(row)
