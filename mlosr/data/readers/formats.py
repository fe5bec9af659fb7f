"""Picks the reader for a file."""

from collections.abc import Callable

from mlosr._core.checks import InputError
from mlosr.data.readers.arff import read_arff
from mlosr.data.readers.content import unpack, unpacked_name
from mlosr.data.readers.matlab import read_matlab
from mlosr.data.readers.table import Table

READERS: dict[str, Callable[[bytes, str], Table]] = {".arff": read_arff, ".mat": read_matlab}


def read_table(content: bytes, file_name: str) -> Table:
    """Takes bytes rather than a path, so that a file need not be on disk."""
    content = unpack(content, file_name)
    if not content or content.isspace():
        raise InputError(f"{file_name} is empty. Copy or save it again.")
    reader = READERS.get(unpacked_name(file_name).suffix.lower()) or _reader_by_content(content)
    if reader is None:
        raise InputError(
            f"{file_name} is not in a format that can be read. "
            f"Use a {' or '.join(READERS)} file, plain or packed as .gz or .bz2."
        )
    return reader(content, file_name)


def _reader_by_content(content: bytes) -> Callable[[bytes, str], Table] | None:
    if content.startswith(b"MATLAB "):
        return read_matlab
    return read_arff if b"@attribute" in content[:65536].lower() else None
