"""Why the vote fails and why a row is missed, against answers worked out from the fitted models."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import pearsonr
from sklearn.decomposition import PCA

from mlosr import LSMM
from mlosr.experiment import vote_checks
from mlosr.experiment.inspect.reasons import scorer
from mlosr.experiment.inspect.resemblance import lowering_parts, resemblance
from mlosr.experiment.inspect.run import map_rows, space_for
from mlosr.experiment.slan import run_slan
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

SMALL = {"data.rows": 300}
UNDER_LSMM = experiment(SMALL | {"detect.space": "lsmm", "lsmm.max_iter": 5})


def under_the_metric(problem):
    metric = LSMM(max_iter=5).fit(problem.X_train, problem.split.Y_train)
    return metric.transform(problem.X_train), metric.transform(problem.X_test)


def test_the_checks_are_those_of_the_fitted_lasso_and_residuals():
    run = run_slan(experiment(SMALL))
    problem, lasso = run.problem, vote_checks.lasso_of(run)
    S = run.model.reconstruction_weights(problem.X_test).toarray()
    np.testing.assert_allclose(lasso.gaps, abs(S.sum(axis=1) - 1))
    np.testing.assert_allclose(
        lasso.errors, np.linalg.norm(problem.X_test - S @ problem.X_train, axis=1) ** 2
    )
    pairs = [pearsonr(one, other).statistic for one, other in combinations(np.log(run.residuals).T, 2)]
    assert vote_checks.label_correlation(run) == pytest.approx(np.median(pairs))


@pytest.mark.filterwarnings("ignore:The graph is nearly empty")
def test_an_empty_graph_has_no_rank_correlation():
    run = run_slan(experiment(SMALL | {"features.kind": "unit", "slan.mu0": 10}))
    assert np.isnan(vote_checks.rank_correlation(run.unknown_scores, vote_checks.lasso_of(run).gaps))


def test_the_map_follows_the_metric_except_for_slans_own_vote():
    problem = UNDER_LSMM.problem
    drawn = pdist(map_rows(problem, "pca", space_for(UNDER_LSMM, "knn")).points)
    expected = pdist(PCA(2).fit_transform(under_the_metric(problem)[1]))
    np.testing.assert_allclose(drawn / drawn.mean(), expected / expected.mean(), atol=1e-4)
    assert space_for(UNDER_LSMM, "vote") is None


def test_a_row_resembles_its_nearest_training_rows_in_the_detectors_space():
    problem, split = UNDER_LSMM.problem, UNDER_LSMM.problem.split
    position = np.flatnonzero(split.is_unknown & (split.Y_test.sum(axis=1) == 1))[0]
    distances = cdist(*under_the_metric(problem)).T
    means, nearest = np.sort(distances)[:, :5].mean(axis=1), distances[position].argsort()[:5]
    found, label = (
        resemblance(problem, space_for(UNDER_LSMM, "knn"), position),
        split.Y_test[position].argmax(),
    )
    assert found.training_rows.tolist() == split.train_rows[nearest].tolist()
    assert found.share_farther == np.mean(means[~split.is_unknown] > means[position])
    assert found.shared_labels == {split.known_labels[label]: split.Y_train[nearest, label].sum()}


def test_without_a_lowering_word_the_score_rises_by_the_amount_given():
    tickets = experiment({"data.name": "tickets", "data.sample": 200})
    row, found = tickets.problem.split.X_test.iloc[[0]], lowering_parts(tickets, "knn", 0)
    without = row.replace(rf"(?i)\b{found.parts[0].word}\b", "", regex=True)
    score = scorer(tickets, "knn", 0)
    assert found.falls[0] > 0
    assert score(without)[0] - score(row)[0] == pytest.approx(found.falls[0])
