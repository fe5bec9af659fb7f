import gzip
import tracemalloc

import numpy as np
import pytest
import streamlit
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr.io.limits import LIMITS
from tests.conftest import ROOT
from tests.io.files import (
    TABLE_WRITERS,
    TICKETS,
    as_matlab,
    as_matlab_73,
    as_parquet,
    as_workbook,
    read,
)


def as_packed_matlab(**variables):
    return as_matlab(variables, do_compression=True)


@pytest.mark.parametrize("name", TABLE_WRITERS)
@pytest.mark.parametrize(
    "limit", ["bytes", "rows", "columns of a table", "cells of a table", "labels", "rows × labels"]
)
def test_every_table_is_held_to_every_limit(monkeypatch, name, limit):
    monkeypatch.setitem(LIMITS, limit, 2)
    with pytest.raises(InputError, match=f"limit of 2 {limit}"):
        read(TABLE_WRITERS[name](TICKETS), name)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.xlsx", lambda: as_workbook(Data=[[f"{row}" + "a" * 30_000] for row in range(9)])),
        ("a.parquet", lambda: as_parquet([["text"], *[["a" * 30_000]] * 4])),
        ("a.mat", lambda: as_packed_matlab(X=np.zeros((500, 500)), Y=np.eye(500, 2))),
        ("b.mat", lambda: as_matlab_73(X=np.zeros((500, 500)), Y=np.eye(500, 2))),
    ],
)
def test_unpacked_bytes_are_limited(monkeypatch, name, write):
    monkeypatch.setitem(LIMITS, "bytes when unpacked", 100_000)
    with pytest.raises(InputError, match="100,000 bytes when unpacked"):
        read(write(), name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.svm", "1 999999999:1"),
        ("a.txt", "1 999999999 2\n1 0:1"),
        ("b.txt", "1 2 999999999\n1 0:1"),
        ("a.mat", as_packed_matlab(X=sparse.csc_array((10**9, 2)), Y=sparse.csc_array((10**9, 1)))),
        (
            "b.mat",
            lambda: as_matlab_73(
                lambda root: root.create_dataset("X", (10**6,) * 2, chunks=(9, 9), dtype="f8")
            ),
        ),
    ],
    ids=["svm", "features", "labels", "matlab", "matlab 7.3"],
)
def test_a_small_file_that_claims_to_be_huge_takes_no_memory(name, content):
    content = content() if callable(content) else content
    read("1 1:1", "loads_the_parser.svm")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="over the limit"):
            read(content, name)
        assert tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()


def test_a_packed_file_may_hold_no_more_than_a_plain_one(monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes", 100_000)
    with pytest.raises(InputError, match="when unpacked, is over the limit of 100,000 bytes"):
        read(gzip.compress(bytes(10**6)), "a.csv.gz")


@pytest.mark.parametrize(
    ("name", "line", "limit"),
    [
        ("a.csv", "1\n", "rows"),
        ("a.csv", '"1","a"\n', "cells of a table"),
        ("a.jsonl", '{"x": 1}\n', "rows"),
        ("a.json", "[[[]]]", "cells of a table"),
    ],
)
def test_too_long_a_text_is_refused_before_it_is_parsed(monkeypatch, name, line, limit):
    monkeypatch.setitem(LIMITS, limit, 1000)
    monkeypatch.setattr("mlosr.io.formats.delimited._read_rows", None)
    monkeypatch.setattr("mlosr.io.formats.json_records._parse", None)
    with pytest.raises(InputError, match=f"limit of 1,000 {limit}"):
        read(line * 2000, name)


def test_line_breaks_and_commas_in_quotes_count_towards_no_limit(monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 5)
    monkeypatch.setitem(LIMITS, "cells of a table", 20)
    rows = [["text", "tags"], *[['one, "two",\n' * 50, "a"]] * 2]
    for name in ("demo.csv", "demo.json"):
        assert len(read(TABLE_WRITERS[name](rows), name).data.Y) == 2


def test_the_manual_the_upload_box_and_the_reader_agree_on_the_largest_file():
    megabytes = streamlit.get_option("server.maxUploadSize")
    assert LIMITS["bytes"] == megabytes * 2**20
    assert f"| {megabytes} MB |" in (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
