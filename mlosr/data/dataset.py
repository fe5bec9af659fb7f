"""A multi-label data set in memory."""

from dataclasses import dataclass
from typing import Any

from mlosr._core.arrays import Array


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

    def __repr__(self) -> str:
        rows, features = self.X.shape
        return f"<Dataset {self.name!r}: {rows} rows, {features} features, {len(self.label_names)} labels>"
