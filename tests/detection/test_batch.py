import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlosr import LSMM, Features
from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr._core.progress import listening
from mlosr.data.builtin import BUILT_IN
from mlosr.detection.batch import BatchDetector
from mlosr.detection.batch.scores import bound_new_share
from tests.detection.samples import Memoriser, clouds, split_of, word_counts


def scan(split, features=None, **fit_parameters):
    detector = BatchDetector(features=features).fit(split.X_train, split.Y_train, **fit_parameters)
    return detector.scan(split.X_test)


@pytest.mark.parametrize(("name", "floor"), [("spectra", 0.98), ("discs", 0.95), ("digits", 0.85)])
def test_finds_the_new_rows_of_generated_sets(name, floor):
    split = split_of(name, 1000)
    found = scan(split, Features())
    assert roc_auc_score(split.is_unknown, found.scores) > floor
    assert found.evidence_p_value == 1 / 200
    assert 0.1 < found.min_new_share <= split.is_unknown.mean()
    assert found.flagged(0.1)[~split.is_unknown].mean() < 0.16
    assert found.cautions == ()


def test_ranks_a_few_new_rows_high():
    topics = np.concatenate([np.arange(700) % 4, np.full(8, 4)])
    X = word_counts(topics, 0)
    found = BatchDetector(features=Features()).fit(X[:300], np.eye(4)[topics[:300]]).scan(X[300:])
    assert roc_auc_score(topics[300:] == 4, found.scores) > 0.9


def training_and_batch(case, random):
    rows = random.permutation(200)
    if case == "tripled":
        return np.tile(rows[:100], 3), np.tile(rows[100:], 3)
    if case == "shared":
        return random.choice(rows, (2, 200), p=np.arange(200) / np.arange(200).sum())
    return rows[:150], rows[150 : 170 if case == "small batch" else 200]


@pytest.mark.slow
@pytest.mark.parametrize("case", ["plain", "small batch", "tripled", "shared", "words"])
def test_nothing_new_gives_the_false_alarms_asked_for(case):
    random = np.random.default_rng(0)
    scans = []
    for seed in range(100):
        X, Y = clouds(200, seed)
        if case == "words":
            X = word_counts(Y @ [1, 1, 2], seed)
        training, batch = training_and_batch(case, random)
        scans.append(BatchDetector().fit(X[training], Y[training]).scan(X[batch]))
    false_alarms = np.mean([found.flagged(0.1).mean() for found in scans])
    assert (0 if case == "shared" else 0.07) < false_alarms < 0.13
    without_evidence = [found for found in scans if found.evidence_p_value > 0.05]
    assert len(without_evidence) >= 90
    assert all(found.min_new_share == 0 and found.candidates == () for found in without_evidence)


def test_a_step_that_learns_from_labels_keeps_false_alarms_down():
    X, Y = clouds(900)
    found = BatchDetector(features=make_pipeline(Features(), Memoriser())).fit(X[:500], Y[:500]).scan(X[500:])
    assert found.flagged(0.1).mean() < 0.15
    assert found.evidence_p_value > 0.05


@pytest.mark.parametrize(
    "features",
    [
        Features(n_components=10),
        make_pipeline(StandardScaler(), "passthrough", PCA(10)),
        make_pipeline(Features(n_components=20), LSMM(max_iter=5)),
        LSMM(max_iter=5),
    ],
)
def test_candidates_are_described_before_any_projection(features):
    split, names = split_of("spectra"), BUILT_IN["spectra"].load(600).feature_names
    found, plain = scan(split, features, feature_names=names), scan(split, feature_names=names)
    assert roc_auc_score(split.is_unknown, found.scores) > 0.95
    assert not np.allclose(found.scores, plain.scores, atol=0.01)
    assert found.candidates[0].profile.shape == (len(names),)
    assert found.candidates[0].top_features[0] in {
        name for each in plain.candidates for name in each.top_features[:3]
    }


