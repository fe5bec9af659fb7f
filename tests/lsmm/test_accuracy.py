import numpy as np
import pytest

from benchmarks.lsmm_accuracy import fold_scores
from mlosr.data.loading import load_dataset
from mlosr.lsmm.estimator import LSMM
from mlosr.neighbors import MLkNN

pytestmark = pytest.mark.usefixtures("catalogue_at_hand")


def test_euclidean_mlknn_meets_the_published_figure_on_emotions():
    assert np.mean(fold_scores(MLkNN(), load_dataset("emotions"))) == pytest.approx(0.71, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("partition", ["semantic", "cluster"])
def test_the_default_metric_lifts_mlknn_on_emotions(partition):
    knn = MLkNN(metric=LSMM(partition=partition))
    assert np.mean(fold_scores(knn, load_dataset("emotions"))) == pytest.approx(0.789, abs=0.009)
