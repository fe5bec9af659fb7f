import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr.data.reading import read_file
from mlosr.io.options import ReadOptions
from tests.io import files
from tests.io.files import as_matlab

X = np.arange(15.0).reshape(5, 3)
Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])


def read(content):
    return read_file(content, "demo.mat", ReadOptions(), guess=False).data


@settings(max_examples=100)
@given(
    seed=st.integers(0, 1000),
    n_features=st.integers(1, 5),
    n_labels=st.integers(1, 5),
    switches=st.tuples(*[st.booleans()] * 7),
)
def test_any_layout_survives_a_round_trip(seed, n_features, n_labels, switches):
    turn_features, turn_labels, sparse_features, sparse_labels, signs, halves, compressed = switches
    random = np.random.default_rng(seed)
    features = random.normal(size=(13, n_features)) * random.integers(2, size=(13, n_features))
    labels = random.integers(2, size=(13, n_labels))

    def stored(matrix, turn, as_sparse):
        matrix = matrix.T if turn else matrix
        return sparse.csc_array(matrix.astype(float)) if as_sparse else matrix

    variables = {}
    for prefix, rows in ({"test_": slice(7, 13), "train_": slice(7)} if halves else {"": slice(13)}).items():
        variables[f"{prefix}data"] = stored(features[rows], turn_features, sparse_features)
        variables[f"{prefix}target"] = stored(
            (2 * labels - 1 if signs else labels)[rows], turn_labels, sparse_labels
        )

    data = read(as_matlab(variables, do_compression=compressed))

    np.testing.assert_array_equal(dense(data.X), features, strict=True)
    np.testing.assert_array_equal(data.Y, labels, strict=True)
    assert isinstance(data.X, sparse.csr_array if sparse_features else np.ndarray)
    assert not sparse_features or data.X.indices.dtype == np.int32


@pytest.mark.parametrize(
    "content",
    [
        as_matlab({"X": X, "Y": Y.astype(bool), "note": "text", "options": {"k": 1}, "z": 1j}),
        as_matlab({"features": X.astype(np.uint8), "labels": Y}),
        as_matlab({"X_train": X[:4], "Y_train": Y[:4], "X_test": X[4:], "Y_test": Y[4:]}),
        as_matlab({"X": X[:3], "Y": Y[:3], "Xt": X[3:], "Yt": Y[3:]}),
        as_matlab({"X": X, "Y": Y, "X_train": X[:4], "Y_train": Y[:4], "X_test": X[4:], "Y_test": Y[4:]}),
        as_matlab({"X": sparse.csc_array(X), "Y": Y.astype(float)}, format="4"),
    ],
    ids=["other variables", "integers", "halves", "short names", "whole and halves", "version 4"],
)
def test_the_usual_variable_names_are_found(content):
    data = read(content)
    np.testing.assert_array_equal(dense(data.X), X, strict=True)
    np.testing.assert_array_equal(data.Y, Y)
    assert data.feature_names == ("feature 1", "feature 2", "feature 3")
    assert data.label_names == ("label 1", "label 2")


def test_square_labels_follow_the_custom_of_their_name():
    labels = np.triu(np.ones((5, 5)))
    np.testing.assert_array_equal(read(as_matlab({"X": X, "Y": labels})).Y, labels)
    np.testing.assert_array_equal(read(as_matlab({"data": X, "target": labels.T})).Y, labels)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"A": X, "B": 3 * Y}, r"\['A', 'B'\].*Name them X and Y"),
        ({"train_data": X, "train_target": Y, "test_data": X}, "pair no features with labels"),
        ({"X": X, "Y": Y[:4]}, r"X is \(5, 3\), Y is \(4, 2\)"),
        ({"X": "words", "Y": Y}, "'X' .* not a matrix of real numbers"),
        ({"X": X * 1j, "Y": Y}, "'X' .* not a matrix of real numbers"),
        ({"X": np.ones((5, 2, 2)), "Y": Y}, "plain 2-D matrix"),
        ({"X": np.where(X == 5, np.inf, X), "Y": Y}, r"X\(2, 3\) is infinite"),
        ({"X": X, "Y": 3 * Y}, "row 1: the label 'label 1' is 3"),
    ],
)
def test_unsuitable_variables_are_explained(variables, message):
    with pytest.raises(InputError, match=message):
        read(as_matlab(variables))


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("features", [X, sparse.csc_array(X)], ids=["dense", "sparse"])
def test_a_file_with_any_byte_damaged_is_read_soundly_or_refused(features, compressed):
    """Some of these files crash the interpreter when SciPy reads them unchecked."""
    original = as_matlab(
        {"note": {"k": "text"}, "X": features, "Y": Y.astype(np.uint8)}, do_compression=compressed
    )
    random = np.random.default_rng(0)
    messages = []
    for position in range(120, len(original)):
        before, after = original[:position], original[position + 1 :]
        for ending in (b"", b"\0" + after, b"\x0e" + after, random.bytes(1) + after):
            try:
                data = read(before + ending)
            except InputError as error:
                messages.append(str(error))
            else:
                assert dense(data.X).shape == X.shape
                assert set(data.Y.flat) <= {0, 1}
    assert messages
    assert all("demo.mat" in message and "\n" not in message for message in messages)


@pytest.mark.parametrize("labels", [Y, Y.T, 2 * Y - 1, sparse.csc_array(Y)])
@pytest.mark.parametrize("names", [("fea", "gnd"), ("X", "truth"), ("M", "target")])
def test_two_matrices_are_read_whatever_their_names(names, labels):
    reading = files.read(as_matlab({names[1]: labels, names[0]: X, "n": 5}))
    assert (reading.digest, reading.warnings) == (files.read(as_matlab({"X": X, "Y": Y})).digest, ())


def test_of_two_binary_matrices_the_smaller_is_the_labels_with_a_warning():
    reading = files.read(as_matlab({"A": Y, "B": 1.0 * (X > 4)}))
    assert reading.data.Y.tolist() == Y.tolist()
    assert "other way round" in reading.warnings[0]
