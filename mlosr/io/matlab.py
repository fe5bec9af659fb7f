"""MATLAB files."""

import io
import warnings
from typing import Any

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Matrix
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.io.matlab_elements import keep_real_matrices
from mlosr.io.matlab_hdf5 import load_hdf5
from mlosr.io.matrices import table_of_matrices
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table


def read_matlab(content: bytes, file_name: str, options: ReadOptions) -> Table:
    report(f"Reading {file_name}")
    return table_of_matrices(_load(content, file_name), file_name)


def _load(content: bytes, file_name: str) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        if content.startswith((b"MATLAB 7.3", b"\x89HDF")):
            variables, other_names = load_hdf5(content, file_name), list[str]()
        else:
            matrices, other_names = keep_real_matrices(content, file_name)
            with warnings.catch_warnings(action="ignore"):
                variables = loadmat(io.BytesIO(matrices), spmatrix=False)
        for value in filter(sparse.issparse, variables.values()):
            _check_indices(value)
    except InputError:
        raise
    # SciPy and h5py meet a damaged file with nearly every kind of exception.
    except Exception as error:
        raise InputError(
            f"{file_name} is damaged, cut short or not a MATLAB file. Copy it again, or save it with "
            "MATLAB's -v7 option."
        ) from error
    variables = dict.fromkeys(other_names) | variables
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _check_indices(matrix: Matrix) -> None:
    if matrix.format == "csc":
        matrix.check_format(full_check=True)
        # SciPy skips this part of the check when the last offset is zero.
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("the column offsets are out of order")
