import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

from mlosr._core.progress import listening
from mlosr._core.search import nearest
from mlosr._core.threads import one_blas_thread


def assert_as_brute_force(found, queries, references, k, exclude_self=False):
    distances = cdist(queries, references, "sqeuclidean")
    if exclude_self:
        np.fill_diagonal(distances, np.inf)
    order = np.argsort(distances, axis=1, kind="stable")[:, : min(k, len(references) - exclude_self)]
    assert_array_equal(found[1], order)
    assert_allclose(found[0], np.take_along_axis(distances, order, axis=1), rtol=1e-12)


@given(
    X=arrays(float, st.tuples(st.integers(1, 30), st.integers(1, 5)), elements=st.integers(-2, 2)),
    k=st.integers(1, 35),
    exclude_self=st.booleans(),
)
def test_ties_go_to_the_lower_index(X, k, exclude_self):
    assert_as_brute_force(nearest(X, X, k, exclude_self=exclude_self), X, X, k, exclude_self)


@pytest.mark.parametrize("query_form", [np.asarray, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize("reference_form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("density", [0.05, 0.5])
def test_dense_and_sparse_rows_agree_over_many_blocks(query_form, reference_form, density):
    rng = np.random.default_rng(0)
    rows = rng.integers(-3, 4, (1500, 40)) * (rng.random((1500, 40)) < density)
    queries, references = rows[:600], rows[600:]
    found = nearest(query_form(queries), reference_form(references), 7)
    assert_as_brute_force(found, queries, references, 7)


@pytest.mark.parametrize(("offset", "outlier"), [(0, 0), (1e9, 0), (0, 1e12)])
def test_rounding_neither_reorders_rows_nor_parts_duplicates(offset, outlier):
    X = np.tile(np.random.default_rng(0).normal(size=(101, 37)), (3, 1)) + offset
    X[-1] += outlier
    found = nearest(X, X, 5, exclude_self=True)
    assert_as_brute_force(found, X, X, 5, exclude_self=True)
    assert not found[0][:-1, 0].any()


def test_nothing_to_search_gives_empty_results():
    X = np.ones((3, 2))
    assert nearest(X[:0], X, 2)[1].shape == (0, 2)
    assert nearest(X, X[:0], 2)[1].shape == (3, 0)


def test_progress_comes_from_the_calling_thread():
    X, threads = np.random.default_rng(0).random((1000, 3)), set()
    with listening(lambda *_: threads.add(threading.current_thread())):
        nearest(X, X, 3)
    assert threads == {threading.current_thread()}


def test_blas_gets_its_threads_back_when_the_last_caller_leaves():
    def counts():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before = counts()
    first, second = one_blas_thread(), one_blas_thread()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        during = counts()
    assert during == [1] * len(before)
    assert counts() == before
