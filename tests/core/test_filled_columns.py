"""Sparse words beside a dense embedding give the answers of the same rows held densely."""

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from mlosr._core.arrays import filled_columns, inner_products
from mlosr._core.search import nearest
from mlosr.slan.graph import reconstruct


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    X = random.normal(0, 0.2, (120, 900))
    X[:, :-40] *= random.random((120, 860)) < 0.01
    return X[:100], X[100:]


def test_products_and_neighbours(rows):
    X, new = rows
    stored, asked = sparse.csr_array(X), sparse.csr_array(new)
    assert filled_columns(stored).tolist() == list(range(860, 900))
    np.testing.assert_allclose(inner_products(asked, stored), new @ X.T, atol=1e-12)
    np.testing.assert_array_equal(nearest(asked, stored, 5)[1], cdist(new, X).argsort(axis=1)[:, :5])
    np.testing.assert_array_equal(stored.toarray(), X)


@pytest.mark.parametrize("dictionary_size", [None, 30])
def test_reconstruction(rows, dictionary_size):
    expected = reconstruct(*rows, 0.3, dictionary_size).toarray()
    weights = reconstruct(*map(sparse.csr_array, rows), 0.3, dictionary_size).toarray()
    assert expected.any()
    np.testing.assert_allclose(weights, expected, atol=1e-8)
