"""The library's messages in the app's terms: a file's rows and a page's controls, not Python's arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, dense
from mlosr._core.checks import LARGEST_VALUE, CellError, InputError
from mlosr.data.dataset import Dataset

_PHRASES = {
    r", (make fewer labels known), or [^.]*kernel_rank[^.]*": r", or \1",
    r", or (set|use a lower rank) \(?kernel_rank[^.]*": "",
    r"the rank \(n_components\)": "the rank on the LSMM page",
    r"Lower the ratio, or train": "Train",
    r"Lower n_neighbors, or drop": "Drop",
    r"Use fewer trees or features, or lower max_samples": "Use fewer features",
    r"Give n_components as a count below": "Keep the PCA components below",
    r"X holds (\S+) in row \d+ \(counting from 0\), (column .*?)\. Replace it .*": (
        r"The data has \1 in \2, which is too large to compute with. Correct that cell, or leave it blank."
    ),
    r"\bX has only (\d+) training rows": r"There are only \1 training rows",
    r"(, but) X has (only )?(?=\d)": r"\1 got \2",
    r"(got (only )?1) sample": r"\1 row",
    r"\. Pass (at least|more|columns)\b": r". Use \1",
}


def without_arguments(message: str) -> str:
    """The message without the remedies that only a caller in Python has."""
    for phrase, replacement in _PHRASES.items():
        message = re.sub(phrase, replacement, message)
    return message


@contextmanager
def naming_cells(data: Dataset, row_numbers: Array, *, has_sidebar: bool = True) -> Iterator[None]:
    """Names a refused value by its row in the file. One that `data` does not hold is passed on."""
    try:
        yield
    except CellError as error:
        X, column = data.X, error.column
        values = X.iloc[:, column] if isinstance(X, pd.DataFrame) else dense(X[:, [column]]).ravel()
        rows = np.flatnonzero(values == error.value)
        if not len(rows):
            raise
        if abs(error.value) >= LARGEST_VALUE:
            fault = "which is too large to compute with. Correct that cell, or leave it blank."
        elif has_sidebar:
            fault = "but TF-IDF is for counts. Under Features, choose Standardised or Unit length."
        else:
            fault = "but the column is taken as counts. Correct that cell, or leave the column out."
        place = f"Row {row_numbers[rows[0]]} of {data.name}"
        raise InputError(f"{place} has {error.value:g} in {data.feature_names[column]!r}, {fault}") from error
