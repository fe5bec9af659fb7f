from dataclasses import astuple, replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.slan_protocol import paper_split, paper_subset, slan_paper_split
from mlosr.data.statistics import describe
from tests.data.read_once import read_once

# Wang, Hang and Zhang, "Multi-Label Open Set Recognition", NeurIPS 2024.
TABLE_1 = {
    "llog": (1208, 925, 17, 0.966, 0.057, 96, 0.079),
    "enron": (1702, 1001, 24, 3.124, 0.130, 548, 0.322),
    "slashdot": (3659, 1079, 14, 1.173, 0.084, 119, 0.033),
    "recreation": (5000, 606, 15, 1.361, 0.091, 259, 0.052),
    "corel5k": (5000, 499, 44, 2.214, 0.050, 1037, 0.207),
    "arts": (5000, 462, 14, 1.512, 0.108, 314, 0.063),
    "education": (5000, 550, 11, 1.374, 0.125, 173, 0.035),
    "rcv1subset2": (6000, 944, 39, 2.170, 0.056, 489, 0.082),
    "bibtex": (7395, 1835, 27, 0.954, 0.035, 380, 0.051),
}


def dataset(n_rows, positives, name="mine"):
    """Label k is on `positives[k]` random rows, and the one feature is the row's number."""
    random = np.random.default_rng(0)
    Y = np.column_stack([random.permutation(n_rows) < count for count in positives]).astype(int)
    return Dataset(np.arange(n_rows)[:, None], Y, ("row",), tuple("abcdefg"[: len(positives)]), name)


@pytest.mark.slow
@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize("name", TABLE_1)
def test_table_1_is_reproduced(name):
    subset = paper_subset(read_once(name))
    assert tuple(round(figure, 3) for figure in astuple(describe(subset))) == TABLE_1[name]
    assert (len(subset.feature_names), len(subset.label_names)) == TABLE_1[name][1:3]
    assert describe(paper_subset(subset)) == describe(subset)


def test_a_label_needs_20_positives_and_under_50_negatives_for_each():
    assert paper_subset(dataset(200, [19, 20, 50, 50, 50])).label_names == tuple("bcde")
    assert paper_subset(dataset(51 * 30, [30, 31, 99, 99, 99])).label_names == tuple("bcde")


@pytest.mark.parametrize("name", ["llog", "slashdot", "bibtex"])
def test_other_data_under_a_paper_name_loses_no_row_or_feature(name):
    data = replace(dataset(200, [30] * 6, name), label_names=("Humor", "Entertainment", *"abcd"))
    subset = paper_subset(replace(data, feature_names=("xxiii",)))
    assert (subset.X.shape, subset.label_names) == ((200, 1), data.label_names)


@pytest.mark.parametrize(("positives", "left"), [([50, 50, 50, 5], 3), ([5, 5], 0)])
def test_too_few_labels_are_refused(positives, left):
    with pytest.raises(InputError, match=f"needs 4 labels.*mine has {left}.*Choose unknown_labels"):
        paper_subset(dataset(200, positives))


def test_half_of_the_labels_rounded_down_are_known_and_the_seed_orders_the_rest():
    data = dataset(300, [60] * 7)
    splits = [paper_split(data, random_state=seed) for seed in range(8)]
    assert {(len(split.known_labels), len(split.unknown_labels)) for split in splits} == {(3, 4)}
    assert len({split.known_labels for split in splits}) > 1
    assert any(list(split.unknown_labels) != sorted(split.unknown_labels) for split in splits)
    assert_array_equal(paper_split(data, random_state=5).train_rows, splits[5].train_rows)


@pytest.mark.parametrize("n_batch_labels", [0, 1, 3, 4, None])
def test_the_batch_limits_the_test_rows_and_nothing_else(n_batch_labels):
    data = dataset(300, [60] * 7)
    whole, split = paper_split(data), paper_split(data, n_batch_labels=n_batch_labels)
    known, unknown = (
        [data.label_names.index(name) for name in names]
        for names in (whole.known_labels, whole.unknown_labels)
    )
    allowed = {*known, *unknown[:n_batch_labels]}
    rows = [
        row for row in range(300) if row not in whole.train_rows and {*data.Y[row].nonzero()[0]} <= allowed
    ]

    assert split.unknown_labels == whole.unknown_labels
    assert_array_equal(split.train_rows, whole.train_rows)
    assert split.test_rows.tolist() == split.X_test.ravel().tolist() == rows
    assert_array_equal(split.Y_test, data.Y[rows][:, known])
    assert_array_equal(split.Y_unknown, data.Y[rows][:, unknown])
    assert_array_equal(split.is_unknown, split.Y_unknown.any(axis=1))


def test_a_draw_that_leaves_too_few_rows_is_made_again():
    data = dataset(200, [195, 40, 40, 40])
    assert all("a" in paper_split(data, random_state=seed).known_labels for seed in range(10))
    with pytest.raises(InputError, match="choose unknown_labels yourself, and fewer"):
        paper_split(dataset(200, [195] * 4))


def test_the_batch_cannot_exceed_the_unknown_labels():
    with pytest.raises(InputError, match=r"n_batch_labels is 3.*at most 2"):
        paper_split(dataset(200, [40] * 4), n_batch_labels=3)


@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize("name", ["llog", "slashdot"])
def test_a_splits_rows_are_positions_in_the_callers_data_though_some_are_dropped(name):
    data = read_once(name)
    split = slan_paper_split(data)
    known = [data.label_names.index(label) for label in split.known_labels]
    assert np.array_equal(data.Y[np.ix_(split.train_rows, known)], split.Y_train)
    assert np.array_equal(data.Y[np.ix_(split.test_rows, known)], split.Y_test)
