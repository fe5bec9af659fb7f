import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.exceptions import NotFittedError
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import Lasso
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from mlosr._core.cache import StageCache, caching
from mlosr._core.checks import InputError
from mlosr.baselines import JointEnergy, KNNDistance, MaxLogit, PredictiveVariance, ReconstructionError
from mlosr.slan.estimator import SLAN

RANDOM = np.random.default_rng(0)
X, X_NEW = RANDOM.normal(size=(60, 4)), 2 * RANDOM.normal(size=(25, 4))
Y = (X[:, :3] > 0.5).astype(int)
SCORES = [MaxLogit, JointEnergy, PredictiveVariance, KNNDistance, ReconstructionError]


@pytest.fixture(scope="module")
def expected():
    # A huge constant in the kernel stands for the unpenalised intercept.
    kernel = RBF(pdist(X).mean()) + ConstantKernel(1e6)
    process = GaussianProcessRegressor(kernel, alpha=0.1, optimizer=None).fit(X, 2 * Y - 1)
    outputs, deviations = process.predict(X_NEW, return_std=True)
    lasso = Lasso(alpha=0.1 / (2 * X.shape[1]), fit_intercept=False, tol=1e-12, max_iter=10**6)
    return {
        ReconstructionError: -np.sum((X_NEW - lasso.fit(X.T, X_NEW.T).coef_ @ X) ** 2, axis=1),
        MaxLogit: outputs.max(axis=1),
        JointEnergy: np.log1p(np.exp(outputs)).sum(axis=1),
        PredictiveVariance: -(deviations[:, 0] ** 2),
        KNNDistance: -NearestNeighbors(n_neighbors=5).fit(X).kneighbors(X_NEW)[0].mean(axis=1),
    }


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("score", SCORES)
def test_scores_agree_with_scikit_learn(score, form, expected):
    np.testing.assert_allclose(score().fit(form(X), Y).score_samples(form(X_NEW)), expected[score], atol=1e-5)


def test_the_kernel_scores_and_slan_share_one_inverse():
    cache = StageCache(10**8)
    with caching(cache):
        for estimator in (MaxLogit, JointEnergy, PredictiveVariance, SLAN):
            estimator().fit(X, Y).score_samples(X_NEW)
    assert cache.computed["_core.ridge.prepare_ridge"] == 1


def test_the_reconstruction_error_reuses_slans_weights():
    cache = StageCache(10**8)
    with caching(cache):
        SLAN().fit(X, Y).score_samples(X_NEW)
        solved = cache.computed["slan.graph.reconstruct"]
        ReconstructionError().fit(X).score_samples(X_NEW)
    assert cache.computed["slan.graph.reconstruct"] == solved == 2


def test_unit_rows_that_nothing_rebuilds_have_equal_errors():
    assert set(ReconstructionError(mu0=10).fit(normalize(X)).score_samples(normalize(X_NEW))) == {-1}


def test_with_few_training_rows_all_are_neighbours():
    assert KNNDistance().fit([[0.0], [4.0]]).score_samples([[1.0]]).tolist() == [-2.0]


def test_the_neighbour_count_is_checked():
    with pytest.raises(InputError, match="n_neighbors is 0"):
        KNNDistance(n_neighbors=0).fit(X)


@pytest.mark.parametrize("score", SCORES)
def test_scoring_needs_a_fit_and_finite_rows(score):
    with pytest.raises(NotFittedError):
        score().score_samples(X)
    with pytest.raises(InputError, match="NaN in row 0"):
        score().fit(X, Y).score_samples(np.full((1, 4), np.nan))


def test_a_failed_fit_leaves_the_score_unfitted():
    score = MaxLogit()
    with pytest.raises(InputError, match="The labels"):
        score.fit(X, 2 * Y)
    with pytest.raises(NotFittedError):
        score.score_samples(X)


@pytest.mark.parametrize("score", [MaxLogit, JointEnergy, PredictiveVariance])
def test_many_rows_switch_to_a_low_rank_kernel_with_similar_scores(score, expected, monkeypatch):
    monkeypatch.setattr("mlosr._core.ridge.EXACT_ROWS", 59)
    monkeypatch.setattr("mlosr._core.ridge.AUTO_RANK", 50)
    scores = score().fit(X, Y).score_samples(X_NEW)
    assert 1e-5 < np.abs(scores - expected[score]).max() < 0.1
