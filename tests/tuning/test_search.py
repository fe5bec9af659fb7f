import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlosr import SLAN, BatchDetector, Features, InputError, OpenSetSearchCV, RowDetector, load_dataset
from mlosr._core.cache import StageCache, caching
from mlosr._core.progress import listening
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.tuning.grids import settings_to_try
from mlosr.tuning.search import choose_setting
from mlosr.tuning.side_effects import SideEffectCheck
from mlosr.tuning.trials import draw_trials, hidden_label_auroc

GRID = {"mu0": [0.02, 0.5], "beta": [0.01, 1.0]}
GENERATOR = np.random.default_rng(0)
Y = (GENERATOR.random((90, 4)) < 0.27).astype(int)
X = Y @ np.eye(4, 6) + GENERATOR.normal(scale=0.2, size=(90, 6))


class Nearest(BaseEstimator):
    """Scores by the distance to the nearest training row: rightly if `sign` is 1, and backwards if -1."""

    def __init__(self, sign=1):
        self.sign = sign

    def fit(self, X, y):
        self.rows_ = np.asarray(X)
        return self

    def score_samples(self, X):
        return -self.sign * np.linalg.norm(np.asarray(X)[:, None] - self.rows_, axis=2).min(axis=1)


def trials_of(X, Y, n_hidden_labels=4, max_rows=400):
    return draw_trials(X, Y, n_hidden_labels=n_hidden_labels, max_rows=max_rows, random_state=0)


def search_nearest(X=X, Y=Y, sign=1, **arguments):
    return OpenSetSearchCV(Nearest(sign), {"sign": [-1, 1]}, **arguments).fit(X, Y)


def test_the_scores_are_those_of_a_plain_loop():
    grid = {f"slan__{name}": values for name, values in GRID.items()}
    search = OpenSetSearchCV(make_pipeline(StandardScaler(), SLAN(mu1=1)), grid, n_hidden_labels=2).fit(X, Y)
    results = search.cv_results_
    assert results["params"][0] == {"slan__mu0": 0.1, "slan__beta": 0.1}
    expected = np.empty((5, 2))
    for column, trial in enumerate(trials_of(X, Y, 2)):
        for row, setting in enumerate(results["params"]):
            model = make_pipeline(StandardScaler(), SLAN(mu1=1)).set_params(**setting)
            model.fit(X[trial.fitted_rows], np.delete(Y, trial.label, axis=1)[trial.fitted_rows])
            scores = -model.score_samples(X[trial.scored_rows])
            expected[row, column] = roc_auc_score(Y[trial.scored_rows, trial.label], scores)
    found = np.column_stack([results[f"label{label}_test_score"] for label in search.hidden_labels_])
    assert found == pytest.approx(expected)
    assert results["mean_test_score"] == pytest.approx(expected.mean(axis=1))
    assert results["std_test_score"] == pytest.approx(expected.std(axis=1))
    assert len(pd.DataFrame(results)) == 5
    best = make_pipeline(StandardScaler(), SLAN(mu1=1)).set_params(**search.best_params_).fit(X, Y)
    assert search.score_samples(X) == pytest.approx(best.score_samples(X))
    assert hidden_label_auroc(best, X, Y, n_hidden_labels=2) == pytest.approx(search.best_score_)


def test_a_trial_fits_70_percent_of_the_rows_without_the_label_and_scores_the_others():
    for trial in trials_of(X, Y):
        assert not Y[trial.fitted_rows, trial.label].any()
        assert len(trial.fitted_rows) == int(0.7 * np.sum(Y[:, trial.label] == 0))
        assert sorted([*trial.fitted_rows, *trial.scored_rows]) == list(range(90))


def test_the_rows_of_a_trial_are_capped():
    for trial in trials_of(X, Y, max_rows=20):
        assert (len(trial.fitted_rows), np.sum(~trial.is_unknown), np.sum(trial.is_unknown)) == (14, 6, 6)


def test_repeated_rows_change_no_score():
    repeated = search_nearest(np.tile(X, (3, 1)), np.tile(Y, (3, 1)))
    assert repeated.best_score_ == search_nearest().best_score_


