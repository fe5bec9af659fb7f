"""LIBSVM's multi-label text, and the extreme-classification kind that starts with a line of counts."""

import io
import re

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Array, Matrix
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr._core.wording import counted, excerpt
from mlosr.io.formats.text import decode
from mlosr.io.limits import check_label_count, check_limit, check_lines
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table, numbered

_COUNTS = re.compile(r"([0-9]{1,18})\s+([0-9]{1,18})\s+([0-9]{1,18})")
_ROW = re.compile(r"\s*+(?:[+-]?[\d.]++(?:, ?[+-]?[\d.]++)*+\s++)?(?:(?:\d++|qid):[-+.\deE]++\s*+)++")


def looks_like_libsvm(start: str) -> bool:
    lines = [line for line in start.splitlines()[:30] if line.strip() and not line.startswith("#")]
    # Each line is cut at a colon, as the last may be incomplete.
    rows = [line[:2000].rpartition(":")[0] + ":1" for line in lines if ":" in line]
    n_fitting = sum(bool(_ROW.fullmatch(row)) for row in rows)
    return n_fitting > len(rows) / 2 and n_fitting >= len(lines) / 4


def read_libsvm(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    """The features, then the labels, each named by its number in the file."""
    report(f"Reading {file_name}")
    text, encoding = decode(content, file_name, options.encoding, notes)
    check_lines(text, file_name)
    check_limit(file_name, text.count(":"), "cells")
    rows, counts = _rows_and_counts(text, file_name, notes)
    lines = np.array(list(rows))
    X, labels, label_starts = _parse(rows, file_name)
    if not X.nnz:
        raise InputError(f"{file_name} has no features. Write each row like: 2,5 1:0.5 7:1.")

    def numbering(numbers: Array, starts: Array, count: int, kind: str) -> range:
        first = int(numbers.min() > 0 and numbers.max() == count)
        if len(outside := np.flatnonzero((numbers < first) | (numbers >= first + count))):
            line = lines[np.searchsorted(starts, outside[0], side="right") - 1]
            raise InputError(
                f"{file_name}, line {line}: there is no {kind} {numbers[outside[0]]}, as the first line "
                f"counts {count:,} from 0. Correct one or the other."
            )
        return range(first, first + count)

    features = range(min(X.indices.min(), 1), X.shape[1])
    label_numbers = np.unique(labels)
    if counts:
        features = numbering(X.indices, X.indptr, counts[1], "feature")
    if counts and len(labels):
        label_numbers = np.array(numbering(labels, label_starts, counts[2], "label"))
    check_limit(file_name, len(features), "columns")
    check_label_count(file_name, len(rows), len(label_numbers))
    X = sparse.csr_array((X.data, X.indices - features.start, X.indptr), (len(rows), len(features)))
    ones = np.ones(len(labels)), np.searchsorted(label_numbers, labels), label_starts
    Y = sparse.csr_array(ones, (len(rows), len(label_numbers)))
    return Table(
        file_name,
        numbered("feature", len(features), features.start) + tuple(f"label {n}" for n in label_numbers),
        sparse.hstack([X, Y], format="csr"),
        n_labels=-len(label_numbers),
        naming="index",
        lines=lines,
        options=ReadOptions(encoding=encoding),
    )


def _rows_and_counts(text: str, file_name: str, notes: Notes) -> tuple[dict[int, str], list[int]]:
    """The rows by line number, and the counts of rows, features and labels if the first line gives them."""
    lines = {
        number: " ".join(line.partition("#")[0].split())
        for number, line in enumerate(text.removesuffix("\n").split("\n"), 1)
        if not line.lstrip().startswith("#")
    }
    first = next((number for number, line in lines.items() if line), 0)
    counts = []
    if header := _COUNTS.fullmatch(lines.get(first, "")):
        counts = list(map(int, header.groups()))
        check_limit(file_name, counts[1], "columns")
        check_label_count(file_name, counts[0], counts[2])
        lines = {number: line for number, line in lines.items() if number > first}
        # A row with no label and no feature is an empty line, which only a count can vouch for.
        if counts[0] == len(lines):
            return lines, counts
    rows = {number: line for number, line in lines.items() if line}
    if n_empty := len(lines) - len(rows):
        notes.add(f"Skipped {counted(n_empty, 'empty line')}.")
    if counts and counts[0] != len(rows):
        raise InputError(
            f"The first line of {file_name} promises {counted(counts[0], 'row')}, but it has {len(rows):,}. "
            "Check that the file is complete, or correct that line."
        )
    return rows, counts


def _parse(rows: dict[int, str], file_name: str) -> tuple[Matrix, Array, Array]:
    """The features, every row's labels end to end, and where each row's labels start."""
    from sklearn.datasets import load_svmlight_file

    text = "\n".join(map(_in_standard_form, rows.values()))
    try:
        X, label_sets = load_svmlight_file(io.BytesIO(text.encode()), multilabel=True, zero_based=True)
        labels = np.array([label for row in label_sets for label in set(row)])
        if np.isinf(X.data).any() or not (abs(labels) < 1e15).all() or (labels % 1).any():
            raise ValueError("a value is infinite, or a label is not a whole number")
    except (ValueError, OverflowError) as error:
        numbers = list(rows)
        if len(numbers) > 1:
            # Its errors name no line, so the rows are halved until one is left.
            for half in numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]:
                _parse({number: rows[number] for number in half}, file_name)
        raise InputError(
            f"{file_name}, line {numbers[0]}: {excerpt(rows[numbers[0]])} is not a row of LIBSVM text "
            f"({str(error)[:80].rstrip('.')}). Write whole numbers for the labels, then each feature "
            "once, like: 2,5 1:0.5 7:1."
        ) from None
    return X, labels.astype(np.int64), np.cumsum([0, *(len(set(row)) for row in label_sets)])


def _in_standard_form(row: str) -> str:
    """A row as scikit-learn needs it, with its features in rising order."""
    tokens = row.replace(", ", ",").split()
    if not tokens:
        # It would skip an empty line, but takes a bare query number for an empty row.
        return "qid:0"
    start = 0 if ":" in tokens[0] else 1
    entries = sorted(tokens[start:], key=lambda entry: entry.partition(":")[0].replace("qid", "").zfill(10))
    return " ".join([*tokens[:start], *entries])
