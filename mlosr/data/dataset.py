"""A multi-label data set in memory."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows, their features and their labels.

    Attributes
    ----------
    X : ndarray, CSR array or DataFrame of shape (n_rows, n_features)
        The features as read: a DataFrame if any column is not numeric.
    Y : ndarray of shape (n_rows, n_labels)
        1 where the row has the label, else 0.
    feature_names, label_names : tuple of str
    name : str
    """

    X: Any
    Y: Array
    feature_names: tuple[str, ...]
    label_names: tuple[str, ...]
    name: str = "data"

    def __post_init__(self) -> None:
        if np.shape(self.Y)[1:] != (len(self.label_names),):
            raise InputError(
                f"Y has shape {np.shape(self.Y)}, but label_names has length {len(self.label_names)}. "
                "Give Y a column for each label, and each column a name."
            )
        if repeated := [name for name, count in Counter(self.label_names).items() if count > 1]:
            raise InputError(f"Several labels are named {repeated[0]!r}. Give each a name of its own.")

    def __repr__(self) -> str:
        rows, features = self.X.shape
        return f"<Dataset {self.name!r}: {rows} rows, {features} features, {len(self.label_names)} labels>"
