"""A multi-label data set in memory."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError, check_choice
from mlosr.data.catalogue import CATALOGUE


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows, their features and their labels.

    `load_dataset` returns one, and you can make one from your own arrays. Each parameter becomes an
    attribute, without a copy. The attributes cannot be set: `dataclasses.replace` gives a changed data set.

    Parameters
    ----------
    X : ndarray, CSR array or DataFrame of shape (n_rows, n_features)
        The features as read, with NaN if missing. `load_dataset` gives a DataFrame if any column is not
        numeric, and otherwise float64 values, which are sparse if the file is.
    Y : ndarray of shape (n_rows, n_labels)
        1 where the row has the label, else 0.
    feature_names : tuple of str
        A name for each column of X.
    label_names : tuple of str
        A different name for each column of Y.
    name : str, default="data"
        What messages and a benchmark's tables call the set. `load_dataset` gives the name that it was asked
        for, or the file's without its suffix. No result depends on it.
    pictures : tuple of bytes, optional
        A small JPEG for each row, if the rows are pictures. They are only shown: the methods see X.
    catalogue_name : str, optional
        The catalogue's entry that the rows come from, which `load_dataset` sets. It brings the papers' extra
        steps for that set, and their published figures. A file has none, whatever it is called.
    patches : tuple of ndarray, optional
        For each picture that DINOv2 has encoded, a vector for each of its 9 × 9 patches. They serve to show
        where a picture is unfamiliar.

    Raises
    ------
    InputError
        If `label_names` does not give each column of Y a name of its own, or `pictures` or `patches` each
        row a picture, or the catalogue has no such entry.
    """

    X: Any
    Y: Array
    feature_names: tuple[str, ...]
    label_names: tuple[str, ...]
    name: str = "data"
    pictures: tuple[bytes, ...] | None = None
    catalogue_name: str | None = None
    patches: tuple[Array, ...] | None = None

    def __post_init__(self) -> None:
        if np.shape(self.Y)[1:] != (len(self.label_names),):
            raise InputError(
                f"Y has shape {np.shape(self.Y)}, but label_names has length {len(self.label_names)}. "
                "Give Y a column for each label, and each column a name."
            )
        if repeated := [name for name, count in Counter(self.label_names).items() if count > 1]:
            raise InputError(f"Several labels are named {repeated[0]!r}. Give each a name of its own.")
        if self.catalogue_name is not None:
            check_choice("catalogue_name", self.catalogue_name, CATALOGUE)
        for name, given in (("pictures", self.pictures), ("patches", self.patches)):
            if given is not None and len(given) != len(self.Y):
                raise InputError(
                    f"Y has {len(self.Y)} rows, but {name} has length {len(given)}. "
                    "Give a picture for each row, or None."
                )

    def __repr__(self) -> str:
        rows, features = self.X.shape
        return f"<Dataset {self.name!r}: {rows} rows, {features} features, {len(self.label_names)} labels>"
