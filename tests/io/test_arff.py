import bz2
import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import arff as scipy_arff

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions

HEADER = """% Two labels, then two features
@relation 'demo: -C 2'
@attribute red {0,1}
@attribute café {0,1}
@attribute height numeric
@attribute tall {0,1}
@data
"""
DENSE = HEADER + "1,0,1.5,1\n0,1,?,0\n0,0,0,0\n"
SPARSE = HEADER + "{0 1,2 1.5,3 1}\n{2 ?,1 1,3 0}\n{}\n"
MIXED = r"""@RELATION "mixed: -C -1" % -C 2
@ATTRIBUTE 'it\'s 100%' REAL % a comment
@attribute "town, size"{'New York', small,'?'}
@attribute note string
@attribute day date "yyyy-MM-dd"
@attribute y {no,yes}
@DATA
1e3, 'New York', 'a, b % c {d}\n', 2024-01-31, yes % it's a comment
?,'?',O'Brien,?,no
{1 small, 2 "{5}", 3 '2024-02-01', 4 yes}
-2,?,?,?,no
"""


def read(content, name="demo.arff", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(content, name, ReadOptions(**options), guess=False).data


def assert_is_demo(data):
    np.testing.assert_array_equal(dense(data.X), [[1.5, 1], [np.nan, 0], [0, 0]])
    np.testing.assert_array_equal(data.Y, np.array([[1, 0], [0, 1], [0, 0]], dtype=np.int64), strict=True)
    assert (data.label_names, data.feature_names) == (("red", "café"), ("height", "tall"))


def test_dense_rows_give_an_array():
    data = read(DENSE)
    assert_is_demo(data)
    assert (type(data.X), data.X.dtype, data.name) == (np.ndarray, np.float64, "demo")


def test_sparse_rows_give_canonical_csr():
    data = read(SPARSE)
    assert_is_demo(data)
    X = data.X
    assert isinstance(X, sparse.csr_array)
    assert (X.dtype, X.indices.dtype, X.indptr.dtype, X.nnz) == (np.float64, np.int32, np.int32, 3)
    assert X.has_canonical_format


@pytest.mark.parametrize(
    "content",
    [
        DENSE.replace("\n", "\r\n"),
        DENSE.replace("\n", "\r"),
        DENSE.replace("\n", "  \n\n\t"),
        DENSE.replace(",", " , "),
        DENSE.replace(",", "\t"),
        DENSE.replace("1.5,1", "'1.5',1.0,"),
        HEADER + "1,0,1.5,1\n{1 1,2 ?}\n{ }",
        *(DENSE.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        gzip.compress(DENSE.encode(), mtime=0),
        bz2.compress(SPARSE.encode()),
    ],
    ids=lambda content: type(content).__name__,
)
def test_other_ways_of_saving_give_the_same_data(content):
    assert_is_demo(read(content))


@pytest.mark.parametrize("name", ["demo.ARFF", "demo.arff.gz", "demo.txt", "demo"])
def test_the_suffix_need_not_match_the_content(name):
    data = read(DENSE, name)
    assert_is_demo(data)
    assert data.name == "demo"


def test_quotes_comments_and_columns_of_words():
    assert "day" not in read(MIXED).feature_names
    data = read(MIXED, text=["day"])
    expected = {
        "it's 100%": [1000, np.nan, 0, -2],
        "town, size": pd.Categorical(["New York", "?", "small", None], ["New York", "small", "?"]),
        "note": ["a, b % c {d}\n", "O'Brien", "{5}", np.nan],
        "day": ["2024-01-31", np.nan, "2024-02-01", np.nan],
    }
    pd.testing.assert_frame_equal(data.X, pd.DataFrame(expected))
    assert data.Y.tolist() == [[1], [0], [1], [0]]


def test_an_omitted_nominal_cell_is_the_first_declared_value():
    header = "@attribute a {1,0}\n@attribute b {-1,1}\n@attribute y {false,true}\n@data\n"
    data = read(header + "{}\n{0 0,1 1,2 true}", n_labels=-1)
    assert data.X.toarray().tolist() == [[1, -1], [0, 1]]
    assert data.Y.tolist() == [[0], [1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DENSE + "1,0,2", "line 11: the row has 3 values, but the header declares 4"),
        (DENSE + "1,0,2,5,1", "line 11: the row has 5 values"),
        (DENSE + "1,0,tall,1", "line 11: 'height' is numeric but holds 'tall'"),
        (DENSE + "1,0,1_0,1", "line 11: 'height' is numeric but holds '1_0'"),
        (DENSE + "1,0,1e999,1", "line 11: .* Write a finite number"),
        (DENSE + "1,0,,1", r"line 11: 'height' has no value. Write \?"),
        (DENSE + "1,0,1,2", "line 11: 'tall' holds '2', which is not among '0,1'"),
        (DENSE + "1,0,'1,1", "line 11: the quotes .* do not pair up"),
        (DENSE + "1,0,1,1,{3}", "line 11: the row ends in a weight"),
        (DENSE + "1,?,1,1", "line 11: the label 'café' is missing"),
        (SPARSE + "{0 1}, {3}", "line 11: the row ends in a weight"),
        (SPARSE + "{4 1}", "line 11: .* from 0 to 3"),
        (SPARSE + "{-1 1}", "line 11: .* from 0 to 3"),
        (SPARSE + "{0 1,0 1}", "line 11: the row gives column 0 twice"),
        (SPARSE + "{0 1,2", "line 11: .* does not end with }"),
        (DENSE.replace("tall", "red"), "line 6: a second attribute is named 'red'"),
        (DENSE.replace("numeric", "relational"), "line 5: 'height' has the type 'relational'"),
        (DENSE.replace(" numeric", ""), "line 5: the attribute lacks a name or a type"),
        (DENSE.replace("tall {0,1}", "tall {0,1"), "line 6: the values of 'tall' are not a complete list"),
        (DENSE.replace("@data\n", ""), "line 7: .* is not an ARFF header line"),
        (HEADER.replace("@data\n", ""), "line 6: the file ends before any @data"),
        ("@data\n1", "line 1: no column is declared"),
        (HEADER, "has no rows"),
        (" \n", "is empty"),
        (b"\0\1\2", "not text in a known encoding"),
        (gzip.compress(DENSE.encode(), mtime=0)[:-9], "cannot be unpacked"),
        (bz2.compress(DENSE.encode())[:-9], "cannot be unpacked"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_file_is_refused_with_its_line_and_cause(content, message):
    with pytest.raises(InputError, match=rf"^demo\.arff.*{message}"):
        read(content)


def test_reading_reports_its_progress():
    shares = []
    with listening(lambda task, done: shares.append(done)):
        read(DENSE + "1,0,1,1\n" * 500)
    assert shares == sorted(shares)
    assert shares[0] < 0.1 < 0.9 < shares[-1] <= 1


def test_values_agree_with_scipy_on_a_real_file(shared):
    content = (shared / "formats" / "mulan_foodtruck.arff").read_bytes()
    expected, _ = scipy_arff.loadarff(io.StringIO(content.decode()))
    data = read(content, n_labels=-12)
    for name, column in data.X.items():
        values = expected[name]
        assert column.tolist() == (values.astype(str) if values.dtype.kind == "S" else values).tolist()
    assert data.Y.T.tolist() == [expected[name].astype(int).tolist() for name in data.label_names]


def quoted(text):
    for plain, escaped in [("\\", r"\\"), ("'", r"\'"), ("\n", r"\n"), ("\r", r"\r")]:
        text = text.replace(plain, escaped)
    return f"'{text}'"


awkward_text = st.text("ab 01,%?{}'\"\\\n\r\t@é字", max_size=6)
numbers = st.just(0.0) | st.floats(allow_infinity=False)


@settings(max_examples=100)
@given(
    names=st.lists(awkward_text, min_size=4, max_size=4, unique=True),
    rows=st.lists(st.tuples(numbers, awkward_text, awkward_text, st.integers(0, 1)), min_size=1, max_size=5),
    in_braces=st.booleans(),
    comma=st.sampled_from([",", ", "]),
)
def test_any_table_survives_a_round_trip(names, rows, in_braces, comma):
    categories = dict.fromkeys(["x", *(row[2] for row in rows)])
    kinds = ["numeric", "string", "{" + comma.join(map(quoted, categories)) + "}", "{0,1}"]
    lines = [f"@attribute {quoted(name)} {kind}" for name, kind in zip(names, kinds, strict=True)] + ["@data"]
    for number, text, category, label in rows:
        cells = ["?" if np.isnan(number) else repr(number), quoted(text), quoted(category), str(label)]
        entries = [f"{column} {cell}" for column, cell in enumerate(cells) if cell not in ("0", "0.0")]
        lines.append("{" + comma.join(entries) + "}" if in_braces else comma.join(cells))

    data = read(" % it's fine\n".join(lines), n_labels=-1)

    columns = [list(column) for column in zip(*rows, strict=True)]
    assert [*data.feature_names, *data.label_names] == names
    np.testing.assert_array_equal(data.X[names[0]], columns[0])
    assert [data.X[names[1]].tolist(), data.X[names[2]].tolist(), data.Y[:, 0].tolist()] == columns[1:]


@settings(max_examples=400)
@given(
    original=st.sampled_from([DENSE, SPARSE, MIXED]),
    edits=st.lists(
        st.tuples(
            st.integers(0, 400), st.integers(0, 3), awkward_text.map(str.encode) | st.binary(max_size=2)
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_a_mutated_file_is_read_soundly_or_refused_in_one_line(original, edits):
    content = bytearray(original.encode())
    for distance_from_end, length, insertion in edits:
        start = (-1 - distance_from_end) % len(content)
        content[start : start + length] = insertion
    try:
        outcome = read(bytes(content))
    except InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert "demo.arff" in outcome
        assert "\n" not in outcome
    else:
        assert outcome.X.shape == (len(outcome.Y), len(outcome.feature_names))
        assert set(outcome.Y.flat) <= {0, 1}
