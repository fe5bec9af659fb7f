"""NumPy's .npz and .npy files. Arrays of objects are pickles, and are passed over."""

import io
import zipfile
import zlib
from tokenize import TokenError
from typing import IO

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.progress import report
from mlosr.io.content import ZIP_SIGNATURE
from mlosr.io.formats.matrices import table_of_matrices
from mlosr.io.limits import check_limit
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

_DAMAGE = (
    ValueError,
    OSError,
    EOFError,
    RuntimeError,
    MemoryError,
    TokenError,
    zlib.error,
    zipfile.BadZipFile,
)


def read_numpy(content: bytes, file_name: str, options: ReadOptions, notes: Notes) -> Table:
    report(f"Reading {file_name}")
    try:
        arrays = (
            _archived(content, file_name)
            if content.startswith(ZIP_SIGNATURE)
            else {"X": _array(io.BytesIO(content))}
        )
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{file_name} is damaged, cut short or not a NumPy file. Save it again with numpy.savez."
        ) from error
    return table_of_matrices(arrays, file_name, notes)


def _archived(content: bytes, file_name: str) -> dict[str, Array | None]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_limit(file_name, sum(part.file_size for part in archive.infolist()), "bytes when unpacked")
        return {name.removesuffix(".npy"): _array(archive.open(name)) for name in archive.namelist()}


def _array(file: IO[bytes]) -> Array | None:
    try:
        with file:
            return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" in str(error):
            return None
        raise
