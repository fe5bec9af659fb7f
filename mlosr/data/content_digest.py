"""A digest of what a data set holds, whichever file it came from."""

import numpy as np
import pandas as pd
from scipy import sparse

from mlosr._core.digest import digest
from mlosr.data.dataset import Dataset


def content_digest(data: Dataset) -> str:
    """A digest of the names and values, but not of the file's name or of whether the numbers are sparse."""
    numbers, words = data.X, {}
    if isinstance(numbers, pd.DataFrame):
        for name, column in numbers.select_dtypes(exclude=["number", "bool"]).items():
            is_category = isinstance(column.dtype, pd.CategoricalDtype)
            words[name] = is_category, [None if pd.isna(value) else str(value) for value in column]
        numbers = numbers.drop(columns=list(words)).to_numpy(dtype=np.float64)
    cells = sparse.csr_array(numbers, dtype=np.float64, copy=True)
    cells.sum_duplicates()
    cells.eliminate_zeros()
    # NaN has many bit patterns.
    values = np.where(np.isnan(cells.data), np.nan, cells.data)
    layout = cells.indptr.astype(np.int64), cells.indices.astype(np.int64)
    return digest((data.feature_names, data.label_names, layout, values, words, data.Y))
