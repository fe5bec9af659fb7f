import math

import numpy as np
import pytest
from scipy import sparse

from mlosr.data.dataset import Dataset
from mlosr.data.statistics import Statistics, cooccurrence, describe

Y = np.array([[1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]])


def test_the_seven_figures_of_a_small_data_set():
    data = Dataset(np.zeros((4, 2)), Y, ("x", "y"), ("a", "b", "c"))
    assert describe(data) == Statistics(
        n_rows=4, n_features=2, n_labels=3, cardinality=1.5, density=0.5, n_label_sets=3, label_set_share=0.75
    )


def test_label_sets_differ_beyond_the_64th_label():
    data = Dataset(np.zeros((70, 1)), np.eye(70, dtype=int), ("x",), tuple(map(str, range(70))))
    assert describe(data).n_label_sets == 70


def test_no_rows_have_no_cardinality():
    statistics = describe(Dataset(np.zeros((0, 1)), Y[:0], ("x",), ("a", "b", "c")))
    assert statistics.n_label_sets == 0
    assert math.isnan(statistics.cardinality)


@pytest.mark.parametrize("labels", [Y, 2 * Y - 1, Y.astype(bool), sparse.csr_array(Y)])
def test_cooccurrence_counts_the_rows_with_both_labels(labels):
    assert cooccurrence(labels).tolist() == [[3, 2, 1], [2, 2, 0], [1, 0, 1]]
