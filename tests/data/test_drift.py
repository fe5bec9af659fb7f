import numpy as np
import pytest

from mlosr import InputError, load_dataset, open_set_split
from mlosr.data.drift import drifted_sample


@pytest.fixture(scope="module")
def split_of():
    data = load_dataset("spectra")
    return lambda **options: open_set_split(data, unknown_labels=["Galdine", "Hexorin"], **options)


def known_rows(split):
    return split.test_rows[~split.is_unknown].tolist()


class FixedWeights(np.random.RandomState):
    def standard_normal(self, size):
        return np.array([1.0, -2.0])


def test_a_row_is_drawn_in_proportion_to_its_labels_weights():
    Y, random = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]), FixedWeights(0)
    drawn = [drifted_sample(Y, 1, 0.7, random)[0] for _ in range(8000)]
    odds = np.exp([0, 0.7, -1.4, -0.7 / 2**0.5])
    assert np.bincount(drawn) / 8000 == pytest.approx(odds / odds.sum(), abs=0.015)


@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize(
    ("n_all", "wanted", "expected"), [(100, 20, 20), (100, 80, 50), (1, 5, 1), (9, 0, 0)]
)
def test_a_sample_is_at_most_half_of_the_rows_and_repeats_none(generator, n_all, wanted, expected):
    rows = drifted_sample(np.eye(3, dtype=int)[np.arange(n_all) % 3], wanted, 1000, generator(0))
    assert len(rows) == expected
    assert rows.tolist() == sorted(set(rows))


def test_by_default_every_row_trains_or_is_tested(split_of):
    split = split_of()
    assert sorted([*split.train_rows, *split.test_rows]) == list(range(1200))


@pytest.mark.parametrize("drift", [0, 0.7])
def test_a_larger_share_only_adds_new_rows_and_as_many_as_it_allows(split_of, drift):
    whole, before = split_of(), split_of(new_share=0, drift=drift)
    assert not before.is_unknown.any()
    for share in (0.01, 0.05, 0.2, 0.5):
        split = split_of(new_share=share, drift=drift)
        n_new, n_test = split.is_unknown.sum(), len(split.test_rows)
        assert n_new / n_test <= share < (n_new + 1) / (n_test + 1)
        assert set(before.test_rows) < set(split.test_rows)
        assert known_rows(split) == known_rows(before)
        np.testing.assert_array_equal(split.train_rows, whole.train_rows)
        np.testing.assert_array_equal(split.X_test, whole.X_test[np.isin(whole.test_rows, split.test_rows)])
        before = split


def test_a_share_out_of_reach_tests_every_row(split_of):
    np.testing.assert_array_equal(split_of(new_share=0.95).test_rows, split_of().test_rows)


def test_drift_keeps_half_of_the_known_rows_and_moves_their_shares_further_as_it_grows(split_of):
    whole, moves = split_of(), []
    for drift in (0.1, 0.7, 2):
        split = split_of(drift=drift)
        assert len(known_rows(split)) == (len(known_rows(whole)) + 1) // 2
        assert split.is_unknown.sum() == whole.is_unknown.sum()
        moves.append(np.abs(split.Y_test[~split.is_unknown].mean(axis=0) - split.Y_train.mean(axis=0)).mean())
    assert moves[0] < moves[1] < moves[2]


@pytest.mark.parametrize(
    ("name", "value"),
    [("new_share", 5), ("new_share", -0.1), ("drift", -1), ("drift", np.nan), ("drift", np.inf)],
)
def test_a_value_out_of_range_is_named(split_of, name, value):
    with pytest.raises(InputError, match=name):
        split_of(**{name: value})
