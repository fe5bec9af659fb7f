from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline

from mlosr import LSMM, BatchDetector, Features, RowDetector
from mlosr.baselines import KNNDistance
from mlosr.detection.batch.explanation import Rescorer
from mlosr.detection.occlusion import MOST_PARTS, MatrixRow, TableRow, find_reasons

NAMES = [f"pixel {column}" for column in range(20)]
PLANTED = {"pixel 7", "pixel 13"}


def pixels():
    """Training rows, their labels, and a batch whose first 30 rows have two pixels lit."""
    random = np.random.default_rng(0)
    Y = random.random((320, 3)) < 0.4
    X = random.normal(size=(320, 20))
    X[:, :3] += 3 * Y
    X[200:230, [7, 13]] += 5
    return X[:200], Y[:200], X[200:]


def texts():
    """The same for texts, of which the batch's first 30 say Battery."""
    random = np.random.default_rng(0)
    Y = np.eye(3, dtype=int)[random.integers(3, size=320)]
    filler = [f"w{number}" for number in range(40)]
    rows = [f"{' '.join(random.choice(filler, 6))} topic{labels.argmax()}" for labels in Y]
    rows[200:230] = [f"Battery, {row}" for row in rows[200:230]]
    X = pd.DataFrame({"text": rows})
    return X[:200], Y[:200], X[200:]


def scorers(kind, X, Y, batch):
    if kind == "knn":
        # On rows scaled to length 1, a lit pixel would hardly add to a distance.
        detector = RowDetector(make_pipeline(Features(kind="standardise"), KNNDistance())).fit(X, Y)
        return lambda row: lambda versions: detector.scan(versions).scores
    detector = BatchDetector(features=Features(), kernel_rank=60 if kind == "sketch" else None)
    return partial(partial, Rescorer(detector.fit(X, Y).analyse(batch)).scores)


@pytest.mark.parametrize("kind", ["batch", "sketch", "knn"])
def test_planted_pixels_are_named(kind):
    X, Y, batch = pixels()
    scorer = scorers(kind, X, Y, batch)
    found = [find_reasons(MatrixRow(batch[[row]], X, NAMES), scorer(row)) for row in range(10)]
    assert all(reasons.parts[0].name in PLANTED for reasons in found)
    assert sum({part.name for part in reasons.parts[:2]} == PLANTED for reasons in found) >= 8


@pytest.mark.parametrize("kind", ["batch", "sketch"])
def test_a_planted_word_is_named(kind):
    X, Y, batch = texts()
    scorer = scorers(kind, X, Y, batch)
    for row in range(5):
        assert find_reasons(TableRow(batch.iloc[[row]], X), scorer(row)).parts[0].name == "battery"


def test_a_whole_new_scan_without_the_named_parts_scores_the_row_lower_than_without_others():
    X, Y, batch = pixels()
    detector = BatchDetector(features=Features()).fit(X, Y)
    models = Rescorer(detector.analyse(batch))
    for position in range(2):
        row = MatrixRow(batch[[position]], X, NAMES)
        named = find_reasons(row, partial(models.scores, position)).parts[:2]
        others = [part for part in row.parts if part not in named]
        scores = []
        for version in row.without([named, others[:2], others]):
            changed = batch.copy()
            changed[position] = version
            scores.append(detector.scan(changed).scores[position])
        assert scores[0] < min(scores[1:]) - 1


@pytest.mark.parametrize(
    ("data", "arguments"),
    [
        (pixels, {}),
        (pixels, {"kernel_rank": 60}),
        (pixels, {"features": Features(n_components=8)}),
        (pixels, {"features": make_pipeline(Features(), LSMM(max_iter=2))}),
        (texts, {"features": Features()}),
        (texts, {"features": Features(), "kernel_rank": 60}),
    ],
)
def test_unchanged_rows_are_rescored_as_the_scan_scored_them(data, arguments):
    X, Y, batch = data()
    detector = BatchDetector(**arguments).fit(X, Y)
    models, rows = Rescorer(detector.analyse(batch)), np.arange(0, 120, 15)
    gaps = detector.scan(batch).scores[rows] - [models.scores(row, batch[row : row + 1])[0] for row in rows]
    assert np.ptp(gaps) < 1e-3


def test_the_nearest_rows_are_those_of_the_kernel():
    X, Y, batch = pixels()
    batch[5] = X[9]
    models = Rescorer(BatchDetector().fit(X, Y).analyse(batch))
    (training, similarity), (others, _) = models.nearest(0, 4)
    distances = cdist(batch[:1], X, "sqeuclidean")[0]
    variance = np.unique(np.vstack([X, batch]), axis=0).var(axis=0).sum()
    assert training.tolist() == distances.argsort()[:4].tolist()
    np.testing.assert_allclose(similarity, np.exp(-distances[training] / variance), rtol=1e-4)
    assert others.tolist() == cdist(batch[:1], batch)[0].argsort()[1:5].tolist()
    assert [models.is_repeat(row) for row in (0, 5)] == [False, True]


def test_a_tables_cells_become_usual_and_its_words_go():
    table = pd.DataFrame(
        {
            "count": [1, 2, 9, 50],
            "size": [1.0, np.nan, 3.0, np.nan],
            "kind": pd.Categorical(["a", "a", "b", "b"]),
            "empty": np.nan,
            "note": ["one", "two", None, "Cat, cats and a CAT: 电池坏"],
        }
    )
    table.attrs["text_columns"] = ["note"]
    row = TableRow(table[3:], table[:3])
    parts = {part.name: part for part in row.parts}
    names = ["count", "size", "kind", "note: cat", "note: 电池"]
    unchanged, changed = row.without([[], [parts[name] for name in names]]).drop(columns="empty").to_numpy()
    assert changed.tolist() == [2, 3.0, "a", ", cats and a :  坏"]
    assert unchanged[[0, 2, 3]].tolist() == [50, "b", table["note"][3]]
    assert "empty" not in parts


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_falls_of_a_sum_are_the_gaps_to_the_medians(form):
    X, row = form([[0.0, 1, 5, 0], [0, 2, 6, 0], [4, 9, 7, 0]]), form([[3.0, 7, 1, 0]])
    reasons = find_reasons(MatrixRow(row, X, "abcd"), lambda versions: versions.sum(axis=1))
    assert ([part.name for part in reasons.parts], reasons.falls) == (["b", "a"], (5, 3))


def test_of_too_many_features_the_least_usual_are_tried():
    X = np.random.default_rng(0).normal(size=(50, MOST_PARTS + 20))
    X[0, -1] = 30
    row = MatrixRow(X[:1], X[1:], list(map(str, range(X.shape[1]))))
    reasons = find_reasons(row, lambda versions: versions.sum(axis=1))
    assert (reasons.parts[0].columns, reasons.n_untried) == ((X.shape[1] - 1,), 20)
