import numpy as np
import pytest

from mlosr import SLAN, load_dataset, metrics
from mlosr.data.slan_protocol import paper_split, paper_subset


@pytest.mark.usefixtures("catalogue_at_hand")
@pytest.mark.parametrize(
    ("name", "published", "deviation"),
    [("enron", 0.751, 0.035), ("arts", 0.752, 0.023), ("education", 0.805, 0.028)],
)
def test_average_precision_is_within_a_deviation_of_the_paper(name, published, deviation):
    data, scores = paper_subset(load_dataset(name)), []
    for seed in range(10):
        split = paper_split(data, n_batch_labels=0, random_state=seed)
        slan = SLAN().fit(split.X_train, split.Y_train)
        scores.append(metrics.average_precision(split.Y_test, slan.decision_function(split.X_test)))
    assert np.mean(scores) >= published - deviation
