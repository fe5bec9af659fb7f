"""What is particular to workbooks, JSON, LIBSVM, MATLAB 7.3 and packed files."""

import bz2
import datetime
import gzip
import io
import json
import lzma
import re
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from mlosr._core.checks import InputError
from tests.conftest import needs
from tests.io.files import (
    TABLE_WRITERS,
    TICKETS,
    as_csv,
    as_matlab_73,
    as_workbook,
    label_sets,
    read,
    records,
    roles,
)

CLEAN = as_csv(TICKETS).encode()
DIGEST = read(CLEAN).digest


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("name", TABLE_WRITERS)
def test_every_format_gives_the_same_data_packed_or_not(name):
    content = TABLE_WRITERS[name](TICKETS)
    files = {
        name: content,
        "misnamed.txt": content,
        f"{name}.gz": gzip.compress(content),
        f"{name}.bz2": bz2.compress(content),
        f"{name}.xz": lzma.compress(content, preset=0),
        "export.zip": zipped({f"folder/{name}": content, f"__MACOSX/._{name}": b"?"}),
    }
    assert {read(content, name).digest for name, content in files.items()} == {DIGEST}


def test_sheets_are_chosen_by_name_or_by_content():
    assert read(as_workbook(About=[["Exported in March"]], Data=TICKETS), "a.xlsx").digest == DIGEST
    content = as_workbook(Small=TICKETS[:3], Large=TICKETS)
    with pytest.raises(InputError, match="sheet='Large'"):
        read(content, "a.xlsx")
    guessed = read(content, "a.xlsx", guess=True)
    assert (guessed.sheets, guessed.options.sheet, guessed.options.delimiter) == (
        ("Small", "Large"),
        "Large",
        None,
    )
    assert len(read(content, "a.xlsx", sheet="small").data.Y) == 2


def test_a_sheet_is_read_as_it_looks():
    def edit(sheet):
        sheet.merge_cells("D2:D3")
        sheet["A2"].number_format = "000"

    day = datetime.datetime(2024, 3, 1)
    rows = [["id", "day", "x", "tags"], [7, day, 1.234, "a"], [8, day, "2,5", None], [9, day, 1, "b"]]
    reading = read(as_workbook(edit, Data=rows), "a.xlsx")
    assert label_sets(reading) == [{"a"}, {"a"}, {"b"}]
    assert reading.data.X.tolist() == [[1.234], [2.5], [1]]
    assert reading.original().iloc[0].tolist() == ["007", day, 1.234, "a"]


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_each_layout_of_pandas_json_is_read(orient):
    assert read(pd.DataFrame(records(TICKETS)).to_json(orient=orient), "a.json").digest == DIGEST


@pytest.mark.parametrize("name", ["demo.jsonl", "demo.parquet"])
def test_nested_cells_are_spread_over_columns(name):
    rows = [["user", "vector", "tags"], [{"age": 30}, [0.5, 1.0], ["a,b", "c"]], [None, [1.5, 2.0], []]]
    reading = read(TABLE_WRITERS[name](rows), name)
    assert list(roles(reading)) == ["user.age", "vector[0]", "vector[1]", "tags"]
    np.testing.assert_array_equal(reading.data.X, [[30, 0.5, 1], [np.nan, 1.5, 2]])
    assert label_sets(reading) == [{"a,b", "c"}, set()]


