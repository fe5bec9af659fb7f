import json

import numpy as np
import pooch
import pytest
from scipy import sparse
from scipy.io import loadmat

from mlosr.data.catalogue import CATALOGUE
from mlosr.data.download import is_downloaded
from mlosr.data.loading import load_dataset
from tests.data.read_once import read_once

pytestmark = pytest.mark.usefixtures("catalogue_at_hand")


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.delattr(pooch, "HTTPDownloader")


@pytest.fixture
def published(shared):
    first, added = (
        json.loads((shared / "data" / name).read_text(encoding="utf-8"))
        for name in ("catalogue.json", "catalogue-additions.json")
    )
    archive = added["image"]["files"][0]
    archive["sha256"] = archive.pop("content_sha256")
    return first | added


def test_addresses_checksums_and_credits_are_the_published_ones(published):
    assert list(CATALOGUE) == list(published)
    for name, entry in CATALOGUE.items():
        assert (entry.credit, entry.licence) == (published[name]["credit"], published[name]["licence"])
        files = [{"file": f.name, "url": f.url, "sha256": f.sha256, "bytes": f.n_bytes} for f in entry.files]
        assert files == published[name]["files"]


@pytest.mark.slow
@pytest.mark.parametrize("name", list(CATALOGUE))
def test_each_set_loads_offline_with_its_published_shape(name, published):
    n_rows, n_features, n_labels = published[name]["rows_features_labels"]
    entry = CATALOGUE[name]
    assert is_downloaded(name)
    data = read_once(name)
    assert data.name == name
    assert data.X.shape == (n_rows, n_features or 1) == (entry.n_rows, entry.n_features)
    assert data.Y.shape == (n_rows, n_labels) == (entry.n_rows, entry.n_labels)
    assert (len(set(data.feature_names)), len(set(data.label_names))) == (n_features or 1, n_labels)
    assert (data.Y.dtype, np.unique(data.Y).tolist()) == (np.int64, [0, 1])
    assert set(entry.unknown_labels) < set(data.label_names)
    assert (entry.row_view == "text") == (data.feature_names == ("text",))
    assert entry.row_view != "words" or isinstance(data.X, sparse.csr_array)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "first_label"),
    [("llog", "Errors"), ("medical", "Class-0-593_70"), ("slashdot", "Entertainment"), ("scene", "beach")],
)
def test_labels_come_from_the_right_end_whatever_the_header_says(name, first_label):
    assert read_once(name).label_names[0] == first_label


@pytest.mark.parametrize(
    ("name", "file"), [("emotions", "emotions.arff"), ("corel5k", "Corel5k-sparse.arff")]
)
def test_labels_are_those_of_the_mulan_list(name, file, shared):
    assert read_once(name).label_names == load_dataset(shared / "data" / name / file).label_names


def test_emotions_equals_its_independent_matlab_copy(shared):
    copy = loadmat(shared / "formats" / "mat_XY_emotions.mat")
    data = read_once("emotions")
    np.testing.assert_allclose(data.X, copy["X"], atol=1e-6)
    np.testing.assert_array_equal(data.Y, copy["Y"])


def test_birds_joins_its_halves_and_keeps_the_location_a_category():
    X = read_once("birds").X
    assert X["audio-ssd1"][[0, 322]].tolist() == [0.016521, 0.132445]
    assert list(X.select_dtypes(exclude="number")) == ["location"]


def test_enron_labels_are_readable():
    assert {
        "A.A1 Company Business, Strategy, etc.",
        "B.B2 Forwarded email(s) including replies",
        "B.B13 Attachment(s)",
        "C.C9 alliances / partnerships",
        "D.D19 dislike / scorn",
    } < set(read_once("enron").label_names)


@pytest.mark.parametrize(
    ("name", "text", "tags"),
    [
        ("banking", "How long does it usually take to get a new pin?", {"how_long", "pin", "arrival", "new"}),
        ("goemotions", 'Three words, no subtlety. "Dude. Stop. Seriously." ', {"annoyance"}),
        ("banking77", "I am still waiting on my card?", {"card_arrival"}),
    ],
)
def test_raw_texts_keep_their_tags(name, text, tags):
    data = read_once(name)
    row = data.X["text"].tolist().index(text)
    assert {data.label_names[column] for column in np.flatnonzero(data.Y[row])} == tags


def test_banking77_has_its_training_half_first_and_one_intent_a_row():
    data = read_once("banking77")
    assert data.X["text"][[0, 10_003]].tolist() == [
        "I am still waiting on my card?",
        "How do I locate my card?",
    ]
    assert set(data.Y.sum(axis=1)) == {1}
    assert set(data.Y[10_003:].sum(axis=0)) == {40}


def test_a_project_is_its_title_and_description_with_its_common_tags():
    data = read_once("projects")
    assert data.X["text"][1].startswith("Rasoee. A powerful web and mobile application")
    tags = {data.label_names[column] for column in np.flatnonzero(data.Y[1])}
    assert {"api", "pytorch", "computer-vision"} < tags
    assert "food" not in data.label_names
    assert data.Y.sum(axis=0).min() == 20
