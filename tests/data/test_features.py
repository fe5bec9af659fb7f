import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.utils import estimator_checks

from mlosr._core.arrays import dense
from mlosr._core.cache import StageCache
from mlosr._core.checks import InputError
from mlosr.data import feature_axes
from mlosr.data.feature_text import terms
from mlosr.data.features import KINDS, Features
from mlosr.data.splits import draw_unknown_labels, open_set_split
from tests.data.read_once import read_once

TEXTS = ["My card was lost", "the card, the PIN and the card reader", "Where is my new PIN?"]


def counts(n_rows=60, n_columns=40):
    random = np.random.default_rng(0)
    return random.integers(1, 6, (n_rows, n_columns)) * (random.random((n_rows, n_columns)) < 0.1) * 1.0


def tickets():
    return pd.DataFrame(
        {
            "channel": ["web", "phone", None, "web"],
            "age": pd.array([20, None, 40, 30], dtype="Int64"),
            "text": [*TEXTS, None],
            "urgent": [True, False, False, True],
        }
    )


@pytest.mark.parametrize("settings", [*({"kind": kind} for kind in KINDS), {"n_components": 2}], ids=str)
def test_scikit_learn_conventions(settings):
    results = estimator_checks.check_estimator(Features(**settings), on_skip=None)
    assert {result["check_name"] for result in results if result["status"] != "passed"} <= {
        "check_array_api_input"  # Skipped unless SciPy is started in its array API mode.
    }


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_scikit_learn_conventions_for_names(check):
    check("Features", Features())


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix, pd.DataFrame])
def test_each_kind_follows_its_definition_with_training_figures(form):
    train, test = counts()[:50], counts()[50:]
    is_sparse = sparse.issparse(form(train))
    deviations = np.where(train.any(axis=0), train.std(axis=0), 1)
    expected = {
        "none": test,
        "standardise": (test - (0 if is_sparse else train.mean(axis=0))) / deviations,
        "unit": test / np.where(test.any(axis=1), np.linalg.norm(test, axis=1), 1)[:, None],
        "tfidf": TfidfTransformer().fit(train).transform(test).toarray(),
    }
    for kind, values in expected.items():
        result = Features(kind=kind).fit(form(train)).transform(form(test))
        assert isinstance(result, sparse.csr_array if is_sparse else np.ndarray)
        assert_allclose(dense(result), values, atol=1e-12)


@given(
    arrays(
        np.float64,
        array_shapes(min_dims=2, max_dims=2, max_side=18),
        elements=st.sampled_from([0, 0, 1, 0.1, 7, 1e9, np.nan]),
    ),
    st.sampled_from(KINDS),
    st.sampled_from([None, 1, 50, 0.9]),
    st.sampled_from([np.array, sparse.csr_array]),
)
def test_any_matrix_gives_finite_named_features_and_is_left_alone(values, kind, n_components, form):
    X = form(values)
    features = Features(kind=kind, n_components=n_components)
    result = dense(features.fit_transform(X))
    assert result.dtype == np.float64
    assert np.isfinite(result).all()
    assert result.shape == (len(values), len(features.get_feature_names_out()))
    assert_array_equal(dense(X), values)
    assert not np.shares_memory(result, dense(X))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_gaps_take_the_training_mean(form):
    features = Features(kind="none").fit(form([[0, np.nan, 1], [4, np.nan, np.nan]]))
    assert dense(features.transform(form([[np.nan] * 3]))).tolist() == [[2, 0, 1]]
    assert (
        features.description_
        == "Filled 3 missing values with the column's mean; left 3 numeric columns unscaled."
    )


def test_a_table_of_numbers_categories_and_text():
    features = Features().fit(tickets())
    new = pd.DataFrame(
        {"channel": ["fax", "web"], "age": [None, 40], "text": ["zebra", "pin"], "urgent": True}
    )
    result = pd.DataFrame(features.transform(new).toarray(), columns=features.get_feature_names_out())
    assert list(result)[:5] == ["age", "urgent", "channel=phone", "channel=web", "text: and"]
    assert result.loc[0][lambda row: row != 0].to_dict() == {"urgent": 0.2}
    assert result.loc[1][lambda row: row != 0].to_dict() == pytest.approx(
        {"age": 0.2 * 2**0.5, "urgent": 0.2, "channel=web": 0.2, "text: pin": 1}
    )
    assert features.description_ == (
        "Filled 1 missing value with the column's mean; "
        "standardised 2 numeric columns, because with so few each "
        "should count equally; one-hot encoded 1 column of categories; turned 1 column of free text into "
        "TF-IDF weights of 11 words."
    )


