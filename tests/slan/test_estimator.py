import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from mlosr import SLAN, Features, load_dataset, metrics, open_set_split
from mlosr._core.cache import StageCache, caching
from mlosr.slan.estimator import sub_labels
from tests.slan.samples import assert_sound, sample


@pytest.mark.parametrize("tau", [0.1, 0.5, 0.8])
def test_tau_is_the_share_of_positives_above_the_threshold(tau):
    X, Y = sample(300)
    slan = SLAN(tau=tau).fit(X, Y)
    above = (slan.training_residuals_ > slan.thresholds_) * Y
    np.testing.assert_allclose(above.sum(axis=0) / Y.sum(axis=0), tau, atol=0.01)


@given(seed=st.integers(0, 1000), n_labels=st.integers(2, 7), tau=st.floats(0, 1))
def test_a_row_is_unknown_when_half_of_the_labels_say_so(seed, n_labels, tau):
    X, Y = sample(70, n_labels, seed)
    slan = SLAN(tau=tau).fit(X[:40], Y[:40])
    g = np.where(slan.residuals(X[40:]) > slan.thresholds_, -1, 1)
    np.testing.assert_array_equal(slan.predict_unknown(X[40:]), g.sum(axis=1) <= 0)
    np.testing.assert_array_equal(slan.score_samples(X[40:]) < -1, g.sum(axis=1) <= 0)


@given(seed=st.integers(0, 1000))
def test_the_order_of_rows_and_labels_does_not_matter(seed):
    X, Y = sample(50, seed=seed)
    random = np.random.default_rng(seed)
    rows, labels = random.permutation(40), random.permutation(4)
    plain = SLAN().fit(X[:40], Y[:40]).residuals(X[40:])
    shuffled = SLAN().fit(X[rows], Y[rows][:, labels]).residuals(X[40:])
    np.testing.assert_allclose(shuffled, plain[:, labels], rtol=1e-4)


def test_a_residual_is_the_gap_between_sub_labels_and_scores():
    X, Y = sample()
    slan = SLAN().fit(X[:40], Y[:40])
    gaps = sub_labels(slan, X[40:], 1) - slan.decision_function(X[40:])[:, [0, 2, 3]]
    np.testing.assert_allclose(np.sum(gaps**2, axis=1), slan.residuals(X[40:])[:, 1])


def test_sparse_rows_signed_labels_and_pickling_change_nothing():
    X, Y = sample()
    other = pickle.loads(pickle.dumps(SLAN().fit(sparse.csc_matrix(X[:40]), 2 * Y[:40] - 1)))
    np.testing.assert_allclose(
        other.residuals(sparse.csr_matrix(X[40:])), SLAN().fit(X[:40], Y[:40]).residuals(X[40:]), rtol=1e-6
    )


def test_changing_the_training_array_afterwards_changes_nothing():
    X, Y = sample()
    X_new = X[:5] + 0.1
    slan = SLAN().fit(X, Y)
    before = slan.residuals(X_new)
    X[:] = 0
    np.testing.assert_array_equal(slan.residuals(X_new), before)


def test_a_label_without_positives_does_not_vote():
    X, Y = sample()
    Y[:, 0] = 0
    slan = SLAN().fit(X[:40], Y[:40])
    assert np.isnan(slan.thresholds_).tolist() == [True, False, False, False]
    votes = (slan.residuals(X[40:]) > slan.thresholds_)[:, 1:].sum(axis=1)
    np.testing.assert_array_equal(slan.predict_unknown(X[40:]), votes >= 2)
    assert not slan.predict(X[40:])[:, 0].any()


@pytest.mark.parametrize("n_positives", [1, 60])
def test_labels_with_one_or_only_positives(n_positives):
    X, Y = sample()
    Y[:, 0] = np.arange(60) < n_positives
    slan = SLAN().fit(X, Y)
    assert (slan.thresholds_ > 0).all()
    assert_sound(slan, X)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_duplicate_zero_and_very_few_rows(kernel):
    X, Y = sample()
    X[:5] = 0
    assert_sound(SLAN(kernel=kernel).fit(np.tile(X, (3, 1)), np.tile(Y, (3, 1))), X)
    assert_sound(SLAN(kernel=kernel).fit(np.ones_like(X), Y), X)
    assert_sound(SLAN(kernel=kernel).fit([[1.0, 2.0], [2.0, 1.0]], [[1, 0], [0, 1]]), X[:, :2])


def test_an_empty_graph_warns():
    X, Y = sample()
    with pytest.warns(UserWarning, match="graph is nearly empty.*Lower mu0"):
        assert_sound(SLAN(mu0=1e3).fit(X, Y), X)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="did not converge in 1 rounds"):
        SLAN(gamma=1e-3, alpha=100, max_iter=1).fit(*sample())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, Y: (X, Y[:, :1]), "at least two known labels.*Make another label known"),
        (lambda X, Y: (X, 0 * Y), "No training row has a known label"),
        (lambda X, Y: (X, 2 * Y), "The labels hold 2 in row"),
        (lambda X, Y: (X, Y[:-1]), "X has 60 rows but the labels have 59"),
        (lambda X, Y: (X[:1], Y[:1]), "got 1 sample"),
        (lambda X, Y: (np.where(X == X[3, 2], np.nan, X), Y), "NaN in row 3, column 2.*Features"),
    ],
)
def test_bad_data_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        SLAN().fit(*change(*sample()))


@pytest.mark.parametrize(
    ("name", "value"), [("alpha", -1), ("tau", 1.5), ("mu0", np.nan), ("kernel", "poly")]
)
def test_bad_parameters_are_named(name, value):
    with pytest.raises(ValueError, match=f"{name} is .*Use"):
        SLAN(**{name: value}).fit(*sample())


def test_grid_search_prefers_a_sensible_penalty():
    search = GridSearchCV(
        make_pipeline(Features(), SLAN()), {"slan__mu1": [1e6, 0.1]}, scoring=metrics.get_scorer("macro_f1")
    )
    assert search.fit(*sample(100)).best_params_ == {"slan__mu1": 0.1}


@pytest.mark.parametrize("unknown", [["Galdine", "Hexorin"], ["Avorine"]])
def test_the_vote_works_on_spectra(unknown):
    split = open_set_split(load_dataset("spectra"), unknown_labels=unknown)
    model = make_pipeline(Features(), SLAN()).fit(split.X_train, split.Y_train)
    assert metrics.auroc(split.is_unknown, -model.score_samples(split.X_test)) >= 0.85


def test_labels_on_the_same_rows_tie_exactly():
    X, Y = sample(70, 7)
    scores = SLAN().fit(X[:40], np.tile(Y[:40], 5)).decision_function(X[40:])
    np.testing.assert_array_equal(scores, np.tile(scores[:, :7], 5))


@pytest.mark.parametrize("n_labels", [4, 12])
def test_a_result_does_not_depend_on_what_was_cached_before(n_labels):
    X, Y = sample(70, n_labels)

    def residuals(setting):
        return SLAN(**setting).fit(X[:40], Y[:40]).residuals(X[40:])

    settings = [{}, {"beta": 5}, {"mu0": 0.5}, {"alpha": 5}, {"mu0": 0.5, "beta": 5}, {"kernel_width": 2}]
    with caching(StageCache(10**8)):
        cached = [residuals(setting) for setting in settings]
    np.testing.assert_array_equal(cached, [residuals(setting) for setting in settings])
