"""Round trips and mutations. ARFF and older MATLAB files have theirs beside their other tests."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from tests.io.files import TABLE_WRITERS, TICKETS, as_matlab_73, label_sets, read

numbers = st.floats(-1e12, 1e12).map(lambda number: float(f"{number:.12g}"))
texts = st.text("ab 1,;|\t\n\"'\\#[é字", max_size=8).map(lambda text: f"w{text}w")
tag_sets = st.sets(st.sampled_from(["red", "dark blue", "字", "7"]), min_size=1)
SPARSE_TEXT = b"0,2 0:1.5 3:-2\n 1:1e3\n1 2:0.25 # remark\n"
ORIGINALS = {name: write(TICKETS) for name, write in TABLE_WRITERS.items()} | {
    "demo.svm": SPARSE_TEXT,
    "demo.txt": b"3 4 3\n" + SPARSE_TEXT,
}


@pytest.mark.parametrize("name", TABLE_WRITERS)
@settings(max_examples=25)
@given(rows=st.lists(st.tuples(texts, numbers, tag_sets), min_size=1, max_size=5))
def test_any_table_survives_a_round_trip(name, rows):
    written = [["text", "x", "tags"], *([text, x, ";".join(sorted(tags))] for text, x, tags in rows)]
    reading = read(TABLE_WRITERS[name](written), name, text=("text",), tag_separator=";")
    assert (
        list(zip(*(reading.data.X[key] for key in ("text", "x")), label_sets(reading), strict=True)) == rows
    )


def random_data(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(9, 4)) * random.integers(2, size=(9, 4))
    Y = random.integers(2, size=(9, 3))
    X[0], Y[0], X[1:, 0] = 1, 1, 2
    return X, Y


@given(seed=st.integers(0, 1000), first=st.integers(0, 1), with_counts=st.booleans())
def test_sparse_text_survives_a_round_trip(seed, first, with_counts):
    X, Y = random_data(seed)
    lines = ["9 4 3"] if with_counts else []
    for features, labels in zip(X, Y, strict=True):
        entries = [f"{at + first}:{features[at]}" for at in np.flatnonzero(features)]
        lines.append(" ".join([",".join(map(str, np.flatnonzero(labels) + first)), *entries]))
    data = read("\n".join(lines), "demo.txt").data
    np.testing.assert_array_equal(data.X.toarray(), X)
    np.testing.assert_array_equal(data.Y, Y)


@given(seed=st.integers(0, 1000), turned=st.booleans(), store=st.sampled_from([np.array, sparse.csc_array]))
def test_matlab_73_survives_a_round_trip(seed, turned, store):
    X, Y = random_data(seed)
    data = read(as_matlab_73(data=store(X), target=store(Y.T if turned else Y)), "demo.mat").data
    np.testing.assert_array_equal(dense(data.X), X)
    np.testing.assert_array_equal(data.Y, Y)


@pytest.mark.parametrize("name", ORIGINALS)
def test_a_mutated_file_is_read_soundly_or_refused_in_one_line(name):
    random = np.random.default_rng(0)
    insertions = [b"", b",", b";", b'"', b"\n", b"\t", b":", b"[", b"}", b" ", b"9", b"-", b"\0", b"\xff"]
    messages = []
    for _ in range(120):
        content = bytearray(ORIGINALS[name])
        for start in random.integers(len(content), size=random.integers(1, 4)):
            content[start : start + random.integers(3)] = insertions[random.integers(len(insertions))]
        try:
            reading = read(bytes(content), name, guess=True)
        except InputError as error:
            messages.append(str(error))
        else:
            data = reading.data
            assert data.X.shape == (len(reading.original()), len(data.feature_names))
            assert data.Y.shape == (data.X.shape[0], len(data.label_names))
            assert set(data.Y.flat) <= {0, 1}
    assert messages
    assert all(name in message and "\n" not in message for message in messages)
