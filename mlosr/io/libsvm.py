"""LIBSVM's multi-label text, and the extreme-classification kind that starts with a line of counts."""

import math
import re
from array import array

import numpy as np
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt
from mlosr.io.encodings import decode
from mlosr.io.limits import check_label_count, check_limit, check_lines
from mlosr.io.notes import Note
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table, numbered

_COUNTS = re.compile(r"\s*([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})\s*")
_ENTRY = re.compile(r"([0-9]{1,18}):([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?|nan)", re.IGNORECASE)
_LABEL = re.compile(r"([+-]?[0-9]{1,18})(?:\.0*)?")
_ROW = re.compile(r"\s*+(?:[+-]?[\d.]++(?:, ?[+-]?[\d.]++)*+\s++)?(?:\d++:[-+.\deE]++\s*+)++")


def looks_like_libsvm(start: str) -> bool:
    lines = [line for line in start.splitlines()[:30] if line.strip() and not line.startswith("#")]
    # Each line is cut at a colon, as the last may be incomplete.
    rows = [line[:2000].rpartition(":")[0] + ":1" for line in lines if ":" in line]
    n_fitting = sum(bool(_ROW.fullmatch(row)) for row in rows)
    return n_fitting > len(rows) / 2 and n_fitting >= len(lines) / 4


def read_libsvm(content: bytes, file_name: str, options: ReadOptions) -> Table:
    """Features and labels are named by their numbers in the file."""
    text, encoding, notes = decode(content, file_name, options.encoding)
    check_lines(text, file_name)
    check_limit(file_name, text.count(":"), "cells")
    lines = [
        (number, line.partition("#")[0])
        for number, line in enumerate(text.removesuffix("\n").split("\n"), 1)
        if not line.lstrip().startswith("#")
    ]
    filled = [(number, line) for number, line in lines if line.strip()]
    counts = None
    if filled and (header := _COUNTS.fullmatch(filled[0][1])):
        counts = tuple(map(int, header.groups()))
        check_limit(file_name, counts[0], "rows")
        check_limit(file_name, counts[1], "columns")
        check_label_count(file_name, counts[0], counts[2])
        lines, filled = lines[lines.index(filled[0]) + 1 :], filled[1:]
    # A row with no label and no feature is an empty line, which only a count can vouch for.
    if counts is None or counts[0] != len(lines):
        if n_empty := len(lines) - len(filled):
            notes.append(Note(f"Skipped {counted(n_empty, 'empty line')}."))
        lines = filled
    if counts and counts[0] != len(lines):
        raise InputError(
            f"The first line of {file_name} promises {counted(counts[0], 'row')}, but it has {len(lines):,}. "
            "Check that the file is complete, or correct that line."
        )
    check_limit(file_name, len(lines), "rows")
    rows = _Rows(file_name)
    for at, (number, line) in enumerate(lines):
        if at % 200 == 0:
            report(f"Reading {file_name}", at / len(lines))
        rows.add(line, number)
    X, feature_names = rows.features(counts[1] if counts else None)
    Y, label_names = rows.labels(counts[2] if counts else None)
    return Table(
        file_name,
        feature_names + label_names,
        sparse.hstack([X, Y], format="csr"),
        n_labels=-len(label_names),
        naming="index",
        lines=np.array(rows.lines),
        options=ReadOptions(encoding=encoding),
        notes=tuple(notes),
    )


class _Rows:
    def __init__(self, file_name: str) -> None:
        self._file_name = file_name
        self.lines: list[int] = []
        self._values, self._indices, self._starts = array("d"), array("q"), [0]
        self._labels, self._label_starts = array("q"), [0]

    def add(self, line: str, number: int) -> None:
        self.lines.append(number)
        tokens = line.split()
        n_leading = next((at for at, token in enumerate(tokens) if ":" in token), len(tokens))
        labels = set()
        for label in filter(None, map(str.strip, " ".join(tokens[:n_leading]).split(","))):
            if not (match := _LABEL.fullmatch(label)):
                raise self._error(
                    -1, f"{excerpt(label)} is not a label. Start the row with whole numbers, like 2,5."
                )
            labels.add(int(match[1]))
        row: dict[int, float] = {}
        for token in tokens[n_leading:]:
            if not (match := _ENTRY.fullmatch(token)) or math.isinf(value := float(match[2])):
                raise self._error(
                    -1, f"{excerpt(token)} is not a feature and its value. Write it like 3:0.5."
                )
            if int(match[1]) in row:
                raise self._error(-1, f"the row gives feature {match[1]} twice. Keep one of the entries.")
            row[int(match[1])] = value
        self._indices.extend(row)
        self._values.extend(row.values())
        self._starts.append(len(self._values))
        self._labels.extend(labels)
        self._label_starts.append(len(self._labels))

    def features(self, count: int | None) -> tuple[sparse.csr_array, tuple[str, ...]]:
        indices = np.asarray(self._indices)
        if not len(indices):
            raise InputError(f"{self._file_name} has no features. Write each row like: 2,5 1:0.5 7:1.")
        if count is None:
            first = min(int(indices.min()), 1)
            count = int(indices.max()) + 1 - first
            check_limit(self._file_name, count, "columns")
        else:
            first = self._first_number(indices, self._starts, count, "feature")
        X = sparse.csr_array(
            (np.asarray(self._values), indices - first, self._starts), (len(self.lines), count)
        )
        return X, numbered("feature", count, first)

    def labels(self, count: int | None) -> tuple[sparse.csr_array, tuple[str, ...]]:
        labels = np.asarray(self._labels)
        if count is None or not len(labels):
            numbers = np.unique(labels)
            check_label_count(self._file_name, len(self.lines), len(numbers))
        else:
            numbers = np.arange(count) + self._first_number(labels, self._label_starts, count, "label")
        cells = np.ones(len(labels)), np.searchsorted(numbers, labels), self._label_starts
        return sparse.csr_array(cells, (len(self.lines), len(numbers))), tuple(f"label {n}" for n in numbers)

    def _first_number(self, numbers: np.ndarray, starts: list[int], count: int, kind: str) -> int:
        """0 by custom, or 1 if only that fits the count."""
        first = int(numbers.min() > 0 and numbers.max() == count)
        outside = np.flatnonzero((numbers < first) | (numbers >= first + count))
        if len(outside):
            raise self._error(
                int(np.searchsorted(starts, outside[0], side="right")) - 1,
                f"there is no {kind} {numbers[outside[0]]}, as the first line counts {count:,} from 0. "
                "Correct one or the other.",
            )
        return first

    def _error(self, row: int, message: str) -> InputError:
        return InputError(f"{self._file_name}, line {self.lines[row]}: {message}")
