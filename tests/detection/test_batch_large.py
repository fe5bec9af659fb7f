import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from mlosr import LSMM, BatchDetector, Features
from mlosr._core.arrays import dense
from mlosr._core.checks import InputError
from mlosr._core.memory import TooLargeError
from mlosr._core.progress import listening
from mlosr.detection.batch.kernels import KernelUnits
from mlosr.detection.batch.large_data import SketchedSmoother, make_sketch, resolve_rank
from tests.detection.samples import Memoriser, clouds, split_of, word_counts

PENALTY = 1.5


def spread_out(X):
    """With enough empty columns to be treated as sparse."""
    return sparse.hstack([X, sparse.csr_array((X.shape[0], 400))], format="csr")


def refit(K, fitted, targets, row):
    H, ones = K[np.ix_(fitted, fitted)] + PENALTY * np.eye(len(fitted)), np.ones((len(fitted), 1))
    sides = np.vstack([targets[fitted], 0 * targets[:1]])
    solution, k = np.linalg.solve(np.block([[H, ones], [ones.T, 0]]), sides), K[row, fitted]
    return np.append(k @ solution[:-1] + solution[-1], 1 - k @ np.linalg.solve(H, k))


@pytest.mark.parametrize("kind", ["plane", "words", "apart"])
def test_the_smoother_equals_refitting_on_its_kernel(kind):
    X, Y = clouds(200)
    X = spread_out(word_counts(Y @ [1, 1, 2], 0)) if kind == "words" else X[:, :2]
    if kind == "apart":
        X[120:] += 20  # Some blocks have no fitted row, and others no row to predict.
    sketch = make_sketch(KernelUnits(X).convert(X), 30, 0)
    exact = np.exp(-cdist(dense(sketch.X), dense(sketch.X), "sqeuclidean"))
    K = np.where(sketch.blocks[:, None] == sketch.blocks, exact, sketch.features @ sketch.features.T)
    known = SketchedSmoother(sketch[:120], "")
    predicted = np.column_stack(known.predict(sketch[120:], Y[:120]))
    pooled = known.extended(sketch[120:], "")
    left_out = np.column_stack([pooled.leave_one_out(Y), pooled.leave_one_out_variance()])
    for row in range(0, 200, 13):
        assert left_out[row] == pytest.approx(refit(K, np.delete(np.arange(200), row), Y, row), abs=1e-4)
        if row >= 120:
            assert predicted[row - 120] == pytest.approx(refit(K, np.arange(120), Y, row), abs=1e-4)


@pytest.mark.parametrize("name", ["spectra", "discs"])
def test_a_low_rank_is_named_and_ranks_rows_like_the_exact_kernel(name):
    split = split_of(name, 1000)
    exact, rough = (
        BatchDetector(features=Features(), kernel_rank=rank)
        .fit(split.X_train, split.Y_train)
        .scan(split.X_test)
        for rank in (None, 200)
    )
    assert (
        roc_auc_score(split.is_unknown, rough.scores) > roc_auc_score(split.is_unknown, exact.scores) - 0.01
    )
    assert rough.evidence_p_value == exact.evidence_p_value
    assert rough.candidates
    assert exact.approximations == ()
    assert rough.approximations == (
        "a low-rank kernel on 200 landmarks, exact within blocks of up to 200 similar rows",
    )


def test_an_approximate_metric_is_named_before_the_kernel():
    X = np.random.default_rng(0).normal(size=(90, 70))
    features = make_pipeline(Features(), LSMM(approximate=True, max_iter=0))
    scan = BatchDetector(features=features, kernel_rank=20).fit(X[:60], X[:60, :2] > 0).scan(X[60:])
    assert scan.approximations == (
        "local corrections limited to 64 principal axes",
        "a low-rank kernel on 20 landmarks, exact within blocks of up to 20 similar rows",
    )


@pytest.mark.slow
@pytest.mark.parametrize("case", ["numbers", "words", "learnt step"])
def test_nothing_new_gives_the_false_alarms_asked_for_at_a_low_rank(case):
    scans = []
    for seed in range(40):
        X, Y = clouds(200, seed)
        if case == "words":
            X = spread_out(word_counts(Y @ [1, 1, 2], seed))
        features = make_pipeline(Memoriser()) if case == "learnt step" else None
        detector = BatchDetector(features=features, kernel_rank=40, random_state=seed)
        scans.append(detector.fit(X[:120], Y[:120]).scan(X[120:]))
    assert 0.07 < np.mean([found.flagged(0.1).mean() for found in scans]) < 0.13
    assert sum(found.evidence_p_value <= 0.05 for found in scans) <= 5


@pytest.mark.parametrize(
    ("asked", "n_rows", "used"),
    [("auto", 8000, None), ("auto", 8001, 1000), (None, 10**5, None), (50, 50, None), (np.int64(50), 51, 50)],
)
def test_size_switches_the_low_rank_on(asked, n_rows, used):
    assert resolve_rank(asked, n_rows) == used


@pytest.mark.parametrize("rank", [0, 2.5, True, "low"])
def test_a_bad_rank_is_explained(rank):
    with pytest.raises(InputError, match="kernel_rank is"):
        BatchDetector(kernel_rank=rank).fit(*clouds(50))


@pytest.mark.parametrize(("rank", "remedy"), [(None, "kernel_rank='auto'"), (20_000, "lower kernel_rank")])
def test_too_large_a_scan_is_refused_before_the_kernel_is_begun(rank, remedy):
    X, Y = clouds(50_000)
    detector, tasks = BatchDetector(kernel_rank=rank).fit(X[:30_000], Y[:30_000]), set()
    with (
        listening(lambda task, _: tasks.add(task)),
        pytest.raises(TooLargeError, match=f"subsample of at most .*{remedy}"),
    ):
        detector.scan(X[30_000:])
    assert tasks == {"Looking for repeated rows"}


def test_reading_many_texts_can_be_cancelled():
    def cancel(task, _):
        raise InterruptedError(task)

    texts = [f"text number {number} of many" for number in range(2000)]
    features = Features().fit(texts)
    for step in (features.transform, Features().fit):
        with listening(cancel), pytest.raises(InterruptedError, match="Reading texts"):
            step(texts)