def test_repeating_rows_changes_no_score():
    split = split_of("spectra")
    once = scan(split)
    detector = BatchDetector().fit(np.tile(split.X_train, (3, 1)), np.tile(split.Y_train, (3, 1)))
    twice = detector.scan(np.repeat(split.X_test, 2, axis=0))
    assert np.array_equal(twice.scores, np.repeat(once.scores, 2))
    assert (twice.evidence_p_value, twice.min_new_share) == (once.evidence_p_value, once.min_new_share)
    assert np.array_equal(twice.candidates[0].rows // 2, np.repeat(once.candidates[0].rows, 2))


@pytest.mark.parametrize("features", [None, Memoriser()])
def test_an_analysis_numbers_each_distinct_row_once(features):
    X, Y = clouds(160)
    X[140:, 8] += 9
    training, batch = np.r_[0:100, 0:10], np.r_[95:160, 150:160]
    analysis = BatchDetector(features=features).fit(X[training], Y[training]).analyse(X[batch])
    rows, found = analysis.rows, analysis.comparison
    assert np.array_equal(rows.X, X)
    assert np.array_equal(rows.Y, Y[:100])
    assert (rows.of_training.tolist(), rows.of_batch.tolist()) == (training.tolist(), batch.tolist())
    assert sorted(found.groups[0].rows) == list(range(140, 160))
    assert roc_auc_score(Y[:140], found.label_outputs[:140]) > 0.8
    assert np.isnan(found.scores).sum() == (50 if features else 0)


def test_a_projection_that_works_in_place_leaves_the_profiles_alone():
    split = split_of("spectra")
    copied, in_place = (scan(split, PCA(8, copy=copy, svd_solver="full")) for copy in (True, False))
    assert np.array_equal(in_place.candidates[0].profile, copied.candidates[0].profile)


def test_the_training_rows_themselves_are_not_new():
    X, Y = clouds(200)
    found = BatchDetector(features=Features(n_components=5)).fit(X, Y).scan(X)
    assert found.p_values == pytest.approx(0.5, abs=0.05)
    assert found.candidates == found.shifts == ()
    assert found.evidence_p_value > 0.05
    assert "100% of the batch" in found.cautions[0]


def test_near_copies_and_few_rows_draw_cautions():
    X, Y = clouds(40)
    copies = np.vstack([X, X + 1e-3])
    first, second = BatchDetector().fit(copies, np.vstack([Y, Y])).scan(clouds(10, 1)[0]).cautions
    assert "near-copies" in first
    assert "only 80 training rows" in second


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_the_unit_of_the_features_does_not_matter(scale):
    X, Y = clouds(300)
    plain, scaled = (BatchDetector().fit(Z[:200], Y[:200]).scan(Z[200:]).scores for Z in (X, scale * X))
    assert scaled == pytest.approx(plain, abs=1e-3)


def test_sparse_dense_and_named_columns_agree():
    topics = np.concatenate([np.arange(200) % 4, np.arange(100) % 5])
    X, Y = word_counts(topics, 0), np.eye(4)[topics[:200]]
    table = pd.DataFrame(X.toarray()).add_prefix("word ")
    expected = BatchDetector().fit(X[:200], Y).scan(X[200:]).scores
    for training, batch in [
        (X[:200].toarray(), sparse.coo_matrix(X[200:])),
        (table[:200], table.iloc[200:, ::-1]),
        (table[:200], X[200:]),
        (X[:200], table[200:]),
    ]:
        assert BatchDetector().fit(training, 2 * Y - 1).scan(batch).scores == pytest.approx(
            expected, abs=1e-3
        )


@pytest.mark.parametrize("labels", [lambda Y: Y, lambda Y: Y[:, :1], np.ones_like, np.zeros_like])
@pytest.mark.parametrize("batch", [np.full((1, 12), 9.0), np.full((50, 12), 9.0)])
def test_one_far_row_is_flagged_whatever_the_labels(labels, batch):
    X, Y = clouds(100)
    found = BatchDetector().fit(X, labels(Y)).scan(batch)
    assert np.isfinite(found.scores).all()
    assert found.flagged(0.1).all()
    assert len(found.scores) == len(batch)


def test_missing_values_are_filled_by_features_and_refused_without():
    X, Y = clouds(100)
    batch = np.where(np.eye(5, 12, k=2), np.nan, X[:5])
    assert np.isfinite(BatchDetector(features=Features()).fit(X, Y).scan(batch).scores).all()
    with pytest.raises(InputError, match="The batch holds NaN in row 0, column 2"):
        BatchDetector().fit(X, Y).scan(batch)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda X, Y: BatchDetector().fit(X[:5], Y[:5]), "only 5 training rows"),
        (lambda X, Y: BatchDetector().fit(X, Y[:9]), "labels have 9"),
        (lambda X, Y: BatchDetector().fit(X, Y, feature_names=["a"]), "feature_names has 1"),
        (lambda X, Y: BatchDetector().fit(X, Y, label_names=["a"]), "each of the 3 labels"),
        (lambda X, Y: BatchDetector().fit(X, Y, texts=["a"] * 30).scan(X), "Pass them to both"),
        (lambda X, Y: BatchDetector().fit(X, Y, texts=["a"] * 30).scan(X, texts=["a"]), "30 batch rows"),
        (lambda X, Y: BatchDetector().fit(["a text"] * 30, Y), "Pass features=Features"),
        (lambda X, Y: BatchDetector(features="auto").fit(X, Y), "Use a transformer"),
        (lambda X, Y: BatchDetector(features=Features).fit(X, Y), "Use a transformer"),
        (lambda X, Y: BatchDetector(random_state=-1).fit(X, Y), "random_state is -1"),
        (
            lambda X, Y: BatchDetector(features=Features(n_components=0)).fit(X, Y).scan(X),
            "n_components is 0",
        ),
        (lambda X, Y: BatchDetector().fit(0 * X, Y).scan(X), "30 training rows come to 1"),
        (lambda X, Y: BatchDetector().fit(X, Y).scan(X[:0]), "no rows"),
        (lambda X, Y: BatchDetector().fit(X, Y).scan(X[:, :3]), "same columns"),
        (
            lambda X, Y: BatchDetector().fit(pd.DataFrame(X), Y).scan(pd.DataFrame(X).add_prefix("a")),
            "column 0",
        ),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt(*clouds(30))


