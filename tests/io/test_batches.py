import numpy as np
import pytest

from mlosr._core.checks import InputError
from tests.io.files import TICKETS, as_csv, as_matlab, read, roles

KNOWN = read(as_csv(TICKETS))


def batch(content, name="new.csv", like=KNOWN):
    return read(content, name, labelled=False, like=like)


def test_columns_are_matched_by_name_and_keep_their_roles():
    new = batch("Amount ,owner,STATUS,text,tags\n3,Ann,Open,42,\n,Bo,new,43,\n")
    X = new.data.X
    assert (tuple(X), new.data.Y.shape) == (KNOWN.data.feature_names, (2, 0))
    assert (X["text"].tolist(), X["status"].tolist()) == (["42", "43"], ["open", "new"])
    assert [str(kind) for kind in X.dtypes] == [str(kind) for kind in KNOWN.data.X.dtypes]
    assert roles(new)["owner"] == "ignored"
    assert "'owner'" in " ".join(new.notes)


def test_a_missing_column_can_be_left_out():
    with pytest.raises(InputError, match=r"lacks 1 column .*'text'.*ignore='text'"):
        batch("status,amount\nopen,1\n")
    without_text = read(as_csv(TICKETS), ignore=("text",))
    assert batch("status,amount\nopen,1\n", like=without_text).data.X.shape == (1, 2)


def test_an_empty_column_draws_a_warning():
    assert "'status'" in batch("text,status,amount\nhello,,1\n").warnings[0]


def test_unnamed_columns_are_matched_by_position():
    known = read("1,0,0.5,7.5\n0,1,1.5,3.5\n", n_labels=2)
    for content in ("2.5,4.5\n1.5,1.5\n", ",,2.5,4.5\n,,1.5,1.5\n"):
        assert batch(content, like=known).data.X.tolist() == [[2.5, 4.5], [1.5, 1.5]]
    with pytest.raises(InputError, match="has 3 columns, but the labelled file has 2"):
        batch("2.5,4.5,1\n1.5,1.5,2\n", like=known)


def test_sparse_text_is_matched_by_feature_number():
    known = read("0 0:1 3:2\n1 1:1\n", "old.svm")
    assert batch("2:5\n", "new.svm", known).data.X.toarray().tolist() == [[0, 0, 5, 0]]
    wider = batch("7 1:4 5:1\n", "new.svm", known)
    assert wider.data.X.toarray().tolist() == [[0, 4, 0, 0]]
    assert "'feature 5'" in " ".join(wider.notes)


@pytest.mark.parametrize("turned", [False, True])
def test_a_matlab_batch_needs_no_labels(turned):
    X = np.arange(15.0).reshape(5, 3)
    old, new = as_matlab({"X": X, "Y": np.eye(5, 2)}), as_matlab({"X": X[:4].T if turned else X[:4]})
    np.testing.assert_array_equal(batch(new, "new.mat", read(old, "old.mat")).data.X, X[:4])
    with pytest.raises(InputError, match="nothing to learn from"):
        read(new, "new.mat")


def test_a_public_file_with_every_label_missing_is_a_valid_batch(shared):
    known = read((shared / "formats" / "meka_music_C6.arff").read_bytes(), "old.arff")
    content = (shared / "formats" / "meka_music_missing_labels.arff").read_bytes()
    for like in (known, None):
        assert batch(content, "new.arff", like).data.X.shape == (592, 71)
