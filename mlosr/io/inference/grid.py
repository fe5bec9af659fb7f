"""Finds the table in the rows of a text file or a sheet: under any title, above any total."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, excerpt, listed
from mlosr.io.cells import BOOLEANS, MISSING_VALUES, as_text, folded
from mlosr.io.inference.header import judge_header, kind_of, usual_kind
from mlosr.io.inference.survey_headers import further_header
from mlosr.io.limits import check_table
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table, table_of_columns

_SAMPLE_ROWS = 100
_MOST_TITLE_ROWS = 30
_MOST_LONE_TITLE_ROWS = 6
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|summe|gesamt|average:?", re.IGNORECASE)


class Row(NamedTuple):
    """One row's cells, and its line in the file."""

    line: int
    cells: Sequence[Any]
    follows_blank: bool = False

    def texts(self) -> list[str]:
        return list(map(as_text, self.cells))

    def filled(self) -> list[str]:
        return [text for text in self.texts() if text]


def table_of_rows(file_name: str, rows: list[Row], options: ReadOptions, notes: Notes, *, unit: str) -> Table:
    """The table among the rows below `options.skip_rows`. Messages count them in `unit`s, such as lines."""
    grid = _Grid(file_name, unit, rows, bool(options.keep_missing_rows), notes)
    skip_rows = grid.skip_title(options.header) if options.skip_rows is None else options.skip_rows
    first_line = grid.rows[0].line
    names = grid.take_header(options.header)
    grid.skip_repeated_headers(names)
    grid.skip_comments(names)
    names = grid.take_further_header(names)
    grid.skip_units_and_footers(names)
    names, columns, positions = grid.columns(names)
    table = table_of_columns(file_name, names or [""] * len(columns), columns, notes)
    return replace(
        table,
        naming="name" if names else "position",
        lines=np.array([row.line for row in grid.rows]),
        unit=unit,
        layout=replace(
            table.layout,
            positions=tuple(positions),
            header_line=first_line if names else None,
            has_empty_end=grid.has_empty_end,
        ),
        options=ReadOptions(header=bool(names), skip_rows=skip_rows),
    )


