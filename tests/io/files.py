"""Writes small files in each format, and reads them."""

import csv
import io
import json

import numpy as np
import openpyxl
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse
from scipy.io import savemat

from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from tests.conftest import needs

TICKETS = [
    ["id", "opened", "text", "status", "amount", "tags"],
    ["007", "2024-03-01", "My card was declined, twice", "open", 1200.5, "billing;card"],
    ["008", "2024-03-02", "I cannot log in to the café app", "closed", None, "login"],
    ["011", "2024-03-04", 'The "reset" link has expired', "open", -3.25, "login;billing"],
    ["012", "2024-03-04", "Please send me a new card", "closed", 40, "card"],
    ["015", "2024-03-09", "Why was I charged for this", "open", 7.5, "billing"],
]


def read(content, name="demo.csv", *, guess=False, labelled=True, like=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(content, name, ReadOptions(**options), guess=guess, labelled=labelled, like=like)


def roles(reading):
    return {column.name: column.role for column in reading.columns}


def label_sets(reading):
    names = np.array(reading.data.label_names)
    return [set(names[row == 1]) for row in reading.data.Y]


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, lineterminator="\n", **dialect).writerows(rows)
    return file.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def as_json_lines(rows):
    return "\n".join(map(json.dumps, records(rows)))


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(records(rows)), file, row_group_size=2)
    return file.getvalue()


def as_workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def as_matlab(variables, **options):
    file = io.BytesIO()
    savemat(file, variables, **options)
    return file.getvalue()


def as_matlab_73(edit=None, **variables):
    file = io.BytesIO()
    with needs("h5py").File(file, "w", userblock_size=512) as root:
        for name, matrix in variables.items():
            if sparse.issparse(matrix):
                stored = root.create_group(name)
                stored.update(data=matrix.data, ir=matrix.indices, jc=matrix.indptr)
                stored.attrs["MATLAB_sparse"] = matrix.shape[0]
            else:
                stored = root.create_dataset(name, data=matrix.T, compression="gzip")
            stored.attrs["MATLAB_class"] = np.bytes_("double")
        if edit:
            edit(root)
    return b"MATLAB 7.3 MAT-file".ljust(512) + file.getvalue()[512:]


TABLE_WRITERS = {
    "demo.csv": lambda rows: as_csv(rows).encode(),
    "demo.tsv": lambda rows: as_csv(rows, delimiter="\t").encode(),
    "demo.json": lambda rows: json.dumps(records(rows), indent=1).encode(),
    "demo.jsonl": lambda rows: as_json_lines(rows).encode(),
    "demo.xlsx": lambda rows: as_workbook(Data=rows),
    "demo.parquet": as_parquet,
}
