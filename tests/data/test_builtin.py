import numpy as np
import pytest
from sklearn.datasets import load_digits

from mlosr import load_dataset, open_set_split
from mlosr.data.builtin import BUILT_IN

GENERATED = [name for name, source in BUILT_IN.items() if source.generated]


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_set_opens_on_a_split_with_enough_of_everything(name):
    split = open_set_split(load_dataset(name), unknown_labels=BUILT_IN[name].unknown_labels)
    assert len(split.train_rows) >= 300
    assert min(split.is_unknown.sum(), (~split.is_unknown).sum()) >= 50
    assert split.Y_train.any(axis=0).all()


@pytest.mark.parametrize("name", GENERATED)
def test_noise_moves_the_features_and_leaves_the_labels(name):
    clean, again, noisy = (BUILT_IN[name].load(300, noise) for noise in (0, 0, 0.2))
    assert clean.X.shape == (300, len(clean.feature_names))
    np.testing.assert_array_equal(clean.X, again.X)
    np.testing.assert_array_equal(clean.Y, noisy.Y)
    assert 0.1 < np.std((noisy.X - clean.X)[:, :2]) < 0.22


def test_a_collage_holds_exactly_the_digits_that_label_it():
    data, digits = load_dataset("digits"), load_digits()
    digit_of = {
        (image / 16).tobytes(): digit for image, digit in zip(digits.images, digits.target, strict=True)
    }
    assert len(data.Y) == 2000
    assert set(data.Y.sum(axis=1)) == {1, 2, 3}
    for row, labels in zip(data.X, data.Y, strict=True):
        tiles = [tile for tile in np.hsplit(row.reshape(8, 24), 3) if tile.any()]
        assert sorted(digit_of[tile.tobytes()] for tile in tiles) == np.flatnonzero(labels).tolist()


def test_a_clean_spectrum_is_a_sum_of_as_many_signatures_as_there_are_compounds():
    data = BUILT_IN["spectra"].load(200, 0)
    assert np.linalg.matrix_rank(data.X) == len(data.label_names)
