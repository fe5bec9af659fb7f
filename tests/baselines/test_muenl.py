import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from mlosr._core.arrays import dense
from mlosr.baselines import MuENLForest, MuENLPLR

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 7))
Y = (X[:, :3] + RANDOM.normal(size=(80, 3)) > 0.3).astype(int)
WORDS = RANDOM.random((120, 60)) * (RANDOM.random((120, 60)) < 0.08)


def minimum_by_slsqp(rows, Y, C1, C2):
    """The weights that solve the quadratic programme with a slack for each hinge."""
    (n, q), y, unit = Y.shape, 2 * Y - 1, np.eye(Y.shape[1])
    terms = [(1 / n, np.kron(y[i, k] * unit[k], rows[i])) for i, k in np.ndindex(n, q)]
    terms += [
        (C1 / (n * (q - 1)), np.kron((y[i, k] - y[i, j]) * (unit[k] - unit[j]), rows[i]))
        for i, k, j in np.ndindex(n, q, q)
        if y[i, k] > y[i, j]
    ]
    costs, margins = map(np.array, zip(*terms, strict=True))
    m = margins.shape[1]
    result = minimize(
        lambda v: (C2 * v[:m] @ v[:m] + costs @ v[m:], np.r_[2 * C2 * v[:m], costs]),
        np.r_[np.zeros(m), np.ones(len(costs))],
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * m + [(0, None)] * len(costs),
        constraints=LinearConstraint(np.hstack([margins, np.eye(len(costs))]), lb=1),
        options={"ftol": 1e-12, "maxiter": 1000},
    )
    return result.x[:m].reshape(q, -1)


@pytest.mark.parametrize(
    ("rows", "C2"),
    [(X[:24, :3], 1e-4), (X[:24] * [30, 1, 1, 1, 1, 1, 0.1], 0.01), (WORDS[np.arange(24) % 20], 0.01)],
    ids=["default", "unscaled", "wide, with repeats"],
)
def test_the_classifier_reaches_the_minimum_that_a_general_solver_finds(rows, C2):
    with_ones = np.column_stack([rows, np.ones(24)])
    expected = with_ones @ minimum_by_slsqp(with_ones, Y[:24], 0.7, C2).T
    model = MuENLPLR(C1=0.7, C2=C2).fit(rows, Y[:24])
    np.testing.assert_allclose(model.decision_function(rows), expected, atol=0.02, rtol=0.02)


def test_without_the_ranking_loss_it_is_a_linear_svm_for_each_label():
    svms = [LinearSVC(loss="hinge", C=1 / (2 * 80 * 1e-3), tol=1e-8, max_iter=10**6).fit(X, y) for y in Y.T]
    expected = np.column_stack([svm.decision_function(X) for svm in svms])
    np.testing.assert_allclose(MuENLPLR(C1=0, C2=1e-3).fit(X, Y).decision_function(X), expected, atol=0.05)


def test_a_fit_that_is_cut_short_warns():
    with pytest.warns(ConvergenceWarning, match="did not converge in 2 rounds"):
        MuENLPLR(max_iter=2).fit(X, Y)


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
