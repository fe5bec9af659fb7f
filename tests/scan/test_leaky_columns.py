import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr import InputError, scan_files
from mlosr.data.samples import tickets_file
from mlosr.scan.leaky_columns import columns_beside_text, separating_columns

pytestmark = pytest.mark.usefixtures("shared_fits")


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


def with_texts(table):
    return table.assign(reply=[f"thanks for writing {number}" for number in range(len(table))])


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("assignee", lambda values: values.where(np.arange(200) >= 15, "newcomer")),
        ("age", lambda values: values + 1),
        ("age", lambda values: np.nan),
        ("priority", lambda values: values.where(np.arange(200) >= 15, 9)),
        ("reply", lambda values: None),
    ],
)
def test_beside_text_a_small_difference_leaves_a_column_out(column, change):
    old, new = with_texts(table(500, 0)), with_texts(table(200, 1))
    new[column] = change(new[column])
    assert columns_beside_text(old, new, list(old), ["text", "reply"]) == [column]


def test_beside_text_chance_leaves_none_out():
    old = table(300, 0)
    assert not any(columns_beside_text(old, table(100, seed), list(old), ["text"]) for seed in range(1, 30))


@pytest.mark.parametrize("in_the_batch", [{"updated_by": 7, "lead_time": 0.0}, {"updated_by": None}, {}])
def test_an_annotation_tools_own_columns_change_nothing(tmp_path, in_the_batch):
    old, new = (pd.read_csv(tickets_file(part)).drop(columns="status") for part in ("labelled", "new"))
    lead_times = np.random.default_rng(0).exponential(20, len(old))
    old.assign(updated_by=np.arange(len(old)) % 2 + 2, lead_time=lead_times).to_csv(
        tmp_path / "old.csv", index=False
    )
    new.assign(**in_the_batch).to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(UserWarning, match="Left out 'updated_by', 'lead_time'"):
        review = scan_files(tmp_path / "old.csv", tmp_path / "new.csv")
    assert [len(candidate.rows) for candidate in review.scan.candidates] == [59, 42]


def test_one_workbook_as_both_files_asks_for_the_other_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "tickets.xlsx") as workbook:
        for name in ("labelled", "new"):
            pd.read_csv(tickets_file(name))[:40].to_excel(workbook, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r"same rows.*new_sheet='new'"):
        scan_files(path, path, sheet="labelled", new_sheet="labelled")
