"""What all of the papers' comparison methods must do."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.memory import TooLargeError
from mlosr._core.progress import listening
from mlosr.baselines import (
    COMMU,
    CREM,
    HOMI,
    LIFT,
    LIMIC,
    LJE,
    LM,
    RELIAB,
    SENCE,
    WRAP,
    MuENLForest,
    MuENLPLR,
)
from mlosr.neighbors import BRkNN, MLkNN

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 6))
Y = (X[:, :3] > 0.3).astype(int)
WORDS = RANDOM.random((60, 50)) * (RANDOM.random((60, 50)) < 0.07)
CLASSIFIERS = [LIFT(), MuENLPLR(), HOMI(), SENCE(), RELIAB(), WRAP(max_iter=20), CREM()]
every_method = pytest.mark.parametrize(
    "method",
    [
        *CLASSIFIERS,
        LIMIC(max_iter=5),
        LJE(max_iter=3),
        LM(max_iter=12),
        COMMU(),
        MuENLForest(n_estimators=10),
    ],
    ids=lambda method: type(method).__name__,
)


def output(model, rows):
    name = next(name for name in ("decision_function", "transform", "score_samples") if hasattr(model, name))
    return getattr(model, name)(rows)


@every_method
@pytest.mark.parametrize("rows", [X, WORDS], ids=["full", "words"])
def test_the_form_of_the_input_and_pickling_change_nothing(method, rows):
    expected = output(clone(method).fit(rows, Y), rows)
    model = pickle.loads(pickle.dumps(clone(method).fit(sparse.csr_matrix(rows), 2 * Y - 1)))
    for form in (np.asarray, sparse.csr_array):
        np.testing.assert_allclose(output(model, form(rows)), expected, atol=1e-6)


@every_method
def test_a_second_fit_comes_from_the_cache(method):
    cache, expected = StageCache(10**8), output(clone(method).fit(X, Y), X)
    with caching(cache):
        for _ in range(2):
            np.testing.assert_array_equal(output(clone(method).fit(X, Y), X), expected)
    assert set(cache.computed.values()) == {1}


@every_method
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (X, np.column_stack([Y, np.zeros(60), np.ones(60), np.arange(60) == 0])),
        (np.repeat(X[:3], 20, axis=0), Y),
        (np.zeros((60, 4)), Y),
        (1e4 * X + 1e6, Y),
        (X[:, :1], Y[:, :1]),
        (X[:4], [[1, 0], [1, 1], [0, 0], [0, 0]]),
    ],
    ids=["rare labels", "duplicates", "no variation", "large values", "one column", "four rows"],
)
def test_awkward_data_gives_finite_output(method, rows, labels):
    assert np.isfinite(output(clone(method).fit(rows, labels), rows)).all()


@every_method
def test_bad_input_is_refused(method, monkeypatch):
    with pytest.raises(NotFittedError):
        output(method, X)
    with pytest.raises(InputError, match="The labels"):
        clone(method).fit(X, 2 * Y)
    for name in method.get_params():
        with pytest.raises(InputError, match=f"{name} is -1"):
            clone(method).set_params(**{name: -1}).fit(X, Y)
    monkeypatch.setattr("mlosr._core.memory.MEMORY_LIMIT", 100)
    with pytest.raises(TooLargeError):
        clone(method).fit(X, Y)


@every_method
def test_a_listener_can_cancel_the_fit(method):
    def cancel(task, done):
        raise InterruptedError

    with listening(cancel), pytest.raises(InterruptedError):
        clone(method).fit(X, Y)


@pytest.mark.parametrize("method", CLASSIFIERS, ids=str)
def test_classifiers_learn_generated_labels(method):
    rows = np.random.default_rng(1).normal(size=(500, 6))
    labels = rows[:, :3] > 0.3
    model = clone(method).fit(rows[:300], labels[:300])
    assert model.classes_.tolist() == [0, 1, 2]
    assert roc_auc_score(labels[300:], model.decision_function(rows[300:])) > 0.95
    if isinstance(model, HOMI):
        # The graph term draws scores towards each label's mean, which spares their order but not the cut.
        model.set_params(gamma=0).fit(rows[:300], labels[:300])
    if isinstance(model, RELIAB):
        # At τ = 0.2 the virtual label is weaker than what propagation lends to irrelevant labels.
        model.set_params(tau=0.35).fit(rows[:300], labels[:300])
    assert (model.predict(rows[300:]) == labels[300:]).mean() > 0.88


@pytest.mark.parametrize("classifier", [MLkNN, BRkNN])
@pytest.mark.parametrize("metric", [LIMIC(tol=0), LJE(learning_rate=1e-3), LM(), COMMU()], ids=str)
def test_metrics_beat_euclidean_distance_among_noisy_features(metric, classifier):
    rows = np.random.default_rng(1).normal(size=(700, 12)) * np.repeat([0.5, 1], [2, 10])
    labels = rows[:, :2] > 0
    plain, learned = (
        roc_auc_score(
            labels[400:], classifier(metric=m).fit(rows[:400], labels[:400]).decision_function(rows[400:])
        )
        for m in ("euclidean", metric)
    )
    assert learned > max(0.9, plain + 0.1)


@pytest.mark.parametrize("metric", [LIMIC, LJE])
def test_metrics_keep_the_rank_asked_for(metric):
    model = metric(n_components=2, max_iter=4).fit(X, Y)
    assert model.components_.shape == (2, 6)
    assert (model.n_iter_, len(model.loss_curve_), model.converged_) == (4, 5, False)
    assert metric(n_components=99, max_iter=0).fit(X, Y).components_.shape == (6, 6)
    with pytest.raises(InputError, match="overflows"):
        metric().fit(1e99 * X, Y)
    with pytest.raises(InputError, match="got 1 sample"):
        metric().fit(X[:1], Y[:1])