class _Grid:
    """The rows that may still belong to the table. Each step takes some away, and notes it."""

    def __init__(
        self, file_name: str, unit: str, rows: list[Row], keep_missing_rows: bool, notes: Notes
    ) -> None:
        self.file_name, self.unit, self.notes = file_name, unit, notes
        self.rows: list[Row] = []
        self.has_empty_end = False
        blanks: list[Row] = []
        follows_blank = False
        for row in rows:
            if any(_is_value(text, keep_missing_rows) for text in map(as_text, row.cells)):
                self.rows.append(row._replace(follows_blank=True) if follows_blank else row)
                follows_blank = False
            else:
                blanks.append(row)
                follows_blank = True
        self._need_rows()
        self._note_skipped([row for row in blanks if row.line < self.rows[-1].line], "empty {}")

    def skip_title(self, header: bool | None) -> int:
        """Drops the rows above the table, and returns how many lines stand there."""
        sample = self.rows[:_SAMPLE_ROWS]
        counts = [len(row.filled()) for row in sample]
        full = sorted(counts)[len(counts) * 3 // 4]
        if full == 1:
            # Under a header of two names, the second column may be blank for a long way.
            wider = next((at for at, count in enumerate(counts[:_MOST_LONE_TITLE_ROWS]) if count > 1), None)
            full = counts[wider] if wider and self._judge(wider) == (True, True) else 1
        width = Counter(len(row.cells) for row in sample[len(sample) // 2 :]).most_common(1)[0][0]

        def is_sparse(at: int) -> bool:
            is_comment = sample[at].filled()[0].startswith("# ") and len(sample[at].cells) != width
            return is_comment or counts[at] <= full / 2

        last = min(_MOST_TITLE_ROWS, len(sample) - 1)
        start = next((at for at in range(last) if not is_sparse(at)), 0)
        for at in range(start + 1, min(last, 10)):
            if sample[at].follows_blank and counts[at] > max(counts[:at]):
                start = at
        if start and header is not False and self._judge(start) == (False, True):
            # What stands above rows of data is a header with blanks, or data itself, unless it is cut short.
            while start and len(sample[start - 1].cells) == width:
                if sample[start].follows_blank and is_sparse(start - 1):
                    break
                start -= 1
        elif header is False:
            start = next(at for at in range(start + 1) if at == start or len(sample[at].cells) == width)
        self._note_skipped(self.rows[:start], "{} above the table")
        self.rows = self.rows[start:]
        return self.rows[0].line - 1

    def take_header(self, header: bool | None) -> list[str]:
        """Takes the first row for the names, or returns none if it is data."""
        first = self.rows[0]
        if header is None:
            header, is_certain = self._judge(0)
            if not is_certain:
                self.notes.add_ambiguity(
                    f"{self._place(first)} ({listed(first.filled(), 3)}) could be column names or data.",
                    f"It was read as {'names' if header else 'data'}.",
                    Remedy("use {}", header=True),
                    Remedy("{}", header=False),
                )
            elif not header:
                self.notes.add("There is no header, so the columns are numbered.")
        if header:
            self.rows = self.rows[1:]
            self._need_rows()
        return first.texts() if header else []

    def take_further_header(self, names: list[str]) -> list[str]:
        """Takes the rows of questions or choices that a survey has under its names, and returns the names."""
        if not names:
            return names
        count, names = further_header(names, [row.texts() for row in self.rows[:_SAMPLE_ROWS]])
        if count == 1 and _holds_units(self.rows[0], lambda: self._kinds(len(names))):
            return names
        self._note_skipped(self.rows[:count], "further header {}")
        self.rows = self.rows[count:]
        self._need_rows()
        return names

    def skip_repeated_headers(self, names: list[str]) -> None:
        keys = list(map(folded, names))

        def is_header(row: Row) -> bool:
            if len(row.cells) != len(keys) or folded(as_text(row.cells[-1])) != keys[-1]:
                return False
            return list(map(folded, row.texts())) == keys and any(kind_of(name) == "words" for name in names)

        self._skip(is_header, "repeated header {}")

    def skip_comments(self, names: list[str]) -> None:
        if len(names or self.rows[0].cells) > 1:
            self._skip(lambda row: len(row.cells) == 1 and row.texts()[0].startswith("#"), "comment {}")

    def skip_units_and_footers(self, names: list[str]) -> None:
        width = len(names or self.rows[0].cells)
        # In a wide table the kinds are costly, and seldom needed.
        kinds = functools.cache(lambda: self._kinds(width))
        if names and _holds_units(self.rows[0], kinds):
            self._note_skipped(self.rows[:1], "{} of units")
            self.rows = self.rows[1:]
        end = len(self.rows)
        while end > max(1, len(self.rows) - 10):
            if not (self._is_total(end - 1) or self._is_footnote(end - 1, width, kinds)):
                break
            end -= 1
        self._note_skipped(self.rows[end:], "{} below the table")
        self.rows = self.rows[:end]

    def columns(self, names: list[str]) -> tuple[list[str], list[Sequence[Any]], list[int]]:
        """The names, cells and positions of the columns that have a name or a value."""
        lengths = Counter(len(row.cells) for row in self.rows)
        width = len(names) or lengths.most_common(1)[0][0]
        if names and set(lengths) == {width + 1} and self._have_row_names():
            names, width = ["row id", *names], width + 1
            self.notes.add("The header is one name short, so the first column is taken for row names.")
        check_table(self.file_name, len(self.rows), width)
        self._check_lengths(width)
        padded = (
            row.cells if len(row.cells) == width else [*row.cells, *[""] * width][:width] for row in self.rows
        )
        columns = list(zip(*padded, strict=True))
        used = [at for at in range(width) if (names and names[at]) or any(map(as_text, columns[at]))]
        if not names:
            # Without names, only its position tells which column is which.
            end = width if _are_ticks(columns[used[-1]]) else used[-1] + 1
            self.has_empty_end = end < width
            if self.has_empty_end:
                self.notes.add("The rows end in an empty cell, which was not counted as a column.")
            used = list(range(used[0] if self.unit == "row" else 0, end))
        return [names[at] for at in used] if names else [], [columns[at] for at in used], used

    def _have_row_names(self) -> bool:
        firsts = {as_text(row.cells[0]) for row in self.rows}
        numbers = {str(number) for number in range(1, len(self.rows) + 1)}
        return len(firsts) > 2 and firsts == numbers and any(as_text(row.cells[-1]) for row in self.rows)

    def _check_lengths(self, width: int) -> None:
        short = [row for row in self.rows if len(row.cells) < width]
        wrong = [row for row in self.rows if any(map(as_text, row.cells[width:]))]
        if short and not wrong:
            # Some programs leave off the empty cells that end a row, but then they do so in every row.
            kinds = self._kinds(width)
            is_habit = all(as_text(row.cells[-1]) for row in self.rows if len(row.cells) == width)
            wrong = [row for row in short if not (is_habit and _fits(row, kinds))]
        if wrong:
            raise InputError(
                f"{self._place(wrong[0])}: the row has {counted(len(wrong[0].cells), 'value')}, but the "
                f"table has {counted(width, 'column')}.",
                "give each column one value, in double quotes if it holds the delimiter or a line break",
                Remedy("set {}", delimiter=None),
                Remedy("set {}", skip_rows=None),
            )
        if short:
            text = (
                f"{counted(len(short), 'row')} ended early, first on {self.unit} {short[0].line}; "
                "the remaining cells were read as missing."
            )
            self.notes.add(text, is_warning=True)

    def _is_total(self, at: int) -> bool:
        first, *others = self.rows[at].filled()
        if not _TOTAL.fullmatch(first) or set(map(kind_of, others)) - {"missing"} != {"number"}:
            return False
        return not any(as_text(earlier.cells[0]) == first for earlier in self.rows[:at])

    def _is_footnote(self, at: int, width: int, kinds: Callable[[], list[str]]) -> bool:
        row = self.rows[at]
        if len(row.filled()) > 1 or width == 1 or not as_text(row.cells[0]):
            return False
        if not _fits(row, kinds()):
            return True
        # A lone value is a row with missing values if there are others like it.
        recent = self.rows[max(at - 4, 0) : at + 1]
        n_above = next((n for n, other in enumerate(reversed(recent)) if len(other.filled()) > 1), 0)
        body = self.rows[: at + 1 - n_above]
        is_set_apart = self.rows[len(body)].follows_blank if n_above else False
        return is_set_apart and not any(other.follows_blank for other in body[1:])

    def _kinds(self, width: int) -> list[str]:
        sample = [row.texts() for row in self.rows[:_SAMPLE_ROWS] if len(row.cells) >= width]
        return [usual_kind([texts[at] for texts in sample]) for at in range(width)]

    def _judge(self, at: int) -> tuple[bool, bool]:
        first, *below = (row.texts() for row in self.rows[at : at + _SAMPLE_ROWS])
        has_further = further_header(first, below)[0] and all(kind_of(name) != "number" for name in first)
        return (True, True) if has_further else judge_header(first, below)

    def _skip(self, is_unwanted: Callable[[Row], bool], what: str) -> None:
        if unwanted := list(filter(is_unwanted, self.rows)):
            self._note_skipped(unwanted, what)
            self.rows = [row for row in self.rows if not is_unwanted(row)]
            self._need_rows()

    def _note_skipped(self, rows: list[Row], what: str) -> None:
        if not rows:
            return
        where = f"{self.unit} {rows[0].line}"
        if filled := rows[0].filled():
            where += f": {excerpt(filled[0])}"
        if len(rows) == 1:
            self.notes.add(f"Skipped 1 {what.format(self.unit)} ({where}).")
        else:
            self.notes.add(f"Skipped {len(rows):,} {what.format(self.unit + 's')} (from {where}).")

    def _need_rows(self) -> None:
        if not self.rows:
            raise InputError(
                f"{self.file_name} has no rows of data.",
                "add some",
                Remedy("check {}", header=None, skip_rows=None),
            )

    def _place(self, row: Row) -> str:
        return f"{self.file_name}, {self.unit} {row.line}"


def _is_value(text: str, missing_counts: bool) -> bool:
    """Whether a cell is more than a blank, part of a ruled line or a Markdown fence."""
    if text.startswith("```") and text[3:] in ("", "csv", "tsv"):
        return False
    if missing_counts:
        return text == "-" or bool(text.strip("-="))
    return text.strip("-=").lower() not in MISSING_VALUES


def _are_ticks(cells: Sequence[Any]) -> bool:
    """Whether a column has one mark and blanks, so that an empty one after it may be an unused label."""
    texts = set(map(as_text, cells))
    return len(texts) == 2 and "" in texts and (max(texts) == "1" or max(texts).lower() in BOOLEANS)


def _holds_units(row: Row, kinds: Callable[[], list[str]]) -> bool:
    """Whether a row has only short words over the numbers, and no other value."""
    texts = row.texts()
    if not all(
        kind_of(text) == "missing" or (kind_of(text) == "words" and len(text) <= 12) for text in texts
    ):
        return False
    below = [kind for text, kind in zip(texts, kinds(), strict=False) if kind_of(text) != "missing"]
    return bool(below) and "words" not in below


def _fits(row: Row, kinds: list[str]) -> bool:
    """Whether each of a row's cells is of its column's usual kind."""
    pairs = zip(row.texts(), kinds, strict=False)
    return all(kind == "words" or kind_of(text) in (kind, "missing") for text, kind in pairs)
