"""Weka's ARFF, dense or sparse, with MEKA's -C option for the labels."""

import math
import re
from array import array
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.arrays import Array, Matrix, dense
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import excerpt
from mlosr.io.cells import QUOTED
from mlosr.io.fields import DATE, IDENTIFIER, Field, Role, are_codes, infer_field
from mlosr.io.formats.text import decode
from mlosr.io.limits import check_limit, check_lines
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_MEKA_COUNT = re.compile(r"""[\s:'"]-C\s+(-?[0-9]{1,9})(?![0-9])""")
_WEIGHT = re.compile(r".[,\s]\{[^{}'\"]*\}$")
_DECLARATION = re.compile(rf"({QUOTED}|[^\s{{]++)\s*(.+)")
_BINARY = re.compile(r"[+-]?[01](\.0*)?")
# A quote opens only at the start of a value, so that O'Brien needs none.
_OPENING = r"(?<![^\s,{])"
_QUOTED_OR_COMMENT = re.compile(rf"{_OPENING}(?:{QUOTED})|(%)")
_QUOTED_OR_COMMA = re.compile(rf"{_OPENING}(?:{QUOTED})|(,)")
_WORD = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_WHOLLY_QUOTED = re.compile(QUOTED)
_ESCAPE = re.compile(r"\\([\\'\"%nrt])")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def read_arff(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    """The table of an ARFF file, whose numbers are sparse if any row is written in braces."""
    text, encoding = decode(content, file_name, options.encoding, notes)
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
    except _LineError as error:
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


class Attribute:
    """A numeric attribute, and the base of the others, whose cells are stored as positions in `words`."""

    omitted = 0.0
    """The number of a cell that a sparse row leaves out."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.words: dict[str, int] = {}
        self.kind = "numeric"
        # Most cells repeat an earlier one, and then cost one look-up.
        self._seen = {"?": math.nan}

    def number(self, written: str) -> float:
        number = self._seen.get(written)
        if number is None:
            if not written:
                raise _LineError(f"{self.name!r} has no value. Write ? for a missing value.")
            number = self._parse(_unquote(written))
            if len(self._seen) < 100:
                self._seen[written] = number
        return number

    def field(self, codes: Array) -> Field:
        """The column of an attribute with `words`, from the positions that `number` gave."""
        codes, words = np.nan_to_num(codes, nan=-1).astype(int), list(self.words)
        cells = pd.Series(pd.Categorical.from_codes(codes, words))
        role: tuple[Role, str] = ("category", "declared as a list of values")
        if self.kind != "nominal":
            cells, role = cells.astype(cells.cat.categories.dtype), ("text", "free text")
        if self.kind == "date":
            role = DATE
        elif len(words) > len(codes) / 2 and are_codes(words):
            role = IDENTIFIER
        used, rows = np.unique(codes, return_inverse=True)
        inferred = infer_field(self.name, [words[code] if code >= 0 else "" for code in used])
        numbers = {decimal: values[rows] for decimal, values in inferred.numbers.items()}
        return Field(cells, *role, numbers, inferred.missing_texts)

    def _parse(self, value: str) -> float:
        try:
            number = float(value)
        except ValueError:
            number = math.inf
        # Python alone reads 1_0 as ten.
        if math.isinf(number) or "_" in value:
            raise _LineError(
                f"{self.name!r} is numeric but holds {excerpt(value)}. Write a finite number, or ?."
            )
        return number


class NominalAttribute(Attribute):
    """An attribute with a list of values. One of only 0, 1 and -1 is read as numbers."""

    def __init__(self, name: str, values: list[str]) -> None:
        super().__init__(name)
        self.kind = "nominal"
        if not all(map(_BINARY.fullmatch, values)):
            self.words = {value: code for code, value in enumerate(dict.fromkeys(values))}
        self._numbers = {value: float(self.words.get(value, value)) for value in values}
        self.omitted = self._numbers[values[0]]

    def _parse(self, value: str) -> float:
        if value in self._numbers:
            return self._numbers[value]
        if not self.words and _BINARY.fullmatch(value) and float(value) in self._numbers.values():
            return float(value)
        raise _LineError(
            f"{self.name!r} holds {excerpt(value)}, which is not among {excerpt(','.join(self._numbers))}. "
            "Correct the value, or add it to the @attribute line."
        )


class TextAttribute(Attribute):
    """A string or date attribute."""

    def __init__(self, name: str, kind: str) -> None:
        super().__init__(name)
        self.kind, self.words = kind, {"": 0}

    def _parse(self, value: str) -> float:
        return self.words.setdefault(value, len(self.words))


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
            if line := _without_comment(self._lines[self.number - 1]):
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
            column = _declared_attribute(line[len(keyword) :].strip())
            if columns.setdefault(column.name, column) is not column:
                raise _LineError(f"a second attribute is named {column.name!r}. Rename one of them.")
        elif line.lower() == "@data":
            if not columns:
                raise _LineError("no column is declared before @data. Add an @attribute line for each.")
            return list(columns.values()), n_labels
        else:
            raise _LineError(
                f"{excerpt(line)} is not an ARFF header line. Start it with @relation or @attribute, or with "
                "% if it is a comment, and put @data alone on the line before the rows."
            )
    raise _LineError("the file ends before any @data line. Check that it is ARFF, and complete.")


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
            raise _LineError("the row ends in a weight, which no method here uses. Remove the weights.")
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
        values = _split_at_commas(line)
        if len(values) == 1 < len(self._columns):
            values = _WORD.findall(values[0])
        if len(values) != len(self._columns):
            raise _LineError(
                f"the row has {len(values)} values, but the header declares {len(self._columns)}. "
                "Separate values with commas, quote any that holds a comma or a %, "
                "and write ? for a missing value."
            )
        self._numbers.extend(map(Attribute.number, self._columns, values))
        self._positions.extend(self._every_position)

    def _add_sparse(self, line: str) -> None:
        if not line.endswith("}"):
            raise _LineError("the row opens with { but does not end with }. Put the whole row on one line.")
        self._is_sparse = True
        row: dict[int, float] = {}
        for entry in _split_at_commas(line[1:-1]):
            try:
                index, value = entry.split(maxsplit=1)
                position = self._positions_by_text[index]
            except (ValueError, KeyError):
                raise _LineError(
                    f"{excerpt(entry)} is not a column number and a value. Write entries like '0 1.5', "
                    f"numbering the columns from 0 to {len(self._columns) - 1}."
                ) from None
            if position in row:
                raise _LineError(f"the row gives column {position} twice. Keep one of the entries.")
            row[position] = self._columns[position].number(value)
        row = self._omitted | row
        self._numbers.extend(row.values())
        self._positions.extend(row)


def _declared_attribute(declaration: str) -> Attribute:
    """The column that the text after @attribute describes."""
    match = _DECLARATION.fullmatch(declaration)
    if match is None:
        raise _LineError("the attribute lacks a name or a type. Write it like: @attribute height numeric.")
    name, kind = _unquote(match[1]), match[2]
    if kind.startswith("{"):
        return NominalAttribute(name, _nominal_values(name, kind))
    keyword = kind.split()[0].lower()
    if keyword in ("numeric", "real", "integer"):
        return Attribute(name)
    if keyword in ("string", "date"):
        return TextAttribute(name, keyword)
    raise _LineError(
        f"{name!r} has the type {excerpt(kind)}. Use numeric, string, date or a list such as {{a,b}}, "
        "and put a name with spaces in quotes."
    )


def _nominal_values(name: str, kind: str) -> list[str]:
    values = _split_at_commas(kind[1:-1])
    if len(values) == 1:
        values = _WORD.findall(values[0])
    if not (kind.endswith("}") and values and all(values)):
        raise _LineError(
            f"the values of {name!r} are not a complete list. Write them on one line, like {{a,b}}."
        )
    return [_unquote(value) for value in values]


class _LineError(Exception):
    """A cause and its remedy. The reader adds the file and the line."""


def _without_comment(line: str) -> str:
    if "%" in line:
        for match in _QUOTED_OR_COMMENT.finditer(line):
            if match[1]:
                return line[: match.start()].strip()
    return line.strip()


def _split_at_commas(text: str) -> list[str]:
    """The values of a list, still in their quotes. A comma may end the list."""
    if "'" in text or '"' in text:
        commas = [match.start() for match in _QUOTED_OR_COMMA.finditer(text) if match[1]]
        parts = [text[start + 1 : end] for start, end in zip([-1, *commas], [*commas, None], strict=True)]
    else:
        parts = text.split(",")
    values = list(map(str.strip, parts))
    return values if values[-1] else values[:-1]


def _unquote(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    if not _WHOLLY_QUOTED.fullmatch(value):
        raise _LineError(
            f"the quotes in {excerpt(value)} do not pair up. Close the quote, and write \\' for one inside."
        )
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), value[1:-1])
