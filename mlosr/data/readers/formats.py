"""Picks the reader for a file."""

from collections.abc import Callable

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr.data.readers.arff import read_arff
from mlosr.data.readers.content import unpack
from mlosr.data.readers.delimited import read_delimited
from mlosr.data.readers.limits import check_limit
from mlosr.data.readers.matlab import read_matlab
from mlosr.data.readers.options import ReadOptions
from mlosr.data.readers.table import Table

Reader = Callable[[bytes, str, ReadOptions], Table]

READERS: dict[str, Reader] = {
    ".arff": read_arff,
    ".mat": read_matlab,
    ".csv": read_delimited,
    ".tsv": read_delimited,
}


def read_table(content: bytes, file_name: str, options: ReadOptions) -> Table:
    """Takes bytes rather than a path, so that a file need not be on disk."""
    check_limit(file_name, len(content), "bytes")
    layout = ReadOptions(
        sheet=options.sheet,
        header=options.header,
        skip_rows=options.skip_rows,
        delimiter=options.delimiter,
        encoding=options.encoding,
    )
    return parse(np.frombuffer(content, dtype=np.uint8), file_name, layout)


@stage
def parse(packed: Array, file_name: str, layout: ReadOptions) -> Table:
    content, suffix = unpack(packed.tobytes(), file_name)
    if not content or content.isspace():
        raise InputError(f"{file_name} is empty. Copy or save it again.")
    table = _choose_reader(content, suffix, file_name)(content, file_name, layout)
    check_limit(file_name, table.n_rows, "rows")
    return table


def _choose_reader(content: bytes, suffix: str, file_name: str) -> Reader:
    if suffix in READERS:
        return READERS[suffix]
    if content.startswith(b"MATLAB "):
        return read_matlab
    if b"@attribute" in content[:65536].lower():
        return read_arff
    raise InputError(f"{file_name} is not in a format that can be read. Use one of: {', '.join(READERS)}.")
