import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mlosr._core.arrays import dense
from mlosr.baselines import MuENLForest, MuENLPLR

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 7))
Y = (X[:, :3] + RANDOM.normal(size=(80, 3)) > 0.3).astype(int)
WORDS = RANDOM.random((120, 60)) * (RANDOM.random((120, 60)) < 0.08)


def test_the_classifier_agrees_with_a_literal_loop():
    (n, q), C1, C2 = Y.shape, 0.7, 0.01
    rows, y = np.column_stack([X, np.ones(n)]), 2 * Y - 1
    W = np.random.default_rng(0).random((q, 8))

    def objective(w, k):
        hinge = np.maximum(1 - y[:, k] * (rows @ w), 0)
        J, g = hinge.mean() + C2 * w @ w, 2 * C2 * w - (y[:, k] * (hinge > 0)) @ rows / n
        for j in set(range(q)) - {k}:
            hinge = np.maximum(1 - (y[:, k] - y[:, j]) * (rows @ (w - W[j])), 0)
            J += C1 / (n * (q - 1)) * hinge.sum()
            g -= C1 / (n * (q - 1)) * ((y[:, k] - y[:, j]) * (hinge > 0)) @ rows
        return J, g

    for _, k, _ in np.ndindex(2, q, 10):
        (J, g), step = objective(W[k], k), 1.0
        while objective(W[k] - step * g, k)[0] > J - 1e-4 * step * g @ g:
            step /= 2
        W[k] -= step * g
    model = MuENLPLR(C1=C1, C2=C2, max_iter=2).fit(X, Y)
    np.testing.assert_allclose(model.decision_function(X), rows @ W.T, atol=1e-9)


@pytest.mark.parametrize(
    "rows", [np.vstack([X, 1.2 * RANDOM.normal(size=(40, 7))]), WORDS], ids=["X", "words"]
)
def test_trees_are_2_means_splits_and_votes_come_from_the_balls_of_their_leaves(rows):
    # With ψ = n, every tree is grown on all the training rows.
    forest = MuENLForest(n_estimators=6, max_samples=80, max_height=4).fit(rows[:80], Y)
    table, d = np.hstack([rows, forest.classifier_.decision_function(rows)]), rows.shape[1]
    votes, heights = np.zeros(len(rows)), set()

    def visit(tree, node, known, new, height):
        child, columns, centres = (part[node] for part in tree.splits)
        assert len(known) >= 4
        if child < 0:
            centre = rows[known].mean(axis=0)
            np.testing.assert_allclose(dense(tree.centres)[-1 - child], centre, atol=1e-12)
            distances = np.linalg.norm(rows - centre, axis=1)
            votes[new] += distances[new] > distances[known].max()
            heights.add(height)
            return
        assert (len(set(columns[columns < d])), len(set(columns[columns >= d]))) == (5, 3)
        sides = np.linalg.norm(table[:, None, columns] - centres, axis=2).argmin(axis=1)
        for side in (0, 1):
            members = known[sides[known] == side]
            np.testing.assert_allclose(centres[side], table[members][:, columns].mean(axis=0), atol=1e-12)
            visit(tree, child + side, members, new[sides[new] == side], height + 1)

    for tree in forest._trees:
        visit(tree, 0, np.arange(80), np.arange(len(rows)), 1)
    assert max(heights) == 4
    assert 0 < (votes > 3).sum() < 40
    np.testing.assert_array_equal(forest.score_samples(rows), -votes / 6)
    np.testing.assert_array_equal(forest.predict_unknown(rows), votes > 3)


def test_the_forest_finds_rows_with_a_new_label():
    random = np.random.default_rng(1)
    labels = random.random((700, 4)) < 0.3
    labels[:500, 3] = False
    rows = labels @ random.normal(size=(4, 20)) + 0.5 * random.normal(size=(700, 20))
    forest = MuENLForest().fit(rows[:500], labels[:500, :3])
    assert roc_auc_score(labels[500:, 3], -forest.score_samples(rows[500:])) > 0.95
    assert forest.predict_unknown(rows[500:][labels[500:, 3]]).all()