def test_sparse_text_may_have_unordered_features_query_numbers_and_empty_rows():
    data = read("3 11 3\n0, 2 qid:7 10:5 2:1\n\n9:2 0:3\n", "a.svm").data
    assert data.X.toarray()[:, [0, 2, 9, 10]].tolist() == [[0, 1, 0, 5], [0, 0, 0, 0], [3, 0, 2, 0]]
    assert data.Y.tolist() == [[1, 0, 1], [0, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("name", ["demo.xlsx", "demo.parquet"])
def test_stored_numbers_and_dates_keep_their_types(name):
    day = datetime.datetime(2024, 3, 1, 9, 30)
    rows = [["x", "paid", "day", "tags"], [1.234, True, day, "a"], [None, False, day, "b"]]
    reading = read(TABLE_WRITERS[name](rows), name, decimal=",")
    np.testing.assert_array_equal(reading.data.X, [[1.234, 1], [np.nan, 0]])
    assert [column.why for column in reading.columns[:3]] == ["numbers", "yes or no", "looks like a date"]
    assert reading.original().to_numpy().tolist() == rows[1:]


def test_a_formula_with_a_saved_result_is_no_ambiguity():
    def edit(sheet):
        sheet["A5"].number_format = "0.0"

    rows = [["x", "tags"], ["=1+1", "a"], ['=""', "b"], [3, "a"]]
    with zipfile.ZipFile(io.BytesIO(as_workbook(edit, Data=rows))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace('<c r="A3"', '<c r="A3" t="str"')
    parts["xl/worksheets/sheet1.xml"] = re.sub("<v ?/>|<v></v>", "<v>2</v>", sheet, count=1)
    np.testing.assert_array_equal(read(zipped(parts), "a.xlsx").data.X, [[2], [np.nan], [3]])


def test_half_an_emoji_in_json_is_replaced():
    content = json.dumps([{"text": "cut \ud83d whole \U0001f600 \\ud83d", "tags": "a"}])
    assert read(content, "a.json").data.X["text"][0] == "cut \ufffd whole \U0001f600 \\ud83d"


def test_without_h5py_a_matlab_73_file_is_not_called_damaged(monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py"):
        read(b"MATLAB 7.3 MAT-file".ljust(1024), "a.mat")


def test_a_matlab_variable_is_never_fetched_from_another_file(tmp_path):
    h5py = needs("h5py")
    with h5py.File(tmp_path / "other.h5", "w") as other:
        other["X"] = np.ones((2, 4))
    (tmp_path / "raw").write_bytes(bytes(64))
    for edit in (
        lambda root: root.update(X=h5py.ExternalLink(str(tmp_path / "other.h5"), "X")),
        lambda root: root.create_dataset("X", (2, 4), "f8", external=[(str(tmp_path / "raw"), 0, 64)]),
    ):
        with pytest.raises(InputError, match=r"'X' .* not a matrix"):
            read(as_matlab_73(edit, Y=np.eye(4, 3)), "a.mat")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.zip", zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "holds 2 files"),
        ("a.csv.gz", gzip.compress(CLEAN)[:-9], "cut short"),
        ("a.xlsx", as_workbook(Data=[["x", "tags"], ["=1+1", "a"]]), "cell A2: the formula"),
        ("a.xlsx", CLEAN, "not an Excel workbook"),
        ("a.parquet", CLEAN, "not a Parquet file"),
        ("a.pkl", b"\x80\x04N.", "not in a format"),
        ("a.jsonl", '{"x": 1}\n{"x": }', "line 2, column 7"),
        ("a.jsonl", '{"x": 1}\n{"x": 1, "x": 2}', "line 2: .*'x' twice"),
        ("a.jsonl", '{"x": 1}\n7', "line 2: this is not an object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"x": [1, 2], "tags": ["a"]}', "differ in length"),
        ("a.json", '[{"x": 1, "tags": [{"colour": "a"}]}]', "not a plain list"),
        ("a.svm", "1 1:2\n0.5 1:2", "line 2: '0.5 1:2' .* not a whole number"),
        ("a.svm", "1 1:2 1:3", "line 1: .* each feature once"),
        ("a.svm", "1 1:2\n\n2 1:3\n1 x:3\n2 1:1", "line 4: '1 x:3' is not a row"),
        ("a.svm", "1 1:inf", "line 1: .* infinite"),
        ("a.svm", "1 999999999999:1", "line 1: .* too large"),
        ("a.txt", "3 2 2\n1 1:2\n", "promises 3 rows"),
        ("a.txt", "2 2 2\n1 0:2\n1 5:1\n", "line 3: there is no feature 5"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_explained(name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_cell_far_from_the_table_is_refused_but_a_format_there_is_not():
    def value(sheet):
        sheet["BZ1000000"] = 1

    def style(sheet):
        sheet["BZ1000000"].number_format = "000"

    with pytest.raises(InputError, match="over the limit"):
        read(as_workbook(value, Data=TICKETS), "a.xlsx")
    assert read(as_workbook(style, Data=TICKETS), "a.xlsx").digest == DIGEST


def test_an_uncomputed_formula_is_found_in_a_sheet_whose_tags_have_a_prefix():
    with zipfile.ZipFile(io.BytesIO(as_workbook(Data=[["x", "tags"], [1, "a"], ["=1+1", "b"]]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace("xmlns=", "xmlns:x=")
    parts["xl/worksheets/sheet1.xml"] = re.sub(r"<(/?)(?=\w)", r"<\1x:", sheet)
    with pytest.raises(InputError, match="cell A3: the formula"):
        read(zipped(parts), "a.xlsx")


def test_a_sheets_cells_keep_their_types():
    cells = [3, 2.5, 1e20, True, "#N/A", datetime.datetime(2024, 3, 1), datetime.time(9), "a"]
    rows = [[*"ABCDEFG", "tags"], cells, cells]
    found = read(as_workbook(Data=rows), "a.xlsx").original().iloc[0].tolist()
    assert list(map(repr, found)) == list(map(repr, cells))


@pytest.mark.parametrize("has_references", [True, False])
def test_each_number_of_a_sheet_is_whole_or_decimal_as_it_is_stored(has_references):
    # The digests in review files tell 1 from 1.0.
    stored = {
        "1": 1,
        "1.0": 1.0,
        "-2.00": -2.0,
        "1E3": 1e3,
        "2.5": 2.5,
        "12345678901234567891": 12345678901234567891,
    }
    rows = [["x", "y", "tags"], *([7, 100 + at, "a"] for at in range(len(stored)))]
    with zipfile.ZipFile(io.BytesIO(as_workbook(Data=rows))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = re.sub(r"<v>10(\d)<", lambda v: f"<v>{[*stored][int(v[1])]}<", parts["xl/worksheets/sheet1.xml"])
    parts["xl/worksheets/sheet1.xml"] = sheet if has_references else re.sub(r' r="\w+"', "", sheet)
    found = read(zipped(parts), "a.xlsx").original()
    assert list(map(repr, found["x"])) == ["7"] * len(stored)
    assert list(map(repr, found["y"])) == list(map(repr, stored.values()))