def test_clones_and_pickles_scan_alike_and_leave_the_features_unfitted():
    split, features = split_of("spectra"), Features(n_components=10)
    detector = BatchDetector(features=features).fit(split.X_train, split.Y_train)
    expected = detector.scan(split.X_test)
    with pytest.raises(NotFittedError):
        clone(detector).scan(split.X_test)
    for other in (
        detector,
        pickle.loads(pickle.dumps(detector)),
        clone(detector).fit(split.X_train, split.Y_train),
    ):
        assert np.array_equal(other.scan(split.X_test).scores, expected.scores)
    assert vars(features) == {"kind": "auto", "n_components": 10, "encoder": None}


def test_a_second_scan_computes_nothing_and_a_cancelled_one_stores_nothing():
    def cancel(task, done):
        if task.startswith("Comparing"):
            raise TimeoutError

    with caching(stages := StageCache(10**8)):
        with listening(cancel), pytest.raises(TimeoutError):
            scan(split_of("spectra"))
        assert not stages.computed
        for _ in range(2):
            scan(split_of("spectra"))
    assert stages.computed["detection.batch.analysis.compare"] == 1


def test_the_share_is_a_lower_bound_that_tightens_with_more_rows():
    def bound(n_rows):
        return bound_new_share(np.concatenate([np.zeros(n_rows), np.linspace(0, 1, 3 * n_rows)]), 4 * n_rows)

    assert 0 < bound(100) < bound(10_000) < 0.25
    assert bound(10_000) > 0.23
    assert bound_new_share(np.linspace(0, 1, 500), 500) == 0
