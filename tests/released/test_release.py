"""What the releases offered and stored keeps working."""

import inspect
import json
import pickle
import pkgutil
import shutil
import warnings
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.exceptions import InconsistentVersionWarning

from mlosr import load_dataset, run_benchmark, scan_files
from mlosr.cli import main
from mlosr.experiment.settings.file import from_json
from mlosr.experiment.settings.links import from_query

SAMPLES = Path(__file__).with_name("samples")
SECOND = SAMPLES / "924a13c"
FIRST_INTERFACE, DIGESTS, SECOND_INTERFACE, EXPECTED = (
    json.loads((SAMPLES / f"{name}.json").read_bytes())
    for name in ("interface", "digests", "924a13c/interface", "924a13c/review.expected")
)
LINK = (
    "v=1&data.name=stripes&data.rows=500&split.unknown=Spot&split.train_share=0.7&seed=3"
    "&slan.tau=0.9&slan.mu0=0.2&lsmm.lambda1=0.01"
)


@pytest.fixture(scope="module", params=[SAMPLES, SECOND], ids=["first", "second"])
def pickled(request):
    # scikit-learn warns of any pickle from another of its versions. The answers are what is checked.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return pickle.loads((request.param / "models.pickle").read_bytes())


@pytest.mark.parametrize("interface", [FIRST_INTERFACE, SECOND_INTERFACE], ids=["first", "second"])
def test_functions_and_classes_take_their_arguments_in_their_order(interface):
    for name in (name for name in interface if " " not in name):
        found = pkgutil.resolve_name(name)
        if isinstance(found, type) and issubclass(found, Exception):
            assert issubclass(found, ValueError)
            continue
        parameters = inspect.signature(found).parameters
        assert [one for one in interface[name] if one not in parameters] == [], name
        positional = [one for one, p in parameters.items() if p.kind is not p.KEYWORD_ONLY]
        released = [one for one in interface[name] if one in positional]
        assert positional[: len(released)] == released, name
        added = [p for one, p in parameters.items() if one not in interface[name]]
        assert [p.name for p in added if p.default is p.empty] == [], name


@pytest.mark.parametrize("interface", [FIRST_INTERFACE, SECOND_INTERFACE], ids=["first", "second"])
def test_commands_take_their_flags(interface):
    for name in (name for name in interface if " " in name):
        parameters = main.commands[name.split()[1]].params
        assert set(interface[name]) <= {
            flag for one in parameters for flag in (*one.opts, *one.secondary_opts)
        }


@pytest.mark.parametrize(
    "path", [SAMPLES / "settings-v1.json", SECOND / "settings.json"], ids=["first", "second"]
)
def test_a_settings_file_gives_its_results(path):
    command = ["run", str(path), "--part", "slan", "--part", "lsmm", "--json"]
    tables = json.loads(CliRunner().invoke(main, command).stdout)
    results = json.loads(path.with_suffix(".results.json").read_bytes())
    assert {name: list(table) for name, table in tables.items()} == {n: list(t) for n, t in results.items()}
    for name, table in results.items():
        for row, scores in table.items():
            assert tables[name][row] == pytest.approx(scores, abs=1e-6)


def test_its_link_holds_the_same_settings():
    settings = from_json((SAMPLES / "settings-v1.json").read_bytes(), "settings-v1.json")
    assert from_query(parse_qs(LINK)) == (settings, [])


@pytest.mark.parametrize("sample", [SAMPLES / "benchmark-v1", SECOND / "benchmark"], ids=["first", "second"])
def test_a_benchmark_folder_resumes_and_takes_another_method(sample, tmp_path):
    folder = Path(shutil.copytree(sample, tmp_path / "copy"))
    cells = {path: path.read_bytes() for path in folder.glob("cells/*")}
    released = pd.read_csv(sample / "results.csv")
    run_benchmark("slan", methods=["SLAN"], folder=folder)
    assert {path: path.read_bytes() for path in folder.glob("cells/*")} == cells
    assert len(pd.read_csv(folder / "results.csv").round(9).merge(released.round(9))) == len(released)

    splits = run_benchmark("slan", methods=["Always known"], folder=folder)
    assert set(splits["method"]) == {*released["method"], "Always known"}
    assert {path: path.read_bytes() for path in cells} == cells
    assert len(list(folder.glob("cells/*"))) == len(cells) + 2


@pytest.mark.parametrize("file", DIGESTS)
def test_a_file_keeps_its_digest(shared, file):
    result = CliRunner().invoke(main, ["info", str(shared / file), *DIGESTS[file]["options"], "--json"])
    assert json.loads(result.stdout)["digest"] == DIGESTS[file]["digest"]


def test_pickled_models_give_their_answers(pickled):
    assert len(pickled) >= 7
    for name, sample in pickled.items():
        if sample["expected"] is not None:
            answer = getattr(sample["model"], sample["method"])(sample["X"])
            scores = getattr(answer, "scores", answer)
            np.testing.assert_allclose(scores, sample["expected"], rtol=1e-6, atol=1e-9, err_msg=name)


def test_a_pickled_batch_detector_finds_the_rows_that_are_far_from_all_others(pickled):
    sample = pickled["BatchDetector"]
    X = sample["X"].copy()
    X[:30, :2] += 4
    scan = sample["model"].scan(X)
    assert scan.evidence_p_value <= 0.05
    assert scan.flagged(0.1)[:30].all()


@pytest.fixture(scope="module")
def review():
    review = scan_files(SECOND / "labelled.csv", SECOND / "batch.csv", labels="tags", ignore="status")
    review.load(SECOND / "review.json")
    return review


def test_a_review_file_accepts_its_rows(review):
    assert review.accepted == EXPECTED["accepted"]


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {path, *(key for name, item in items for key in keys_of(item, f"{path}/{name}"))}


def test_a_scans_json_has_every_key(review):
    assert keys_of(json.loads((SECOND / "scan.json").read_bytes())) <= keys_of(review.to_dict())


@pytest.mark.parametrize("name", ["kept.csv", "kept.xlsx"])
def test_a_kept_file_reads_with_its_rows_and_labels(name):
    data = load_dataset(SECOND / name, labels="tags")
    assert {"rows": len(data.Y), **dict(zip(data.label_names, data.Y.sum(axis=0), strict=True))} == EXPECTED[
        name
    ]
