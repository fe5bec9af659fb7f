"""Picks the reader for a file."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr.io.content import ZIP_SIGNATURE, unpack
from mlosr.io.formats.arff import read_arff
from mlosr.io.formats.delimited import read_delimited
from mlosr.io.formats.excel import read_excel
from mlosr.io.formats.fasttext import looks_like_fasttext, read_fasttext
from mlosr.io.formats.json_records import read_json
from mlosr.io.formats.libsvm import looks_like_libsvm, read_libsvm
from mlosr.io.formats.matlab import read_matlab
from mlosr.io.formats.numpy_arrays import read_numpy
from mlosr.io.formats.parquet import read_parquet
from mlosr.io.limits import check_limit
from mlosr.io.notes import Notes
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

Reader = Callable[[bytes, str, ReadOptions, Notes], Table]

_BY_SUFFIX: dict[str, Reader] = {
    ".arff": read_arff,
    ".mat": read_matlab,
    ".npz": read_numpy,
    ".xlsx": read_excel,
    ".parquet": read_parquet,
    **dict.fromkeys([".csv", ".tsv", ".tab"], read_delimited),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    **dict.fromkeys([".svm", ".libsvm", ".svmlight"], read_libsvm),
}
_BY_FIRST_BYTES: dict[bytes, Reader] = {
    rb"MATLAB \d\.\d MAT": read_matlab,
    rb"PAR1\x15": read_parquet,
    rb"\x93NUMPY": read_numpy,
}
# Exports named .xls are often text.
_OPEN_SUFFIXES = ("", ".txt", ".dat", ".data", ".xls")
TABLE_SUFFIXES = frozenset({*_BY_SUFFIX, ".xlsm", ".xls", ".txt", ".dat", ".data"})
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def read_table(content: bytes, file_name: str, options: ReadOptions, *, is_batch: bool = False) -> Table:
    """The table in a file of any format. It is cached by the content and the options that affect parsing."""
    check_limit(file_name, len(content), "bytes")
    layout = ReadOptions(
        sheet=options.sheet,
        header=options.header,
        skip_rows=options.skip_rows,
        delimiter=options.delimiter,
        encoding=options.encoding,
        keep_missing_rows=is_batch,
    )
    return replace(parse(np.frombuffer(content, dtype=np.uint8), file_name, layout), content=content)


@stage
def parse(packed: Array, file_name: str, layout: ReadOptions) -> Table:
    content, suffix = unpack(packed.tobytes(), file_name)
    if not content or content.isspace():
        raise InputError(f"{file_name} is empty. Copy or save it again.")
    reader = _choose_reader(content, suffix, file_name)
    notes = Notes()
    table = reader(content, file_name, layout, notes)
    check_limit(file_name, table.n_rows, "rows")
    return replace(table, notes=tuple(notes), reader=reader)


def _choose_reader(content: bytes, suffix: str, file_name: str) -> Reader:
    for signature, reader in _BY_FIRST_BYTES.items():
        if re.match(signature, content):
            return reader
    if content.startswith(ZIP_SIGNATURE):
        return read_numpy if suffix == ".npz" else read_excel
    if content.startswith(_OLD_OFFICE_SIGNATURE):
        raise InputError(
            f"{file_name} is an old Excel workbook, or locked with a password. "
            "Save it as a plain .xlsx or CSV."
        )
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    # Only ASCII matters here, and without its zero bytes UTF-16 is ASCII too.
    start = content[:65536].replace(b"\0", b"").decode("ascii", "ignore")
    if re.search(r"^\s{0,20}@attribute\s", start, re.IGNORECASE | re.MULTILINE):
        return read_arff
    if looks_like_libsvm(start):
        return read_libsvm
    if looks_like_fasttext(start):
        return read_fasttext
    if re.match(r'\s*(\[\s*)?\{\s*"', start):
        return read_json
    if suffix in _OPEN_SUFFIXES and not start.lstrip().startswith("<"):
        return read_delimited
    raise InputError(
        f"{file_name} is not in a format that can be read. Use CSV, TSV, Excel (.xlsx), Parquet, JSON, "
        "JSON Lines, ARFF, MATLAB, NumPy, fastText or LIBSVM, with its usual suffix."
    )
