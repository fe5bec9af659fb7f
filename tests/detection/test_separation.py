import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr.detection.separation import separating_columns


def table(n_rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "text": [f"ticket {seed} {number}" for number in range(n_rows)],
            "assignee": random.choice(list("abcdefgh"), n_rows),
            "age": random.normal(size=n_rows),
            "priority": random.integers(0, 3, n_rows),
        }
    )


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("assignee", lambda values: "nobody"),
        ("assignee", lambda values: values.where(np.arange(200) % 5 == 0, "triage")),
        ("age", lambda values: values + 4),
        ("age", lambda values: np.nan),
        ("priority", lambda values: 9),
        ("text", lambda values: None),
    ],
)
def test_a_column_that_differs_is_named(column, change):
    old, new = table(500, 0), table(200, 1)
    new[column] = change(new[column])
    assert separating_columns(old, new, list(old)) == [column]


@pytest.mark.parametrize("n_new", [1, 5, 20, 200])
def test_chance_names_none(n_new):
    old = table(100, 0)
    assert [separating_columns(old, table(n_new, seed), list(old)) for seed in range(1, 30)] == [[]] * 29


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_word_on_every_new_row_is_named_but_not_one_on_a_third(container):
    old, new = np.zeros((300, 3)), np.zeros((300, 3))
    new[:, 1], new[:100, 2] = 1, 1
    assert separating_columns(container(old), container(new), "abc") == ["b"]