@pytest.mark.parametrize("kind", ["unit", "tfidf"])
def test_a_mixed_row_has_unit_length_as_a_whole(kind):
    assert_allclose(np.linalg.norm(Features(kind=kind).fit_transform(tickets()).toarray(), axis=1), 1)


@pytest.mark.parametrize(
    ("column", "first_name"),
    [
        (["red", "green", "blue"], "c=blue"),
        (["New York", "San Jose"] * 3, "c=New York"),
        (["lost card", "new pin", "late payment"], "card"),
        (["please send a new card"] * 9, "a"),
        (["我的银行卡丢了怎么办"] * 9, "丢"),
        (["北京", "上海"], "c=上海"),
        (pd.Categorical(TEXTS), "c=My card was lost"),
        (pd.Series([1, 2.5, None], dtype=object), "c"),
    ],
)
def test_a_column_gets_its_role_from_its_values(column, first_name):
    assert Features().fit(pd.DataFrame({"c": column})).get_feature_names_out()[0] == first_name


def test_category_codes_survive_becoming_floats():
    features = Features().fit(pd.DataFrame({"site": pd.Categorical([1, 2], categories=[1, 2, 3])}))
    assert features.transform(pd.DataFrame({"site": [2.0, np.nan, 3.0]})).tolist() == [[0, 1], [0, 0], [0, 0]]


def test_very_many_categories_stay_sparse():
    assert sparse.issparse(Features().fit_transform(pd.DataFrame({"id": [f"T{n}" for n in range(300)]})))


def test_lists_may_mix_numbers_and_words():
    assert Features(kind="none").fit_transform([[1.5, "a"], [2, "b"]]).tolist() == [[1.5, 1, 0], [2, 0, 1]]


def test_dates_become_days():
    table = pd.DataFrame({"day": pd.to_datetime(["1970-01-02", None, "1970-01-04"], utc=True)})
    assert Features(kind="none").fit_transform(table).tolist() == [[1], [2], [3]]


@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda texts: pd.DataFrame({"text": texts})])
def test_text_becomes_tfidf_of_the_training_words(form):
    features = Features().fit(form(TEXTS))
    reference = TfidfVectorizer(sublinear_tf=True).fit(TEXTS)
    new = ["card card PIN zebra", ""]
    assert features.kind_ == "tfidf"
    assert_array_equal(features.get_feature_names_out(), reference.get_feature_names_out())
    assert_allclose(features.transform(new).toarray(), reference.transform(new).toarray())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cafe\u0301 ＡＴＭ, 2 x_y!", ["café", "atm", "2", "x", "y"]),
        ("Моя карта", ["моя", "карта"]),
        ("मेरा कार्ड", ["मेरा", "कार्ड"]),
        ("新的PIN码。", ["新", "的", "新的", "pin", "码"]),
        ("カード", ["カ", "ー", "ド", "カー", "ード"]),
        ("카드를", ["카", "드", "를", "카드", "드를"]),
        ("thanks👍", ["thanks", "👍"]),
    ],
)
def test_terms_in_any_script(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("shape", [(60, 40), (35, 80)])
@pytest.mark.parametrize("n_components", [2, 20, 0.95])
def test_pca_matches_scikit_learn_and_repeats_exactly(form, shape, n_components):
    X = counts(*shape)
    first, second = (Features(kind="none", n_components=n_components).fit_transform(form(X)) for _ in "12")
    assert_allclose(first, PCA(n_components, svd_solver="full").fit_transform(X), atol=1e-8)
    assert_array_equal(first, second)


def test_pca_stops_at_what_the_rows_span():
    features = Features(kind="none", n_components=100).fit(np.tile(counts(4), (3, 1)))
    assert features.get_feature_names_out().tolist() == ["component 1", "component 2", "component 3"]
    assert features.description_.endswith("kept 3 principal components, with 100% of the variance.")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_pca_of_identical_rows_is_one_column_of_zeros(form):
    X = np.full((15, 20), 0.1)
    X[::2, 0] = np.nan
    assert_allclose(
        Features(kind="none", n_components=1).fit_transform(form(X)), np.zeros((15, 1)), atol=1e-12
    )


def test_pca_never_makes_large_sparse_data_dense(monkeypatch):
    monkeypatch.setattr(feature_axes, "_MAX_DENSE_CELLS", 1000)
    tall, wide = sparse.csr_array(counts(200, 20)), sparse.csr_array(counts(20, 200))
    by_share = Features(kind="none", n_components=0.9)
    assert_allclose(by_share.fit_transform(tall), PCA(0.9).fit_transform(tall.toarray()), atol=1e-8)
    with pytest.raises(InputError, match="a count below 10"):
        by_share.fit(wide)
    assert Features(n_components=9).fit_transform(wide).shape == (20, 9)


@pytest.mark.parametrize(
    ("X", "kind"),
    [
        (counts(), "tfidf"),
        (counts() / 7, "tfidf"),
        (counts() > 0, "tfidf"),
        (-counts(), "unit"),
        (counts() + 1, "unit"),
        ((counts() + 1) * np.repeat([1, 12], [25, 15]), "unit"),
        ((counts() + 1) * np.repeat([1, 12], [37, 3]), "standardise"),
        ((counts() + 1) * np.repeat([1, 1000], [25, 15]), "standardise"),
        (counts()[:, :10], "standardise"),
        ((counts() + 1) * np.geomspace(1, 1e4, 40), "standardise"),
        (np.column_stack([counts() > 0, np.linspace(18, 80, 60)]), "standardise"),
    ],
)
def test_auto_goes_by_values_and_not_by_storage(X, kind):
    features = Features().fit(X)
    assert features.kind_ == Features().fit(sparse.csr_array(X)).kind_ == kind
    assert "because" in features.description_
    assert_array_equal(features.transform(X), Features(kind=kind).fit_transform(X))


def kinds_chosen_for(name):
    data = read_once(name)
    hidden = [draw_unknown_labels(data, count, 0) for count in (0, 1, min(len(data.label_names) // 2, 5))]
    return {Features().fit(open_set_split(data, unknown_labels=names).X_train).kind_ for names in hidden}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("spectra", "none"),
        ("digits", "unit"),
        ("yeast", "none"),
        ("stripes", "standardise"),
        ("discs", "standardise"),
    ],
)
def test_auto_suits_the_built_in_sets(name, kind):
    assert kinds_chosen_for(name) == {kind}


@pytest.mark.slow
@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("llog", "tfidf"),
        ("enron", "tfidf"),
        ("arts", "tfidf"),
        ("banking", "tfidf"),
        ("scene", "unit"),
        ("emotions", "standardise"),
        ("birds", "standardise"),
    ],
)
def test_auto_suits_the_public_sets(name, kind):
    assert kinds_chosen_for(name) == {kind}


