"""What MATLAB and NumPy files share: a matrix of features and one of labels, whole or in halves."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Matrix, dense, stack_rows
from mlosr._core.checks import InputError
from mlosr._core.wording import listed
from mlosr.io.limits import check_label_count, check_limit
from mlosr.io.notes import Notes
from mlosr.io.table import Table, numbered

_FEATURES = ("data", "x", "features")
_LABELS = ("target", "targets", "y", "labels", "label")
_WHOLE = [("{}",)]
_HALVES = [("train{}", "{}train", "{}tr"), ("test{}", "{}test", "{}te", "{}t")]


class _Part(NamedTuple):
    """The features and labels of the whole set, or of its training or test half."""

    X: Matrix
    Y: Matrix


def table_of_matrices(variables: dict[str, Any], file_name: str, notes: Notes) -> Table:
    """The features, then the labels. Training rows come before test rows."""
    if (alone := _features_alone(variables)) is not None:
        X = _matrix(variables[alone], alone, file_name)
        _check_size(file_name, [X], 0)
        X = sparse.csr_array(X, dtype=np.float64) if sparse.issparse(X) else X.astype(np.float64)
        return Table(file_name, numbered("feature", X.shape[1]), X, n_labels=0, naming="position")
    pairs = _variable_pairs(variables, file_name, notes)
    parts = _with_rows_first(variables, pairs, file_name)
    _check_size(file_name, [part.X for part in parts], parts[0].Y.shape[1])
    X, Y = (stack_rows(*matrices).astype(np.float64, copy=False) for matrices in zip(*parts, strict=True))
    if sparse.issparse(X):
        cells = sparse.hstack([X, sparse.csr_array(Y)], format="csr")
    else:
        cells = np.hstack([X, dense(Y)])
    names = numbered("feature", X.shape[1]) + numbered("label", Y.shape[1])
    used = [name for pair in pairs for name in pair]
    if len(pairs) > 1:
        notes.add(f"Joined the rows of {pairs[0][0]!r} and {pairs[1][0]!r}, in that order.")
    if unused := [name for name in variables if name not in used]:
        notes.add(f"Read the variables {listed(used)}, and not {listed(unused)}.")
    return Table(file_name, names, cells, n_labels=-Y.shape[1], naming="position")


def _features_alone(variables: dict[str, Any]) -> str | None:
    """The name of the only variable of a new batch."""
    names = list(variables)
    return names[0] if len(names) == 1 and any(word in names[0].lower() for word in _FEATURES) else None


def _check_size(file_name: str, features: list[Matrix], n_labels: int) -> None:
    n_rows = sum(X.shape[0] for X in features)
    check_limit(file_name, n_rows, "rows")
    check_limit(file_name, features[0].shape[1], "columns")
    check_limit(file_name, sum(X.size for X in features), "cells")
    check_label_count(file_name, n_rows, n_labels)


def _variable_pairs(variables: dict[str, Any], file_name: str, notes: Notes) -> list[tuple[str, str]]:
    """The names of the features and labels: one pair, or one for each half."""
    spelled = {name.replace("_", "").lower(): name for name in variables}

    def find(patterns: tuple[str, ...], words: tuple[str, ...]) -> str:
        keys = (pattern.format(word) for word in words for pattern in patterns)
        return next((spelled[key] for key in keys if key in spelled), "")

    whole, train, test = ((find(part, _FEATURES), find(part, _LABELS)) for part in _WHOLE + _HALVES)
    if not any(whole + train) and all(second := (find(("{}s",), ("x",)), find(("{}s",), ("y",)))):
        # Beside xs and ys, the t of xt and yt stands for training.
        train, test = test, second
    if all(whole) and all(train):
        return [whole]
    pairs = [pair for pair in (whole if all(whole) else train, test) if any(pair)]
    if (
        len(pairs) < 2
        and not all(whole)
        and not all(train)
        and (pair := _pair_by_values(variables, file_name, notes))
    ):
        return [pair]
    if not pairs or not all(map(all, pairs)):
        raise InputError(
            f"{file_name} holds the variables {list(variables)[:10]}, which pair no features with labels. "
            "Name them X and Y, or data and target, or train_data, train_target, test_data and test_target."
        )
    return pairs


def _pair_by_values(variables: dict[str, Any], file_name: str, notes: Notes) -> tuple[str, str] | None:
    """The features and labels, if there are just two matrices, which share a side, and one says yes or no."""
    matrices = {
        name: value for name, value in variables.items() if _is_matrix(value) and value.shape != (1, 1)
    }
    if len(matrices) != 2 or not set.intersection(*(set(value.shape) for value in matrices.values())):
        return None
    binary = [name for name, value in matrices.items() if name.lower() not in _FEATURES and _is_binary(value)]
    if not binary:
        return None
    labels = min(binary, key=lambda name: (name.lower() not in _LABELS, math.prod(matrices[name].shape)))
    features = next(name for name in matrices if name != labels)
    text = f"In {file_name}, {features!r} was read as the features and {labels!r} as the labels."
    is_guess = len(binary) == 2 and labels.lower() not in _LABELS
    notes.add(
        f"{text} If it is the other way round, name them X and Y." if is_guess else text, is_warning=is_guess
    )
    return features, labels


def _is_binary(matrix: Matrix) -> bool:
    values = matrix.data if sparse.issparse(matrix) else matrix
    return bool(((values == 0) | (abs(values) == 1)).all())


def _is_matrix(value: Any) -> bool:
    return value is not None and value.dtype.kind in "biuf" and value.ndim == 2 and 0 not in value.shape


def _with_rows_first(variables: dict[str, Any], pairs: list[tuple[str, str]], file_name: str) -> list[_Part]:
    stored = [_Part(*(_matrix(variables[name], name, file_name) for name in pair)) for pair in pairs]
    # The order settles square matrices: by custom `target` has a row per label, and Y a row per instance.
    label_turns = (True, False) if "target" in pairs[0][1].lower() else (False, True)
    readings = [
        [_Part(X.T if turn_features else X, Y.T if turn_labels else Y) for X, Y in stored]
        for turn_features, turn_labels in itertools.product((False, True), label_turns)
    ]
    fitting = [
        parts
        for parts in readings
        if all(X.shape[0] == Y.shape[0] for X, Y in parts)
        and len({(X.shape[1], Y.shape[1]) for X, Y in parts}) == 1
    ]
    if not fitting:
        shapes = ", ".join(f"{name} is {variables[name].shape}" for pair in pairs for name in pair)
        raise InputError(
            f"The matrices in {file_name} do not fit together: {shapes}. "
            "Give features and labels the same rows, and both halves the same columns."
        )
    return max(fitting, key=lambda parts: parts[0].X.shape[0])


def _matrix(value: Any, name: str, file_name: str) -> Matrix:
    if not _is_matrix(value):
        raise InputError(
            f"{name!r} in {file_name} is empty or not a matrix of real numbers. Save a plain 2-D matrix."
        )
    if np.isinf(value.data if sparse.issparse(value) else value).any():
        cells = sparse.coo_array(value)
        first = np.isinf(cells.data).argmax()
        raise InputError(
            f"{file_name}: {name}({cells.row[first] + 1}, {cells.col[first] + 1}) is infinite. "
            "Replace it with a number, or with NaN for a missing value."
        )
    return value
