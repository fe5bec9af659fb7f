"""The matrices of a MATLAB 7.3 file, which is HDF5."""

import io
from typing import Any

import numpy as np
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr.io.limits import check_limit

_NUMERIC_CLASSES = {"double", "single", "logical"} | {
    f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)
}
# Deflate, shuffle and checksum. Any other filter would make HDF5 look for a plug-in.
_BUILT_IN_FILTERS = {1, 2, 3}


def load_hdf5(content: bytes, file_name: str) -> dict[str, Any]:
    """Each variable by name, and None for one that is not a real matrix."""
    try:
        import h5py
    except ImportError as error:
        raise InputError(
            f"{file_name} is a MATLAB 7.3 file, which needs h5py. Run pip install h5py, or save it with "
            "MATLAB's -v7 option."
        ) from error

    n_bytes = 0

    def member(group: Any, name: str) -> Any:
        # Links and outside storage could name any file on this computer.
        return group[name] if isinstance(group.get(name, getlink=True), h5py.HardLink) else None

    def numbers(dataset: Any) -> Any:
        nonlocal n_bytes
        if not isinstance(dataset, h5py.Dataset) or dataset.dtype.kind not in "biuf":
            return None
        settings = dataset.id.get_create_plist()
        filters = {settings.get_filter(at)[0] for at in range(settings.get_nfilters())}
        if dataset.external or dataset.is_virtual or not filters <= _BUILT_IN_FILTERS:
            return None
        n_bytes += int(
            max(np.prod(shape or 1, dtype=float) for shape in (dataset.shape, dataset.chunks))
            * dataset.dtype.itemsize
        )
        check_limit(file_name, n_bytes, "bytes when unpacked")
        return np.asarray(dataset[()])

    def matrix(variable: Any) -> Any:
        kind = b"" if variable is None else variable.attrs.get("MATLAB_class", "double")
        if (kind.decode() if isinstance(kind, bytes) else kind) not in _NUMERIC_CLASSES:
            return None
        if "MATLAB_sparse" in variable.attrs:
            values, rows, starts = (numbers(member(variable, part)) for part in ("data", "ir", "jc"))
            shape = int(variable.attrs["MATLAB_sparse"]), len(starts) - 1
            if "data" not in variable:
                values, rows = np.zeros(0), np.zeros(0)
            return sparse.csc_array((values, rows.astype(np.int64), starts.astype(np.int64)), shape=shape)
        cells = None if "MATLAB_empty" in variable.attrs else numbers(variable)
        # MATLAB stores columns first.
        return None if cells is None else cells.T

    with h5py.File(io.BytesIO(content), "r") as file:
        return {name: matrix(member(file, name)) for name in file if not name.startswith("#")}