@pytest.mark.parametrize("X", [tickets(), sparse.csr_array(counts())], ids=["table", "counts"])
def test_a_fitted_transformer_survives_pickling_and_the_cache(X):
    features = Features(n_components=2).fit(X)
    expected = features.transform(X)
    assert_array_equal(pickle.loads(pickle.dumps(features)).transform(X), expected)
    assert_array_equal(StageCache(10**7).get(("fit", ""), lambda: features).transform(X), expected)


def test_pandas_output_is_named():
    with config_context(transform_output="pandas"):
        result = Features().fit_transform(tickets().drop(columns="text"))
    assert list(result) == ["age", "urgent", "channel=phone", "channel=web"]


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"kind": "zscore"}, [[1]], "auto, none, standardise, unit, tfidf"),
        ({"n_components": 0}, [[1]], "n_components is 0"),
        ({"n_components": 2.5}, [[1]], "share of the variance"),
        ({"kind": "tfidf"}, [[1, 2], [0, -3]], 'row 1.*column 1 holds -3.*"unit" or "standardise"'),
        ({"kind": "tfidf"}, sparse.csr_array([[1, -2]]), "column 1 holds -2"),
        ({}, pd.DataFrame({"a": ["x", "y"], "b": [1, np.inf]}), "inf in row 1.*column 'b'"),
        ({}, sparse.csr_array([[0, -np.inf]]), "-inf in row 0.*column 1"),
        ({}, [1.0, 2.0], "Reshape your data"),
        ({}, [[1.0], [1.0, 2.0]], "a row for each instance"),
        ({}, "one text", "a row for each instance"),
        ({}, [], "X is empty"),
        ({}, ["", "?!", None], "no number, category or word"),
    ],
)
def test_bad_input_is_named(settings, X, message):
    with pytest.raises(InputError, match=message):
        Features(**settings).fit(X)


def test_new_rows_must_match_the_training_columns():
    features = Features().fit(tickets())
    with pytest.raises(InputError, match=r"(?s)missing:\n- age.*columns of the training rows"):
        features.transform(tickets().drop(columns="age"))
    with pytest.raises(InputError, match=r"Column 'age' held only numbers.*'old'"):
        features.transform(tickets().assign(age="old"))
