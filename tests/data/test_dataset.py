import numpy as np
import pytest

from mlosr import Dataset
from mlosr._core.checks import InputError


@pytest.mark.parametrize(
    ("label_names", "message"),
    [
        (("a", "b"), r"shape \(4, 3\), but label_names has length 2"),
        (("a", "b", "c", "d"), "label_names has length 4"),
        (("a", "b", "a"), "Several labels are named 'a'"),
    ],
)
def test_each_label_needs_a_name_of_its_own(label_names, message):
    with pytest.raises(InputError, match=message):
        Dataset(np.zeros((4, 1)), np.eye(4, 3), ("x",), label_names)
