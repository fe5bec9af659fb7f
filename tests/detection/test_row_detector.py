import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from mlosr._core.checks import InputError
from mlosr.baselines import KNNDistance
from mlosr.data.builtin import BUILT_IN
from mlosr.data.features import Features
from mlosr.data.splits import open_set_split
from mlosr.detection.row_detector import RowDetector
from mlosr.experiment.settings import Settings
from mlosr.lsmm.estimator import LSMM
from mlosr.methods import detectors

PER_ROW = [
    "slan",
    "maxlogit",
    "jointenergy",
    "variance",
    "knn",
    "ocsvm",
    "iforest",
    "muenlforest",
    "crem",
    "reconstruction",
]
LINE = np.arange(30.0)[:, None]
WORDS = [f"{first}{second}" for first in "abcdefgh" for second in "aeiou"]
TEXTS = [" ".join(np.random.default_rng(seed).choice(WORDS, 8)) for seed in range(60)]
TEXT_LABELS = np.array([["aa" in text or "be" in text, "ca" not in text] for text in TEXTS])


class Recorder:
    """Has no base class, and its fit returns nothing."""

    def __init__(self, score=lambda X: -X[:, 0]):
        self.score = score

    def fit(self, X, y):
        self.X, self.y = X, y

    def score_samples(self, X):
        return self.score(X)


def cloud(n_rows, seed=0):
    return np.random.default_rng(seed).normal(size=(n_rows, 5))


@pytest.fixture(scope="module")
def spectra():
    return open_set_split(BUILT_IN["spectra"].load(600), unknown_labels=BUILT_IN["spectra"].unknown_labels)


def test_a_p_value_is_a_rank_among_the_rows_that_the_fit_never_saw():
    detector = RowDetector(Recorder()).fit(LINE)
    held_out = np.setdiff1d(LINE, detector.estimator_.X)
    assert len(held_out) == 10
    scan = detector.scan([[-1.0], [held_out[-3]], [99.0]])
    assert scan.scores.tolist() == [-1, held_out[-3], 99]
    assert scan.p_values.tolist() == [1, 4 / 11, 1 / 11]


def test_large_data_holds_out_no_more_than_it_needs():
    assert len(RowDetector(Recorder()).fit(cloud(4000)).known_scores_) == 999


def test_identical_rows_count_once_with_all_their_labels():
    Y = np.repeat([[1, -1, -1], [-1, 1, -1]], 30, axis=0)
    recorder = RowDetector(Recorder()).fit(np.vstack([LINE, LINE]), Y).estimator_
    assert len(np.unique(recorder.X)) == 20
    assert recorder.y.tolist() == [[1, 1, 0]] * 20


@pytest.mark.parametrize("n_copies", [1, 3])
def test_the_false_alarm_rate_is_the_one_asked_for(n_copies):
    rates = []
    for seed in range(50):
        rows = cloud(350, seed)
        detector = RowDetector(KNNDistance(), random_state=seed).fit(np.tile(rows[:150], (n_copies, 1)))
        rates.append(detector.scan(rows[150:]).flagged(0.1).mean())
    assert np.mean(rates) == pytest.approx(0.1, abs=0.02)


def test_cautions_name_near_copies_and_the_lowest_rate():
    def cautions(X):
        return RowDetector(KNNDistance()).fit(X).scan(X[:1]).cautions

    assert cautions(cloud(300)) == ()
    (copies,) = cautions(np.vstack([cloud(200), cloud(200) + 1e-3]))
    assert "near-copies" in copies
    (few,) = cautions(cloud(30))
    assert "Only 10 training rows" in few
    assert "9.1%" in few


def test_near_copies_are_noticed_in_raw_text():
    texts = [f"{text} {text} {text} {end}" for text in TEXTS for end in ("aa", "be")]
    scan = RowDetector(make_pipeline(Features(), KNNDistance())).fit(texts).scan(texts[:1])
    assert "near-copies" in scan.cautions[0]


@pytest.mark.parametrize("form", [list, pd.Series, lambda texts: pd.DataFrame({"text": texts})])
def test_features_learn_nothing_from_held_out_text(form):
    texts = [f"{text} only{at}" for at, text in enumerate(TEXTS)]
    pipeline = make_pipeline(Features(), Recorder(lambda X: X.sum(axis=1)))
    detector = RowDetector(pipeline).fit(form(texts), TEXT_LABELS)
    assert sum(word.startswith("only") for word in detector.estimator_[0].get_feature_names_out()) == 40
    assert detector.scan(form(["aa", "never seen"])).scores.tolist() == [-1, 0]


