import hashlib
import pickle
from dataclasses import replace

import numpy as np
import pytest

from mlosr import Dataset, InputError, load_dataset, metrics
from mlosr.data.catalogue import CATALOGUE, RemoteFile
from mlosr.data.download import cache_folder, fetch, is_downloaded
from mlosr.experiment import Experiment
from mlosr.experiment.detect import scan_rows
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from tests.data.local_server import serving_toy_set
from tests.io.pictures import colours_of, plain, zip_of

NEEDED = {"a.csv": b"name,sun,sea\n1.jpg,1,0\n2.jpg,0,1\n", "1.jpg": plain("red"), "2.jpg": plain("blue")}


def packed(files):
    return zip_of({f"top/{name}": content for name, content in files.items()})


@pytest.fixture
def server(monkeypatch):
    image = CATALOGUE["image"]
    with serving_toy_set(monkeypatch) as server:
        checksum = hashlib.sha256(b"".join(NEEDED.values())).hexdigest()
        file = RemoteFile("toy.zip", f"{server.url}/toy.zip", checksum, len(packed(NEEDED)), tuple(NEEDED))
        monkeypatch.setitem(CATALOGUE, "toy", replace(image, files=(file,)))
        server.files["toy.zip"] = packed({"README": "One file more"} | NEEDED)
        yield server


def test_a_zip_is_checked_by_its_contents_and_its_pictures_are_read_once(server, monkeypatch):
    assert not is_downloaded("toy")
    first = load_dataset("toy")
    assert (first.label_names, colours_of(first.pictures)) == (("sun", "sea"), ["red", "blue"])
    assert is_downloaded("toy")
    fetch("toy")
    assert server.requested == ["toy.zip"]
    monkeypatch.delattr("mlosr.io.formats.picture.read_picture")
    np.testing.assert_equal(vars(load_dataset("toy")), vars(first))


def test_damaged_files_at_hand_are_replaced(server):
    first = load_dataset("toy")
    for path in (cache_folder() / "toy").iterdir():
        path.write_bytes(path.read_bytes()[:300])
    np.testing.assert_equal(vars(load_dataset("toy")), vars(first))


@pytest.mark.parametrize("content", [packed(NEEDED | {"2.jpg": plain("green")}), packed({"b": ""}), b"<p>"])
def test_a_wrong_download_is_refused_and_not_kept(server, content):
    server.files["toy.zip"] = content
    with pytest.raises(InputError, match="wrong checksum"):
        load_dataset("toy")
    assert not list((cache_folder() / "toy").iterdir())


def test_pictures_are_one_a_row_or_none():
    data = Dataset(np.eye(2), np.eye(2), ("x", "y"), ("a", "b"))
    with pytest.raises(InputError, match="a picture for each row"):
        replace(data, pictures=(b"",))
    del vars(data)["pictures"]
    assert pickle.loads(pickle.dumps(data)).pictures is None


@pytest.mark.slow
@pytest.mark.usefixtures("catalogue_at_hand")
def test_the_figures_for_hidden_sunsets_hold():
    experiment = Experiment.open(Settings({"data.name": "image"}))
    split = experiment.problem.split
    assert (split.unknown_labels, experiment.source.row_view) == (("sunset",), "photo")
    assert metrics.auroc(split.is_unknown, run_slan(experiment).unknown_scores) == pytest.approx(
        0.78, abs=0.01
    )
    assert metrics.auroc(split.is_unknown, scan_rows(experiment, "batch").scores) >= 0.92