def test_rare_and_common_labels_are_hidden_only_if_the_others_are_too_few():
    labels = np.arange(90)[:, None] < [2, 8, 20, 30, 60, 85]
    labels = np.column_stack([labels, np.ones(90, dtype=bool)])
    assert [trial.label for trial in trials_of(X, labels, 2)] == [2, 3]
    assert [trial.label for trial in trials_of(X, labels, 7)] == [1, 2, 3, 4]


def test_a_poor_setting_is_replaced_and_a_good_one_stays():
    poor, good = search_nearest(sign=-1), search_nearest(sign=1)
    assert (poor.best_index_, poor.best_params_, poor.best_estimator_.sign) == (1, {"sign": 1}, 1)
    assert (good.best_index_, good.cv_results_["params"]) == (0, [{"sign": 1}, {"sign": -1}])
    assert poor.estimator.sign == -1


@pytest.mark.parametrize(
    ("gains", "chosen"),
    [
        ([[0.005, 0.005, 0.005]], 0),
        ([[0.4, -0.2, -0.11]], 0),
        ([[0.05, 0.06, 0.04], [0.1, 0.12, 0.08]], 2),
        ([[0.2]], 1),
    ],
)
def test_a_setting_is_chosen_only_if_it_is_clearly_better(gains, chosen):
    assert choose_setting(0.5 + np.array([np.zeros(len(gains[0])), *gains])) == chosen


class Flagging(Nearest):
    """Flags the rows beyond `radius`, and predicts the labels from the first features, times `skill`."""

    def __init__(self, sign=1, radius=0.6, skill=1):
        self.sign, self.radius, self.skill = sign, radius, skill

    def fit(self, X, y):
        self.n_labels_ = y.shape[1]
        return super().fit(X, y)

    def predict_unknown(self, X):
        return abs(self.score_samples(X)) > self.radius

    def predict(self, X):
        return (self.skill * X[:, : self.n_labels_] > 0.5).astype(int)


@pytest.mark.parametrize("harm", [{"radius": [0.3]}, {"skill": [0.5]}])
def test_a_winner_that_does_harm_gives_way_to_one_that_does_none(harm):
    search = OpenSetSearchCV(Flagging(sign=-1), [{"sign": [1]} | harm, {"sign": [1]}]).fit(X, Y)
    assert search.cv_results_["refused"].tolist() == [False, True, False]
    assert search.best_params_ == {"sign": 1}


def test_slans_tau_is_lowered_so_that_fresh_rows_raise_no_more_false_alarms():
    data = load_dataset("spectra", n_rows=1300)
    X, Y, fresh = data.X[:300], data.Y[:300], data.X[300:]
    own, setting = make_pipeline(SLAN()), {"slan__mu0": 0.002, "slan__beta": 0.002}
    held = SideEffectCheck(own, X, Y, 0).accepted(setting)
    before, unguarded, after = (
        clone(own).set_params(**one).fit(X, Y)[-1].predict_unknown(fresh).mean()
        for one in ({}, setting, held)
    )
    assert unguarded > before + 0.1
    assert after < before + 0.02


def test_the_default_grid_lies_on_the_sliders_stops():
    settings = settings_to_try(make_pipeline(Features(), SLAN()), None)
    assert len(settings) > 5
    for setting in settings:
        for name, value in setting.items():
            assert value in PARAMETERS[name.replace("__", ".")].log_stops()


def test_settings_share_stages_in_the_active_cache(monkeypatch):
    monkeypatch.setattr(SideEffectCheck, "accepted", lambda _, setting: setting)
    with caching(cache := StageCache(10**8)):
        OpenSetSearchCV(SLAN(), GRID, n_hidden_labels=2, refit=False).fit(X, Y)
    # For each label: three values of μ₀, for the fitted rows and for the scored ones.
    assert cache.computed["slan.graph.reconstruct"] == 2 * 3 * 2


