import numpy as np
import pytest

from mlosr._core.checks import InputError
from mlosr.data.reading import assign_roles
from mlosr.io.options import ReadOptions
from mlosr.io.table import Table

TABLE = Table(
    file_name="pets.mat",
    names=("cat", "weight", "sign", "dog"),
    numbers=np.array([[1, 2.5, -1, 0], [0, 4, 1, 0], [0, 1, 1, 1]]),
)


@pytest.mark.parametrize(
    ("options", "features", "labels"),
    [
        ({"n_labels": 1}, ("weight", "sign", "dog"), {"cat": [1, 0, 0]}),
        ({"n_labels": -1}, ("cat", "weight", "sign"), {"dog": [0, 0, 1]}),
        ({"labels": ["sign"]}, ("cat", "weight", "dog"), {"sign": [0, 1, 1]}),
        ({"labels": ["dog", "cat"]}, ("weight", "sign"), {"dog": [0, 0, 1], "cat": [1, 0, 0]}),
    ],
)
def test_labels_are_chosen_by_name_or_count(options, features, labels):
    data = assign_roles(TABLE, ReadOptions(**options), guess=False).data
    assert data.feature_names == features
    assert data.X[:, features.index("weight")].tolist() == [2.5, 4, 1]
    assert (data.label_names, data.Y.T.tolist()) == (tuple(labels), list(labels.values()))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "does not say which columns are labels"),
        ({"labels": ["cat"], "n_labels": 1}, "both named and counted"),
        ({"labels": []}, "at least one"),
        ({"labels": ["dogs"]}, "Did you mean 'dog'"),
        ({"labels": ["dog", "dog"]}, "named 2 times"),
        ({"labels": TABLE.names}, "Leave some as features"),
        ({"labels": ["weight"]}, "row 1: the label 'weight' is 2.5"),
        ({"n_labels": -2}, "row 1: the label 'sign' is -1"),
        *(({"n_labels": count}, "cannot be its number of labels") for count in (0, 4, -9, 1.5, True)),
    ],
)
def test_a_wrong_choice_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        assign_roles(TABLE, ReadOptions(**options), guess=False)
