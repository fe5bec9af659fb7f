import base64
import io
import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from mlosr import InputError, load_dataset, scan_files
from mlosr._core.cache import StageCache, caching
from mlosr._core.progress import listening
from mlosr.cli import main
from mlosr.data.encoders import dinov2
from mlosr.data.reading import ReadOptions, read_file
from mlosr.detection.unfamiliar_patches import familiar_patches
from mlosr.drawing.cards import Deck
from mlosr.experiment import Experiment, uploads
from mlosr.experiment.settings import Settings
from mlosr.scan import review_file
from tests.io.pictures import COLOURS, album, folder_of, saved, zip_of

FILES = album(["red", "green", "blue"])


@pytest.fixture
def encoded(dinov2_at_hand, monkeypatch):
    """Gains an item each time that a picture goes through the network."""
    calls, tokens = [], dinov2.DinoV2.tokens
    monkeypatch.setattr(dinov2.DinoV2, "tokens", lambda *given: calls.append(1) or tokens(*given))
    return calls


def read(files, **options):
    return read_file(zip_of(files), "mine.zip", ReadOptions(**options), guess=True)


@pytest.mark.parametrize("k", [0, 1])
def test_the_outputs_are_those_of_transformers(dinov2_at_hand, k):
    reference = json.loads(Path(__file__).with_name("dinov2_reference.json").read_text(encoding="utf-8"))
    y, x = np.mgrid[:126, :126]
    bands = [(x * (k + 2) + y) % 256, 3 * y * (k + 1) % 256, 255 * ((x // 14 + y // 14 + k) % 2)]
    pixels, expected = np.dstack(bands).astype(np.uint8), np.array(reference["outputs"][k])
    tokens = dinov2.load().tokens(pixels)
    found = tokens[reference["tokens"]]
    cosines = (
        (found * expected).sum(axis=1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)
    )
    assert cosines.min() > 0.9999
    files = {"a/1.png": saved(Image.fromarray(pixels)), "b/1.png": FILES["1.png"]}
    joined = np.concatenate([tokens[0], tokens[1:].mean(axis=0)])
    np.testing.assert_allclose(read(files).data.X[0], joined / np.linalg.norm(joined), atol=1e-5)


def test_each_picture_is_encoded_once_and_an_uploads_vectors_leave_with_it(encoded, tmp_path):
    cache, filters = StageCache(10**8), list(warnings.filters)
    with caching(cache, "visitor"):
        whole = read(FILES).data
        part = read({"a/x.png": FILES["3.png"], "b/y.png": FILES["1.png"]}).data
    assert (len(encoded), whole.X.shape, warnings.filters) == (3, (3, 768), filters)
    np.testing.assert_array_equal(part.X, whole.X[[2, 0]])
    cache.discard("visitor")
    assert cache.n_bytes == 0
    assert [path.name for path in (tmp_path / "downloads").iterdir()] == ["dinov2"]


def test_encoding_can_be_cancelled(encoded, monkeypatch):
    def cancel(task, done):
        if task.startswith("Reading the pictures") and done:
            raise LookupError

    monkeypatch.setattr("mlosr.io.formats.picture.n_threads", lambda: 1)
    with listening(cancel), pytest.raises(LookupError):
        read(album(["red", "blue"] * 10, seed=7))
    assert len(encoded) == 8


def test_without_the_weights_or_a_network_it_says_what_to_do(offline_hub, tmp_path):
    dinov2.load.cache_clear()
    folder = folder_of(FILES, tmp_path / "mine")
    with pytest.raises(InputError, match=r"`mlosr fetch dinov2` when online.*encoder='colours'"):
        load_dataset(folder)
    assert "--encoder colours" in CliRunner().invoke(main, ["info", str(folder)]).stderr
    assert load_dataset(folder, encoder="colours").X.shape == (3, 294)
    lines = "".join(f'{row}.png,red,"{[row + 0.5] * 8}"\n' for row in (1, 2, 3))
    assert read(FILES | {"labels.csv": f"file,tags,embedding\n{lines}"}).data.X.shape == (3, 8)


def test_the_command_fetches_it(dinov2_at_hand, offline_hub):
    assert CliRunner().invoke(main, ["fetch", "dinov2"]).stdout == f"dinov2: {dinov2_at_hand}\n"


def test_a_link_names_the_encoder_and_one_that_does_not_is_for_colours(dinov2_at_hand, monkeypatch):
    reading = read(FILES)
    link = uploads.to_setting(reading.options)
    assert uploads.from_setting(link, zip_of(FILES), "mine.zip").encoder == "dinov2"
    assert uploads.from_setting(['labels=["tags"]'], zip_of(FILES), "mine.zip").encoder == "colours"
    assert uploads.from_setting([], b"x,tags\n", "mine.csv").encoder is None
    # Another processor rounds differently.
    rounded = read(FILES)
    rounded.data.X[:] += 1e-7
    assert rounded.digest == reading.digest != read(FILES | {"1.png": FILES["2.png"]}).digest


@pytest.mark.slow
def test_a_review_by_colours_opens_under_the_network_and_no_group_is_named_by_a_dimension(
    dinov2_at_hand, tmp_path
):
    old = folder_of(album(["red", "green"] * 12), tmp_path / "old")
    files = album(["red", "green"] * 3 + ["blue"] * 10, 1, table=False)
    new = folder_of(files, tmp_path / "new")
    by_colours = scan_files(old, new, encoder="colours", warn=False)
    by_colours.dismiss([1])
    by_colours.save(tmp_path / "review.json")
    review = scan_files(old, new, warn=False)
    groups = [*review.scan.candidates, *review.scan.leads]
    assert {group.top_features for group in groups} == {()}
    assert review.load(tmp_path / "review.json").startswith("Restored")
    saved_review = review_file.from_json((tmp_path / "review.json").read_bytes(), "review.json")
    assert review.state.decisions == saved_review.decisions
    (new / "1.png").unlink()
    assert "only under it" in scan_files(old, new, warn=False).load(tmp_path / "review.json")


@pytest.mark.slow
def test_a_public_sets_sample_is_encoded_alone_and_kept_on_disk(catalogue_at_hand, encoded, monkeypatch):
    data, colours = load_dataset("image", encoder="dinov2", n_rows=24), load_dataset("image", n_rows=24)
    assert (data.X.shape, colours.X.shape, data.pictures) == ((24, 768), (24, 294), colours.pictures)
    assert len(encoded) <= 24
    monkeypatch.delattr(dinov2, "load")
    settings = Settings(
        {"data.name": "image", "data.sample": 24, "split.unknown": [], "features.encoder": True}
    )
    np.testing.assert_array_equal(Experiment.open(settings).problem.data.X, data.X)


def test_the_shading_lies_where_the_picture_is_unfamiliar(dinov2_at_hand):
    pixels = np.asarray(
        Image.open(io.BytesIO(FILES["2.png"])).resize((126, 126), Image.Resampling.BICUBIC)
    ).copy()
    pixels[:42, 84:] = 255 * (np.indices((42, 42)).sum(axis=0) // 4 % 2)[..., None]
    files = {f"a/{name}": file for name, file in album(["green"] * 10, table=False).items()}
    data = read(files | {"b/odd.png": saved(Image.fromarray(pixels))}).data
    familiar = familiar_patches(data.patches[:10])
    novelty = familiar.novelty(data.patches[10]).reshape(9, 9)
    assert np.median(novelty[:3, 6:]) > novelty[5:].max()
    known, odd = Deck(data, "photo", np.arange(11), familiar=familiar, training_rows=range(10)).cards([0, 10])
    assert "shaded" not in known
    assert base64.b64decode(odd["photo"]) == data.pictures[10]
    red, green, _ = np.asarray(Image.open(io.BytesIO(base64.b64decode(odd["shaded"]))))[:35, 91:].mean(
        axis=(0, 1)
    )
    assert red > green + 100
    assert familiar_patches([data.patches[0]] * 5) is None


def test_no_group_of_pictures_is_named_by_a_dimension_of_their_own_embedding(tmp_path):
    def folder(name, colours, seed):
        vectors = np.random.default_rng(seed).normal([[*COLOURS[one]] * 3 for one in colours], 20).tolist()
        lines = "".join(
            f'{n + 1}.png,{one if not seed else ""},"{vectors[n]}"\n' for n, one in enumerate(colours)
        )
        return folder_of(album(colours) | {"labels.csv": f"file,tags,clip\n{lines}"}, tmp_path / name)

    old, new = folder("old", ["red", "green"] * 30, 0), folder("new", ["red", "green"] * 8 + ["blue"] * 12, 1)
    assert [group.top_features for group in scan_files(old, new, warn=False).scan.candidates] == [()]
