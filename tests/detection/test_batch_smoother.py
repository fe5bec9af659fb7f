import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from mlosr._core.arrays import dense
from mlosr.detection.batch.kernels import ExactSmoother, KernelUnits

PENALTY = 1.5


def refit(fitted, targets, row):
    """The prediction and variance at one row, from the bordered system in double precision."""
    fitted, row = dense(fitted).astype(float), dense(row).astype(float)
    H = np.exp(-cdist(fitted, fitted, "sqeuclidean")) + PENALTY * np.eye(len(fitted))
    ones = np.ones((len(fitted), 1))
    solution = np.linalg.solve(np.block([[H, ones], [ones.T, 0]]), np.vstack([targets, 0 * targets[:1]]))
    k = np.exp(-cdist(row, fitted, "sqeuclidean"))[0]
    return k @ solution[:-1] + solution[-1], 1 - k @ np.linalg.solve(H, k)


@pytest.fixture(params=["plane", "wide", "sparse"])
def problem(request):
    random = np.random.default_rng(0)
    if request.param == "sparse":
        X = sparse.csr_array(random.random((600, 400)) * (random.random((600, 400)) < 0.02))
    else:
        X = 1e6 + random.normal(size=(600, 2 if request.param == "plane" else 50))
    return KernelUnits(X).convert(X), random.integers(2, size=(600, 3))


def test_kernel_units_give_a_mean_squared_distance_of_two(problem):
    assert pdist(dense(problem[0]), "sqeuclidean").mean() == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("n_first", [600, 300])
def test_leave_one_out_equals_refitting_without_the_row(problem, n_first):
    rows, targets = problem
    smoother = ExactSmoother(rows[:n_first], "").extended(rows[n_first:], "")
    outputs, variances = smoother.leave_one_out(targets), smoother.leave_one_out_variance()
    for row in (0, 256, 300, 599):
        others = np.delete(np.arange(600), row)
        output, variance = refit(rows[others], targets[others], rows[[row]])
        assert outputs[row] == pytest.approx(output, abs=1e-4)
        assert variances[row] == pytest.approx(variance, abs=1e-4)


def test_predictions_equal_a_direct_solve_even_after_extending(problem):
    rows, targets = problem
    smoother = ExactSmoother(rows[:300], "")
    smoother.extended(rows[300:], "")
    outputs, variances = smoother.predict(rows[300:], targets[:300])
    for row in (0, 299):
        output, variance = refit(rows[:300], targets[:300], rows[[300 + row]])
        assert outputs[row] == pytest.approx(output, abs=1e-4)
        assert variances[row] == pytest.approx(variance, abs=1e-4)
