import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

from mlosr._core.checks import InputError
from mlosr.data.builtin import BUILT_IN
from mlosr.data.features import Features
from mlosr.data.splits import open_set_split, take_rows
from mlosr.detection.repeats import distinct_rows, near_copy_caution

CELLS = st.sampled_from([0.0, -0.0, 1.0, np.nan, -np.nan])


def as_lists(X):
    return tuple(part.tolist() for part in distinct_rows(X))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix, pd.DataFrame, list])
@given(X=arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=CELLS))
def test_distinct_rows_agree_with_comparing_every_pair(form, X):
    twins = [next(at for at, other in enumerate(X) if np.array_equal(row, other, True)) for row in X]
    first, inverse = distinct_rows(form(X))
    assert first.tolist() == sorted(set(twins))
    assert first[inverse].tolist() == twins


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_texts_come_in_order_of_first_appearance(form):
    assert as_lists(form(["pear", "apple", "pear", "fig", "apple"])) == ([0, 1, 3], [0, 1, 0, 2, 1])


def test_a_table_is_compared_in_every_column_but_not_its_index():
    table = pd.DataFrame({"size": [1, 1, 1, 2], "note": [None, None, "a", None]}, index=[7, 5, 5, 1])
    assert as_lists(table) == ([0, 2, 3], [0, 0, 1, 2])


def test_sparse_storage_does_not_matter_and_is_left_alone():
    X = sparse.csr_array(([1.0, 2.0, 2.0, 0.0, 0.5, 0.5], [0, 2, 2, 1, 0, 0], [0, 2, 6]), shape=(2, 3))
    assert as_lists(X) == ([0], [0, 0])
    assert X.nnz == 6


def test_large_whole_numbers_stay_distinct():
    assert as_lists(np.array([[2**60], [2**60 + 1]])) == ([0, 1], [0, 1])


@pytest.mark.parametrize(("X", "message"), [("one text", "single value"), ([[1, 2], [3]], "same number")])
def test_what_is_not_rows_is_refused(X, message):
    with pytest.raises(InputError, match=message):
        distinct_rows(X)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n_features", "n_copies"), [(2, 2), (30, 3), (30, 12)])
def test_near_copies_are_noticed(form, n_features, n_copies):
    random = np.random.default_rng(0)
    X = np.tile(random.normal(size=(100, n_features)), (n_copies, 1))
    assert "near-copies" in near_copy_caution(form(X + 1e-4 * random.normal(size=X.shape)))


@pytest.mark.parametrize("shape", [(1, 3), (25, 3), (2000, 1), (2000, 2), (500, 50)])
def test_independent_rows_are_not_near_copies_in_any_dimension(shape):
    assert near_copy_caution(np.random.default_rng(0).uniform(size=shape)) is None


@pytest.mark.parametrize("n_rows", [300, None])
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_built_in_sets_give_no_caution(name, n_rows):
    data = BUILT_IN[name].load(n_rows)
    for X in (data.X, open_set_split(data, unknown_labels=BUILT_IN[name].unknown_labels).X_train):
        assert near_copy_caution(Features().fit_transform(take_rows(X, distinct_rows(X)[0]))) is None