@pytest.mark.parametrize(("grid", "n_fits"), [({}, 4), ({"scaler__with_std": [False]}, 4 * 2)])
def test_untouched_first_steps_are_fitted_once_for_each_label(grid, n_fits):
    fits = []

    class Scaler(StandardScaler):
        def fit(self, X, y=None):
            fits.append(len(X))
            return super().fit(X, y)

    OpenSetSearchCV(make_pipeline(Scaler(), Nearest()), grid | {"nearest__sign": [-1]}, refit=False).fit(X, Y)
    assert len(fits) == n_fits


def test_a_listener_sees_overall_progress_and_can_cancel():
    search, shares = OpenSetSearchCV(SLAN(), GRID, n_hidden_labels=2), []
    with listening(lambda task, done: shares.append(done)):
        clone(search).fit(X, Y)
    assert shares == sorted(shares)
    assert sorted(set(shares)) == pytest.approx(np.linspace(0, 1, 11))

    def cancel(task, done):
        if done > 0.3:
            raise TimeoutError

    with listening(cancel), pytest.raises(TimeoutError):
        search.fit(X, Y)
    assert not hasattr(search, "best_params_")


def test_trial_fits_do_not_warn():
    with pytest.warns(UserWarning, match="nearly empty"):
        SLAN(mu0=100).fit(X, Y)
    with warnings.catch_warnings(action="error"):
        OpenSetSearchCV(SLAN(), {"mu0": [100]}, n_hidden_labels=1, refit=False).fit(X, Y)


def test_it_has_the_detectors_methods_and_survives_pickling():
    search = OpenSetSearchCV(SLAN(), {"beta": [1]}, n_hidden_labels=1)
    with pytest.raises(NotFittedError):
        search.predict(X)
    search = pickle.loads(pickle.dumps(search.fit(sparse.coo_array(X), 2 * Y - 1)))
    slan = SLAN(**search.best_params_).fit(sparse.csr_array(X), Y)
    for method in ("predict", "predict_unknown", "unknown_score", "decision_function", "score_samples"):
        assert getattr(search, method)(X) == pytest.approx(getattr(slan, method)(X))
    assert not hasattr(search_nearest(), "predict")


def test_it_tunes_a_pipeline_of_texts_inside_a_row_detector():
    data = load_dataset("tickets", n_rows=150)
    texts = data.X.iloc[:, 0].tolist()
    search = OpenSetSearchCV(make_pipeline(Features(), SLAN()), {"slan__beta": [1]}, n_hidden_labels=1)
    detector = RowDetector(search).fit(texts, data.Y)
    expected = -detector.estimator_.best_estimator_.score_samples(texts[:5])
    assert detector.scan(texts[:5]).scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("search", "labels", "message"),
    [
        (OpenSetSearchCV(Nearest()), Y, "For Nearest, pass a param_grid"),
        (OpenSetSearchCV(BatchDetector()), Y, "learns from each batch"),
        (OpenSetSearchCV(RowDetector(SLAN())), Y, "inside the RowDetector"),
        (OpenSetSearchCV(SLAN), Y, "is a class"),
        (OpenSetSearchCV(SLAN(), {"mu0": 1}), Y, "a list of values"),
        (OpenSetSearchCV(SLAN(), {"mu": [1]}), Y, "Invalid parameter 'mu'"),
        (OpenSetSearchCV(SLAN(), {"mu0": [-1]}), Y, "mu0 is -1"),
        (OpenSetSearchCV(SLAN(), n_hidden_labels=0), Y, "n_hidden_labels is 0"),
        (OpenSetSearchCV(SLAN()), Y[:, :2], "three known labels"),
        (OpenSetSearchCV(SLAN()), Y[:, :1], "only one"),
        (OpenSetSearchCV(SLAN()), np.eye(90, 4), "No known label can be hidden"),
        (OpenSetSearchCV(SLAN()), Y[:50], "90 rows but the labels have 50"),
    ],
)
def test_a_search_that_cannot_run_says_why(search, labels, message):
    with pytest.raises(InputError, match=message):
        search.fit(X, labels)
