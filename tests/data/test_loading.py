import gzip
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from mlosr._core.checks import InputError
from mlosr.data.loading import load_dataset
from tests.conftest import needs

ARFF = b"@relation 'pets: -C 1'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute c {0,1}\n@data\n1,0,1\n"
NESTED = '<labels xmlns="urn:labels"><label name="c"><label name="b"/></label></labels>'


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_yeast_comes_with_the_package():
    data = load_dataset("yeast")
    assert (data.X.shape, data.X.dtype, data.Y.dtype) == ((2417, 103), np.float64, np.int64)
    assert data.label_names == tuple(f"Class{number}" for number in range(1, 15))
    assert data.Y.sum(axis=1).mean() == pytest.approx(4.237, abs=5e-4)


def test_yeast_holds_the_genes_of_an_independent_copy(shared):
    X, tags = load_svmlight_file(shared / "formats" / "libsvm_yeast_train.svm", multilabel=True)
    data = load_dataset("yeast")
    rows = np.argmax(X @ data.X.T, axis=1)
    np.testing.assert_allclose(data.X[rows], X.toarray(), atol=1e-5)
    assert [tuple(np.flatnonzero(labels)) for labels in data.Y[rows]] == tags


def test_a_name_wins_over_a_file_but_a_path_is_always_a_file():
    Path("yeast").write_bytes(ARFF)
    assert len(load_dataset("yeast").Y) == 2417
    assert len(load_dataset(Path("yeast")).Y) == len(load_dataset("./yeast").Y) == 1


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("Enorn", {}, r"Did you mean enron\?"),
        ("zzz", {}, "Use one of: spectra, .*goemotions"),
        ("absent.arff", {}, "There is no file absent.arff"),
        (Path("enron"), {}, "There is no file enron"),
        (Path(__file__).parent, {}, "is a folder without pictures"),
        (__file__.replace("test_loading", "test_catalogue"), {}, "not in a format that can be read"),
        ("yeast", {"n_labels": 3}, "comes with its labels"),
        ("spectra", {"n_labels": 3, "noise": 0.1}, "comes with its labels"),
        ("yeast", {"noise": 0.1}, "generated sets only"),
        ("a.csv", {"header": 0}, "header is 0. Use True or False"),
        ("a.csv", {"encoding": 1252}, "encoding is 1252. Give its name"),
        (None, {}, "Pass a data set's name or a path"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_wrong_source_is_explained(source, options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(source, **options)


@pytest.mark.parametrize("name", ["pets.arff", "pets-train.arff.gz"])
def test_options_outrank_the_mulan_list_which_outranks_the_header(name):
    Path(name).write_bytes(gzip.compress(ARFF) if name.endswith(".gz") else ARFF)
    assert load_dataset(name).label_names == ("a",)
    Path("pets.xml").write_text(NESTED, encoding="utf-16")
    assert load_dataset(name).label_names == ("b", "c")
    assert load_dataset(name, n_labels=-1).label_names == ("c",)
    assert load_dataset(name, labels="b").label_names == ("b",)


@pytest.mark.parametrize(
    ("xml", "message"),
    [
        (NESTED[:-3], "not valid XML .*line 1"),
        ("<labels/>", "does not name its labels"),
        ("<labels><label/></labels>", "does not name its labels"),
        (NESTED.replace('"c"', '"d"'), "lists the label 'd', which is not a column of pets.arff"),
        ('<!DOCTYPE labels [<!ENTITY e "c">]><labels><label name="&e;"/></labels>', "defines XML entities"),
    ],
)
def test_a_bad_mulan_list_is_explained(xml, message):
    Path("pets.arff").write_bytes(ARFF)
    Path("pets.xml").write_text(xml, encoding="utf-8")
    with pytest.raises(InputError, match=rf"pets\.xml .*{message}"):
        load_dataset("pets.arff")


@pytest.mark.parametrize(
    ("file", "shape"),
    [
        ("mat_XY_emotions.mat", (593, 72, 6)),
        ("mat_traintest_genbase.mat", (662, 1185, 27)),
        ("mat_v73_corel5k.mat", (5000, 499, 374)),
        ("libsvm_yeast_train.svm", (1500, 103, 14)),
        ("xc_bibtex_test.txt", (2515, 1836, 159)),
        ("meka_music_C6.arff", (592, 71, 6)),
        ("mulan_foodtruck.arff", (407, 21, 12)),
    ],
)
def test_public_files_have_their_published_shape(shared, file, shape):
    if "v73" in file:
        needs("h5py")
    data = load_dataset(shared / "formats" / file)
    assert (*data.X.shape, data.Y.shape[1]) == shape


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("meka_music_missing_labels.arff", "Every label .* is missing"),
        ("meka_solar_flare_multitarget.arff", "line 64: the label 'c-class' is '2'"),
    ],
)
def test_public_files_that_cannot_train_are_refused(shared, file, message):
    with pytest.raises(InputError, match=message):
        load_dataset(shared / "formats" / file)


def test_a_table_takes_its_options_as_keywords():
    Path("a.csv").write_text("Export\nnote;x;kind\nhi;1.500;a+b\nho;2.000;b\n", encoding="utf-8")
    data = load_dataset("a.csv", labels="kind", ignore="note", decimal=",", tag_separator="+", skip_rows=1)
    assert (data.X.tolist(), data.Y.tolist()) == ([[1500], [2000]], [[1, 1], [0, 1]])


def test_llog_as_a_file_draws_a_warning(shared):
    with pytest.warns(UserWarning, match="n_labels=-75"):
        load_dataset(shared / "data" / "llog" / "llog.arff")
