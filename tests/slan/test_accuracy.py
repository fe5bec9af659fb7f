"""SLAN's known labels on the paper's sets, against the stored benchmark and an independent classifier."""

from importlib import resources

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge

from mlosr import SLAN, load_dataset, metrics
from mlosr._core.arrays import dense
from mlosr.data.slan_protocol import paper_split, paper_subset

PUBLISHED = {"enron": (0.751, 0.035), "arts": (0.752, 0.023), "education": (0.805, 0.028)}


def stored_precisions(name):
    """SLAN's average precision on each of the benchmark's ten splits."""
    with resources.files("mlosr.benchmark").joinpath("figures/slan-splits.csv").open("rb") as file:
        table = pd.read_csv(file)
    lines = table[(table["dataset"] == name) & (table["method"] == "SLAN") & (table["unknown_labels"] == 0)]
    return lines.set_index("split")["average_precision"]


def kernel_ridge_scores(split):
    """What SLAN's classifier would be if the soft labels kept to the given ones, as γ = 10 nearly ensures."""
    X, signs = dense(split.X_train), 2.0 * split.Y_train - 1
    ridge = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5 / pdist(X).mean() ** 2)
    return ridge.fit(X, signs - signs.mean(axis=0)).predict(dense(split.X_test)) + signs.mean(axis=0)


@pytest.mark.parametrize("name", PUBLISHED)
def test_the_stored_average_precision_is_no_more_than_a_deviation_below_the_paper(name):
    mean, deviation = PUBLISHED[name]
    assert len(stored_precisions(name)) == 10
    assert stored_precisions(name).mean() >= mean - deviation


@pytest.mark.slow
@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize("name", PUBLISHED)
def test_a_fit_gives_the_stored_average_precision_and_that_of_kernel_ridge(name):
    data = paper_subset(load_dataset(name))
    for seed in range(2):
        split = paper_split(data, n_batch_labels=0, random_state=seed)
        scores = SLAN().fit(split.X_train, split.Y_train).decision_function(split.X_test)
        label_shares = np.broadcast_to(split.Y_train.mean(axis=0), scores.shape)
        found, of_ridge, of_shares = (
            metrics.average_precision(split.Y_test, each)
            for each in (scores, kernel_ridge_scores(split), label_shares)
        )
        # Labels that no training row has tie, and each processor's rounding orders them in its own way.
        worst, best = (
            metrics.average_precision(split.Y_test, scores + nudge * split.Y_test) for nudge in (-1e-9, 1e-9)
        )
        assert worst - 1e-4 <= stored_precisions(name)[seed] <= best + 1e-4
        assert found == pytest.approx(of_ridge, abs=0.01)
        assert found > of_shares
