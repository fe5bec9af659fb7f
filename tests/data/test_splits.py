from dataclasses import FrozenInstanceError, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr.data.dataset import Dataset
from mlosr.data.splits import costliest_label, draw_unknown_labels, open_set_split

NAMES = ("sport", "politics", "science", "travel", "cooking")


def dataset(Y):
    """Its one feature is the row's number."""
    Y = np.asarray(Y, dtype=int)
    return Dataset(np.arange(len(Y), dtype=float)[:, None], Y, ("row",), NAMES[: Y.shape[1]], "news")


def random_dataset(shares=(0.3, 0.3, 0.2, 0.1, 0.1), n_rows=200):
    return dataset(np.random.default_rng(0).random((n_rows, len(shares))) < shares)


@given(st.lists(st.sampled_from(NAMES), max_size=4, unique=True), st.floats(0.3, 0.95), st.integers(0, 99))
def test_no_unknown_label_trains_and_every_other_row_is_tested(unknown, train_size, seed):
    data = random_dataset()
    split = open_set_split(data, unknown_labels=unknown, train_size=train_size, random_state=seed)
    labels = pd.DataFrame(data.Y, columns=NAMES)
    has_unknown = labels[unknown].any(axis=1).to_numpy()
    known = [name for name in NAMES if name not in unknown]

    assert (split.known_labels, split.unknown_labels) == (tuple(known), tuple(unknown))
    assert sorted([*split.train_rows, *split.test_rows]) == list(range(200))
    assert not has_unknown[split.train_rows].any()
    assert len(split.train_rows) == pytest.approx(train_size * (~has_unknown).sum(), abs=0.5)
    np.testing.assert_array_equal(split.is_unknown, has_unknown[split.test_rows], strict=True)
    np.testing.assert_array_equal(split.Y_train, labels.loc[split.train_rows, known])
    np.testing.assert_array_equal(split.Y_test, labels.loc[split.test_rows, known])
    np.testing.assert_array_equal(split.Y_unknown, labels.loc[split.test_rows, unknown])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda X: pd.DataFrame(X, index=-X[:, 0])])
def test_rows_keep_their_form(form):
    data = random_dataset()
    data = replace(data, X=form(data.X))
    split = open_set_split(data, unknown_labels=["travel"])
    assert type(split.X_train) is type(split.X_test) is type(data.X)
    np.testing.assert_array_equal(dense(split.X_train).ravel(), split.train_rows)
    np.testing.assert_array_equal(dense(split.X_test).ravel(), split.test_rows)


def test_no_unknown_labels_is_a_plain_split():
    split = open_set_split(random_dataset(), unknown_labels=[])
    assert repr(split) == (
        "<OpenSetSplit: 120 training rows, 80 test rows (0 unknown), 5 known and 0 unknown labels>"
    )
    with pytest.raises(FrozenInstanceError):
        split.X_train = None


def test_the_seed_decides_and_a_larger_share_only_adds_rows():
    def training_rows(**settings):
        return set(open_set_split(random_dataset(), unknown_labels=["travel"], **settings).train_rows)

    assert training_rows(random_state=1) == training_rows(random_state=1) != training_rows(random_state=2)
    assert training_rows(train_size=0.3) < training_rows(train_size=0.7)


def test_one_known_row_is_always_tested():
    split = open_set_split(random_dataset(), unknown_labels=["travel"], train_size=0.9999)
    assert np.sum(~split.is_unknown) == 1


@pytest.mark.parametrize("names", ["travel", ["travel", "travel"], iter(["travel"])])
def test_one_name_may_be_bare_repeated_or_generated(names):
    assert open_set_split(random_dataset(), unknown_labels=names).unknown_labels == ("travel",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"unknown_labels": ["sience"]}, r"news has no label 'sience'\. Did you mean 'science'\?"),
        ({"unknown_labels": ["SPORT"]}, "Did you mean 'sport'"),
        ({"unknown_labels": [3]}, "no label 3. Choose among 'sport', 'politics'"),
        ({"unknown_labels": NAMES}, "Every label is unknown.*Make at least one known, such as '"),
        ({"train_size": 0}, "above 0 and below 1"),
        ({"train_size": 60}, "above 0 and below 1"),
        ({"train_size": np.nan}, "above 0 and below 1"),
        ({"train_size": 0.02}, r"Only 4 of the 200 rows would train.*Raise train_size\."),
        ({"random_state": -1}, "random_state is -1"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        open_set_split(random_dataset(), **{"unknown_labels": [], **settings})


def test_a_split_that_leaves_too_little_blames_a_label():
    data = dataset([[1, 0, 0]] * 5 + [[0, 1, 0]] * 60 + [[0, 1, 1]] * 10 + [[0, 0, 1]] * 3)
    assert costliest_label(data, ["science", "politics"]) == ("politics", 60)
    with pytest.raises(
        InputError, match=r"Only 3 of the 78.*'politics'.* 70 rows, 60 of.*Take it out of unknown_labels\.$"
    ):
        open_set_split(data, unknown_labels=["science", "politics"])


def test_labels_that_always_come_together_share_the_blame():
    data = dataset([[1, 0, 0]] * 5 + [[0, 1, 1]] * 60)
    with pytest.raises(InputError, match="along with other common labels"):
        open_set_split(data, unknown_labels=["politics", "science"])


def test_no_label_is_blamed_for_a_tiny_data_set():
    data = dataset([[1, 0]] * 7 + [[0, 1]])
    with pytest.raises(InputError, match="Use a data set with more rows"):
        open_set_split(data, unknown_labels=["politics"])
    with pytest.raises(InputError, match="No label is unknown"):
        costliest_label(data, [])


def test_a_draw_avoids_labels_on_no_row_or_nearly_all():
    data = random_dataset(shares=(0.95, 0.0, 0.2, 0.2, 0.2))
    draws = [draw_unknown_labels(data, 2, seed) for seed in range(30)]
    assert set(draws) == {("science", "travel"), ("science", "cooking"), ("travel", "cooking")}
    assert draws == [draw_unknown_labels(data, 2, seed) for seed in range(30)]
    assert draw_unknown_labels(data, 0, 0) == ()


@given(st.integers(1, 4), st.integers(0, 999))
def test_a_draw_can_always_be_split(count, seed):
    data = random_dataset(shares=(0.8, 0.5, 0.4, 0.3, 0.1))
    split = open_set_split(data, unknown_labels=draw_unknown_labels(data, count, seed))
    assert len(split.unknown_labels) == count
    assert split.Y_unknown.any(axis=0).all()
    assert split.Y_train.any()


def test_an_impossible_draw_says_what_to_do():
    with pytest.raises(InputError, match="at most 4"):
        draw_unknown_labels(random_dataset(), 5, 0)
    with pytest.raises(InputError, match="Draw fewer labels"):
        draw_unknown_labels(dataset(np.ones((50, 3))), 1, 0)
