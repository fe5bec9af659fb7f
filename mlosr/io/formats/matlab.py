"""MATLAB files, from version 4 to 7.3, which is HDF5."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from mlosr._core.arrays import Matrix
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.io.formats.matrices import table_of_matrices
from mlosr.io.limits import check_limit
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"IM": "<", b"MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_SPARSE_CLASS, _NUMERIC_CLASSES = 5, range(6, 16)
_COMPLEX_FLAG = 0x800
_NUMERIC_CLASS_NAMES = {"double", "single", "logical"} | {
    f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)
}
# Deflate, shuffle and checksum. Any other filter would make HDF5 look for a plug-in.
_BUILT_IN_FILTERS = {1, 2, 3}


def read_matlab(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    report(f"Reading {file_name}")
    return table_of_matrices(_load(content, file_name), file_name, notes)


def _load(content: bytes, file_name: str) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        if content.startswith((b"MATLAB 7.3", b"\x89HDF")):
            variables, other_names = _load_hdf5(content, file_name), list[str]()
        else:
            matrices, other_names = _keep_real_matrices(content, file_name)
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


def _keep_real_matrices(content: bytes, file_name: str) -> tuple[bytes, list[str]]:
    """The file with only its real matrices, unpacked, and the names of the variables left out.

    SciPy's reader trusts each element's type code, and one damaged byte can crash the interpreter.
    So it is given only real matrices whose framing is sound; cells, structs and objects stay unread.
    """
    if 0 in content[:4]:
        # Version 4 has no elements, and SciPy reads it in plain Python.
        return content, []
    order = _BYTE_ORDERS[content[_HEADER_BYTES - 2 : _HEADER_BYTES]]
    kept: list[bytes | memoryview] = [content[:_HEADER_BYTES]]
    left_out = []
    n_bytes = 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            # The element's own tag states its size, so that is checked first, and no more is unpacked.
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))
            n_bytes += size
            check_limit(file_name, n_bytes, "bytes when unpacked")
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(body, size + 16)
            if not unpacker.eof:
                raise ValueError("a packed element is not of its stated size")
            kind, body = next(_elements(memoryview(unpacked), order))
        if kind != _MATRIX:
            raise ValueError("a variable is not a matrix element")
        elements = _elements(body, order)
        (_, flags), _, (_, name) = next(elements), next(elements), next(elements)
        flag_bits, _ = struct.unpack(f"{order}II", flags)
        array_class = flag_bits & 0xFF
        if flag_bits & _COMPLEX_FLAG or array_class not in (_SPARSE_CLASS, *_NUMERIC_CLASSES):
            left_out.append(bytes(name).decode("latin-1"))
            continue
        types = [number_type for number_type, _ in elements]
        if len(types) != (3 if array_class == _SPARSE_CLASS else 1) or not _NUMBER_TYPES.issuperset(types):
            raise ValueError("a matrix does not hold numbers")
        kept += [struct.pack(f"{order}II", _MATRIX, len(body)), body]
    return b"".join(kept), left_out


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if kind >> 16:
            # Up to four bytes share the eight of their tag.
            kind, size, start, end = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        else:
            start = position + 8
            end = start + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > min(end, len(data)):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]
        position = end


def _load_hdf5(content: bytes, file_name: str) -> dict[str, Any]:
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
        if (kind.decode() if isinstance(kind, bytes) else kind) not in _NUMERIC_CLASS_NAMES:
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