def test_an_approximate_metric_is_named_from_within_a_nested_pipeline():
    X = np.random.default_rng(0).normal(size=(60, 70))
    features = make_pipeline(Features(), LSMM(approximate=True, max_iter=0))
    scan = detectors()["knn"].make_detector(features).fit(X, X[:, :2] > 0).scan(X)
    assert scan.approximations == ("local corrections limited to 64 principal axes",)


def test_rows_may_be_pictures():
    pictures = cloud(60).reshape(30, 2, 5)
    scan = RowDetector(Recorder(lambda X: X[:, 0, 0])).fit(pictures).scan(pictures)
    np.testing.assert_array_equal(scan.scores, -pictures[:, 0, 0])


def test_the_seed_decides_the_result_through_cloning_and_pickling():
    X = cloud(90)
    detector = RowDetector(KNNDistance()).fit(X)
    expected = detector.scan(X).p_values
    for twin in (clone(detector).fit(sparse.coo_array(X)), pickle.loads(pickle.dumps(detector))):
        np.testing.assert_array_equal(twin.scan(X).p_values, expected)
    assert (clone(detector).set_params(random_state=1).fit(X).scan(X).p_values != expected).any()
    assert vars(detector.estimator) == {"n_neighbors": 5}


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Recorder(lambda X: X[:, 0] * np.nan), "Recorder.score_samples returned NaN for 10 of 10 rows"),
        (Recorder(lambda X: X[:, 0] + np.inf), "returned infinity"),
        (Recorder(lambda X: X), r"returned shape \(10, 1\) for 10 rows"),
        (Recorder(lambda X: None), "returned None"),
        (Recorder(lambda X: ["odd"] * len(X)), "did not return an array of numbers"),
        (Recorder, "is a class"),
        (make_pipeline(Features()), "Features has no score_samples"),
        ("knn", "str has no fit"),
    ],
)
def test_a_faulty_estimator_is_named(estimator, message):
    with pytest.raises(InputError, match=message):
        RowDetector(estimator).fit(LINE)


def test_bad_rows_are_refused():
    detector = RowDetector(Recorder())
    with pytest.raises(NotFittedError):
        detector.scan(LINE)
    with pytest.raises(InputError, match="3 distinct training rows, but got 1"):
        detector.fit(np.ones((50, 2)))
    with pytest.raises(InputError, match="30 rows but the labels have 4"):
        detector.fit(LINE, np.eye(4))
    with pytest.raises(InputError, match="no rows to scan"):
        detector.fit(LINE).scan(LINE[:0])


def test_the_table_says_who_sees_the_batch_and_who_reads_settings(monkeypatch):
    monkeypatch.delenv("MLOSR_DETECTORS", raising=False)
    table = detectors()
    assert list(table) == ["batch", *PER_ROW]
    assert [key for key, method in table.items() if method.sees_batch] == ["batch"]
    assert {key: {*one.parameters} for key, one in table.items() if one.parameters} == {
        "slan": {*Settings().section("slan")},
        "reconstruction": {"slan.mu0"},
    }
    assert (
        table["slan"].configured(Settings({"slan.mu0": 0.5})).make_detector(Features()).estimator[-1].mu0
        == 0.5
    )
    assert {
        method.configured(Settings({"seed": 7})).make_detector(Features()).random_state
        for method in table.values()
    } == {7}


@pytest.mark.parametrize("key", ["batch", *PER_ROW])
def test_every_detector_finds_an_unseen_compound(key, spectra):
    detector = detectors()[key].make_detector(Features()).fit(spectra.X_train, spectra.Y_train)
    floor = 0.65 if key in ("jointenergy", "iforest") else 0.9
    assert roc_auc_score(spectra.is_unknown, detector.scan(spectra.X_test).scores) > floor


@pytest.mark.parametrize("with_metric", [False, True])
@pytest.mark.parametrize("key", PER_ROW)
def test_every_detector_takes_text_and_a_learned_metric(key, with_metric):
    features = make_pipeline(Features(), LSMM(max_iter=2)) if with_metric else Features()
    scan = detectors()[key].make_detector(features).fit(TEXTS[:45], TEXT_LABELS[:45]).scan(TEXTS[45:])
    # MuENLForest's score is a count of trees, so its rows can tie.
    assert len(np.unique(scan.scores)) >= (2 if key == "muenlforest" else 15)


@pytest.mark.parametrize("key", ["ocsvm", "iforest", "muenlforest"])
def test_scikit_learns_detectors_take_sparse_rows_with_wide_indices(key):
    X = sparse.csr_array(cloud(60))
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    detector = detectors()[key].make_detector(Features(kind="none"))
    expected = detector.fit(X.toarray(), TEXT_LABELS).scan(X.toarray()).scores
    np.testing.assert_allclose(detector.fit(X, TEXT_LABELS).scan(X).scores, expected)
