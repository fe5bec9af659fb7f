from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize, rosen, rosen_der

from mlosr.lsmm.lbfgs import descend
from mlosr.lsmm.objective import Hyperparameters, Objective
from mlosr.lsmm.pairs import find_pairs
from tests.lsmm.reference import GLOBAL_MATRIX, X, Y


def test_finds_the_minimum_of_rosenbrocks_function_about_as_soon_as_scipy():
    def function(x):
        return rosen(x), rosen_der(x)

    start = np.full(10, 3.0)
    theirs = minimize(function, start, jac=True, method="L-BFGS-B")
    ours = list(descend(function, start))
    assert_allclose(ours[-1].x, 1, atol=1e-6)
    assert ours[round(1.25 * theirs.nit)].value <= theirs.fun
    assert (np.diff([point.value for point in ours]) < 0).all()


def test_follows_scipy_on_lsmms_objective():
    objective = Objective(X, find_pairs(X, Y, 4, 3), Y, 2, Hyperparameters(0.5, 0.01, 0.4, 2.0))
    start = np.concatenate([GLOBAL_MATRIX[None], np.zeros((6, 4, 4))])

    def function(x):
        J, gradient = objective(x.reshape(start.shape))
        return J, gradient.ravel()

    for iterations in (5, 200):
        options = {"maxiter": iterations, "ftol": 0, "gtol": 0}
        theirs = minimize(function, start.ravel(), jac=True, method="L-BFGS-B", options=options)
        *_, ours = islice(descend(objective, start), iterations + 1)
        assert ours.value == pytest.approx(theirs.fun, rel=1e-6)


@pytest.mark.parametrize("distance", [1e-8, 1, 1e8])
def test_the_first_step_may_be_far_too_long_or_too_short(distance):
    *_, last = descend(lambda x: (float(np.sum((x - distance) ** 2)), 2 * (x - distance)), np.zeros(3))
    assert_allclose(last.x, distance, rtol=1e-8)


def test_backs_away_from_values_that_are_not_finite():
    def function(x):
        return (float(np.sum((x - 1.9) ** 2)), 2 * (x - 1.9)) if x[0] > 1.8 else (np.nan, x * np.nan)

    *_, last = descend(function, np.array([2.0]))
    assert_allclose(last.x, 1.9)


def test_ends_at_once_on_a_minimum():
    assert len(list(descend(lambda x: (float(x @ x), 2 * x), np.zeros(2)))) == 1
