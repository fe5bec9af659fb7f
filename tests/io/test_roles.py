import numpy as np
import pytest

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr.data.features import Features
from tests.io.files import TICKETS, as_csv, label_sets, read, roles

CLEAN = as_csv(TICKETS)


def with_tags(cells):
    return as_csv([["x", "tags"], *([row + 0.5, cell] for row, cell in enumerate(cells))])


def test_each_column_gets_a_role_and_the_original_is_kept():
    reading = read(CLEAN)
    assert list(roles(reading).values()) == ["ignored", "date", "text", "category", "number", "tags"]
    assert (reading.columns[0].why, reading.columns[4].n_gaps) == ("looks like an identifier", 1)
    assert reading.data.X["status"].dtype == "category"
    np.testing.assert_array_equal(reading.data.X["amount"], [1200.5, np.nan, -3.25, 40, 7.5])
    original = reading.original()
    assert as_csv([original.columns, *original.to_numpy()]) == CLEAN


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("rank", range(1, 31), "ignored"),
        ("case", [f"T-{number}" for number in range(30)], "ignored"),
        ("customerId", [5, 9, 5, 7], "ignored"),
        ("when", ["3 March 2024", "Mar 4, 2024", "04/03/2024 9:15 PM"], "date"),
        ("created_at", [1_700_000_000, 1_700_000_500], "date"),
        ("votes", [number**2 for number in range(30)], "number"),
        ("paid", ["yes", "No", "yes"], "number"),
        ("postcode", ["01234", "99501", "01234"], "category"),
        ("sex", ["f", "f", "f", "m"], "category"),
        ("body", ["我的银行卡丢了怎么办", "为什么无法登录账户"], "text"),
    ],
)
def test_default_roles(name, cells, role):
    rows = [[name, "x", "tags"], *([cell, 0.5, "ab"[row % 2]] for row, cell in enumerate(cells))]
    assert roles(read(as_csv(rows)))[name] == role


def test_changing_a_role_does_not_parse_again():
    with caching(cache := StageCache(10**7)):
        read(CLEAN)
        X = read(CLEAN, categorical=("ID",), ignore=("text", "amount"), text=("status",)).data.X
    assert list(cache.computed.values()) == [1]
    assert X["id"].cat.categories.tolist() == ["007", "008", "011", "012", "015"]
    assert list(Features().fit(X.iloc[1:]).get_feature_names_out()[-2:]) == ["status: closed", "status: open"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": ("txt",)}, "Did you mean 'text'"),
        ({"text": ("status",), "ignore": ("status",)}, "only one of ignore and text"),
        ({"labels": ("tags",), "ignore": ("tags",)}, "one role"),
        ({"numeric": ("status",)}, "line 2: 'status' holds 'open'"),
        ({"ignore": ("text", "status", "amount")}, "no features"),
        ({"labels": ("amount",)}, "line 2: the label 'amount'"),
    ],
)
def test_a_wrong_role_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    "both",
    [
        "x,y",
        "x; y;",
        "X | y",
        "x\ny",
        "x y",
        "x/y",
        "['x', 'y']",
        '["x","y"]',
        "{x,y}",
        "<x><y>",
        "['x' 'y']",
    ],
)
def test_tags_take_any_usual_separator(both):
    reading = read(with_tags(["x", "y", both, "", "x"]))
    assert label_sets(reading) == [{"x"}, {"y"}, {"x", "y"}, set(), {"x"}]


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["lost card", "app crash", "CI/CD"], ("app crash", "CI/CD", "lost card")),
        (["10", "2", "2,10"], ("2", "10")),
        (["3", "0", "1"], ("0", "1", "3")),
        (["x", "y", "x"], ("x", "y")),
        (['["a, b"]', "[]", '["c"]'], ("a, b", "c")),
        (["[0, 1, 0]", "[1, 1, 0]"], ("label 1", "label 2", "label 3")),
    ],
)
def test_what_counts_as_one_tag(cells, names):
    assert read(with_tags(cells)).data.label_names == names


def test_a_separator_is_never_read_as_a_pattern():
    assert label_sets(read(with_tags(["x|||y", "y"]), tag_separator="|||")) == [{"x", "y"}, {"y"}]


def test_a_comma_that_may_be_part_of_a_tag_is_not_guessed_at():
    content = with_tags(["food, drink|travel", "travel", "food, drink"])
    with pytest.raises(InputError, match="tag_separator="):
        read(content)
    assert read(content, guess=True).digest == read(content, tag_separator="|").digest
    assert read(content, tag_separator="|").data.label_names == ("food, drink", "travel")


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), ("+1", -1), ("TRUE", "false"), ("Yes", "no"), ("x", ""), (1.0, 0.0)]
)
def test_label_columns_take_any_usual_spelling(yes, no):
    content = as_csv([["x", "a", "b"], [0.5, yes, no], [1.5, no, yes], [2.5, yes, yes]])
    assert read(content, guess=True).data.Y.tolist() == [[1, 0], [0, 1], [1, 1]]
    with pytest.raises(InputError, match=r"Use n_labels=-2 for"):
        read(content)


def test_a_missing_label_is_not_taken_for_no():
    with pytest.raises(InputError, match="line 3: the label 'b' is missing"):
        read("x,a,b\n0.5,1,0\n1.5,0,\n", n_labels=-2, guess=True)


def test_a_header_that_points_at_features_draws_a_warning():
    names = [f"Att{number}" for number in range(7)] + ["cats", "dogs", "fish"]
    content = (
        "@relation 'x: -C 3'\n"
        + "".join(f"@attribute {name} {{0,1}}\n" for name in names)
        + "@data\n{0 1,8 1}"
    )
    assert "n_labels=-3" in read(content, "demo.arff").warnings[0]
    assert not read(content.replace("-C 3", "-C -3"), "demo.arff").warnings
