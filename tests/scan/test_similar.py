import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr import Dataset, InputError, load_dataset
from mlosr.data.splits import with_rows
from mlosr.scan import similar
from mlosr.scan.decisions import DismissedGroup
from mlosr.scan.examples import to_rows


def unlabelled(X):
    names = tuple(X.columns) if isinstance(X, pd.DataFrame) else tuple(f"x{at}" for at in range(X.shape[1]))
    return Dataset(X, np.zeros((X.shape[0], 1), int), names, ("a",))


def remembered(batch, rows):
    """As it comes back from a review file."""
    return DismissedGroup(
        "", (), tuple(json.loads(json.dumps(similar.examples_of(batch, rows), allow_nan=False)))
    )


@pytest.fixture(scope="module")
def tickets():
    """Labelled rows without two topics, a batch of the other rows, and the batch's rows of each topic."""
    data = load_dataset("tickets")
    has = data.Y[:, [data.label_names.index(name) for name in ("battery", "phishing")]] > 0
    old = np.flatnonzero(~has.any(axis=1))[::2]
    new = np.setdiff1d(np.arange(len(has)), old)
    return with_rows(data, old), with_rows(data, new), *map(np.flatnonzero, has[new].T)


def test_a_few_rows_of_a_topic_bring_up_the_rest(tickets):
    labelled, batch, battery, _ = tickets
    order = similar.most_similar(labelled, batch, None, battery[:10].tolist(), battery[10:11].tolist())
    assert sorted([*order, *battery[:11]]) == list(range(len(batch.Y)))
    assert np.isin(order[:15], battery).mean() > 0.9


def test_the_rows_most_alike_are_the_nearest_and_not_the_most_extreme():
    labelled = unlabelled(np.random.default_rng(0).normal(size=(100, 2)))
    batch = unlabelled(np.array([[4.0, 0], [40, 0], [4.1, 0], [0, 0]]))
    assert similar.most_similar(labelled, batch, None, [0], [])[0] == 2


def test_a_dismissed_topic_is_recognised_in_other_rows_and_another_topic_is_not(tickets):
    labelled, batch, battery, phishing = tickets
    dismissed = remembered(batch, battery[:20].tolist())
    assert similar.recognised(labelled, batch, None, [dismissed], {1: phishing, 2: battery[20:]}) == {
        2: dismissed
    }


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_cluster_of_numbers_is_not_taken_for_one_in_the_same_direction(form):
    random = np.random.default_rng(0)
    labelled = unlabelled(form(random.normal(size=(200, 2))))
    earlier, *later = (random.normal(centre, 0.3, (20, 2)) for centre in ([6, 0], [6, 0], [8, 1]))
    dismissed = remembered(unlabelled(form(earlier)), range(20))
    groups = {1: np.arange(20), 2: np.arange(20, 40)}
    assert list(
        similar.recognised(labelled, unlabelled(form(np.vstack(later))), None, [dismissed], groups)
    ) == [1]


TABLE = pd.DataFrame(
    {
        "text": ["my card was lost", None],
        "kind": pd.Categorical([None, "0"]),
        "amount": [0.0, np.nan],
        "when": pd.to_datetime(["2024-01-02", None]),
    }
)


def test_examples_keep_texts_categories_zeros_times_and_gaps():
    batch = unlabelled(TABLE)
    examples = remembered(batch, [0, 1]).examples
    assert examples == (
        {"text": "my card was lost", "kind": None, "amount": 0, "when": "2024-01-02 00:00:00"},
        {"text": None, "kind": "0", "amount": None, "when": None},
    )
    pd.testing.assert_frame_equal(to_rows(examples, batch)[["amount", "when"]], TABLE[["amount", "when"]])


def test_sparse_examples_leave_out_their_zeros():
    X = np.array([[0, 2, np.nan], [0, 0, 0]])
    batch = unlabelled(sparse.csr_array(X))
    examples = remembered(batch, [0, 1]).examples
    assert examples == ({"x1": 2, "x2": None}, {})
    np.testing.assert_array_equal(to_rows(examples, batch).toarray(), X)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.eye(2), "they have 'text', .* but this batch has 'x0', 'x1'"),
        (sparse.csr_array(np.eye(2)), "but this batch has 'x0', 'x1'"),
        (TABLE.assign(city="Oslo"), "they lack 'city'"),
        (TABLE.assign(text=1.0), "their 'text' holds 'my card was lost'"),
        (TABLE.assign(text=TABLE["when"]), "their 'text' holds no times"),
    ],
)
def test_examples_with_other_features_are_refused_with_the_cause_and_match_nothing(X, cause):
    dismissed, batch = [remembered(unlabelled(TABLE), [0, 1])], unlabelled(X)
    with pytest.raises(InputError, match=f"may.json .*{cause}"):
        similar.check_columns(dismissed, batch, "may.json")
    assert similar.recognised(batch, batch, None, dismissed, {1: np.arange(2)}) == {}


def test_a_column_left_out_since_is_no_misfit(tickets):
    labelled, batch, battery, _ = tickets
    dismissed = remembered(batch, battery[:20].tolist())
    wider = replace(dismissed, examples=tuple(cells | {"status": "open"} for cells in dismissed.examples))
    similar.check_columns([wider], batch, "may.json")
    assert similar.recognised(labelled, batch, None, [wider], {1: battery[20:]}) == {1: wider}
