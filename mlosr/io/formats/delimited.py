"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.progress import report
from mlosr.io.cells import is_number
from mlosr.io.formats.text import decode
from mlosr.io.formulas import unescaped
from mlosr.io.inference.grid import Row, table_of_rows
from mlosr.io.inference.label_source import is_kept
from mlosr.io.limits import LIMITS, check_limit, outside_quotes
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE_LINES = 200


def read_delimited(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    text, encoding = decode(content, file_name, options.encoding, notes)
    # The default refuses a cell of 130,000 characters, which is a long paper.
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["bytes when unpacked"]))
    hint = _EXCEL_HINT.match(text)
    n_skipped = min(max(options.skip_rows or 0, 1 if hint else 0), LIMITS["rows"])
    text = "".join(text.split("\n", n_skipped)[n_skipped:])
    delimiter = options.delimiter or (hint[1] if hint else _find_delimiter(text, file_name, notes))
    _check_size(text, delimiter, file_name)
    rows, dialect = _read_rows(text, delimiter, n_skipped, file_name, notes)
    if "'" in text and is_kept(text):
        rows = [Row(row.line, list(map(unescaped, row.cells))) for row in rows]
    table = table_of_rows(file_name, rows, options, notes, unit="line")
    layout = replace(table.layout, dialect=dialect)
    return replace(
        table, layout=layout, options=replace(table.options, delimiter=delimiter, encoding=encoding)
    )


def _check_size(text: str, delimiter: str, file_name: str) -> None:
    n_lines = n_delimiters = 0
    for stretch in outside_quotes(text):
        n_lines += stretch.count("\n")
        # Spaces come in runs that align the columns.
        n_delimiters += len(stretch.split()) if delimiter == " " else stretch.count(delimiter)
        check_limit(file_name, n_lines - 1, "rows")
        check_limit(file_name, n_delimiters, "cells of a table")


def _find_delimiter(text: str, file_name: str, notes: Notes) -> str:
    lines = [line + "\n" for line in text.lstrip("\n").split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]
    for line in lines:
        check_limit(file_name, max(map(line.count, _DELIMITERS)), "columns")
    scores = {delimiter: _regularity(lines, delimiter) for delimiter in _DELIMITERS}
    best, *rivals = (delimiter for delimiter in _DELIMITERS if scores[delimiter] == max(scores.values()))
    if not scores[best]:
        tokens = [line.split() for line in lines if line.strip()][1:]
        is_aligned = len({len(row) for row in tokens}) == 1 and len(tokens[0]) > 1
        if is_aligned and all(is_number(token) for row in tokens for token in row):
            return " "
        # One column, whose cells may hold bare commas.
        return next((delimiter for delimiter in ",\t;|" if delimiter not in text), "\t")
    has_only_decimal_commas = not re.search(r"(?<!\d),|,(?!\d)", "".join(lines))
    if rivals and best != "\t" and not (rivals == [","] and has_only_decimal_commas):
        best, rival = (",", best) if "," in rivals else (best, rivals[0])
        notes.add_ambiguity(
            f"The columns of {file_name} could be separated by {best!r} or by {rival!r}.",
            f"They were split at {best!r}.",
            Remedy("use {} or the other", delimiter=best),
        )
    return best


def _regularity(lines: list[str], delimiter: str) -> float:
    """A score for a delimiter: higher the more rows it splits alike, and 0 if it makes no table."""
    rows = [
        row for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True) if "".join(row).strip()
    ]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, n_alike = widths.most_common(1)[0]
    if len(rows[0]) == 1:
        # Either a title stands above a table, or these are the commas of a single column of sentences.
        table = rows[next(at for at, row in enumerate(rows) if len(row) > 1) :]
        in_prose = sum(delimiter + " " in line for line in lines) >= widths.total() and width <= 3
        if len(table) < 2 or n_alike < (0.95 if in_prose else 0.6) * len(table):
            return 0
    n_broken_quotes = sum(any(cell.count('"') % 2 for cell in row) for row in rows)
    return max(widths.total() + n_alike - n_broken_quotes / 2, 1) / len(rows)


def _read_rows(
    text: str, delimiter: str, n_skipped: int, file_name: str, notes: Notes
) -> tuple[list[Row], dict[str, Any]]:
    failures = []
    for source, dialect, remark in _dialects(text, delimiter):
        # StringIO would copy the text, at four bytes a character.
        lines = (line[0] for line in re.finditer(r".*\n|.+", source))
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True, **dialect)
        rows: list[Row] = []
        line, n_cells = n_skipped + 1, 0
        try:
            for cells in reader:
                rows.append(Row(line, cells))
                line, n_cells = n_skipped + reader.line_num + 1, n_cells + len(cells)
                check_limit(file_name, len(cells), "columns of a table")
                check_limit(file_name, n_cells, "cells of a table")
                check_limit(file_name, len(rows) - 1, "rows")
                if len(rows) % 2000 == 0:
                    report(f"Reading {file_name}")
        except csv.Error:
            failures.append(line)
        else:
            if remark:
                notes.add(remark)
            return rows, dialect
    raise InputError(
        f"{file_name}, line {failures[0]}: a quoted value is not closed, or goes on after its closing quote. "
        'Put the whole value in double quotes, and write "" for a quote inside it.'
    )


def _dialects(text: str, delimiter: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """The standard way to quote, then others for a file that breaks it."""
    yield text, {}, ""
    if delimiter != " ":
        yield re.sub(rf'" +(?={re.escape(delimiter)}|\n|$)', '"', text), {}, ""
    if '\\"' in text:
        yield text, {"escapechar": "\\"}, "A backslash was read as an escape for the character after it."
    if delimiter == "\t":
        yield text, {"quoting": csv.QUOTE_NONE}, "The quotes do not pair up, so they were read as plain text."
