"""What the first release offered and stored keeps working."""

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

from mlosr import run_benchmark
from mlosr.cli import main
from mlosr.workbench.settings.file import from_json
from mlosr.workbench.settings.links import from_query

SAMPLES = Path(__file__).with_name("samples")
INTERFACE, DIGESTS, RESULTS = (
    json.loads((SAMPLES / f"{name}.json").read_bytes())
    for name in ("interface", "digests", "settings-v1.results")
)
LINK = (
    "v=1&data.name=stripes&data.rows=500&split.unknown=Spot&split.train_share=0.7&seed=3"
    "&slan.tau=0.9&slan.mu0=0.2&lsmm.lambda1=0.01"
)
MODELS = ["SLAN", "SLAN on text", "MLkNN with LSMM", "BRkNN", "LIFT", "RowDetector"]


@pytest.fixture(scope="module")
def pickled():
    # scikit-learn warns of any pickle from another of its versions. The answers are what is checked.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        return pickle.loads((SAMPLES / "models.pickle").read_bytes())


@pytest.mark.parametrize("name", [name for name in INTERFACE if " " not in name])
def test_a_function_or_class_takes_its_arguments_in_their_order(name):
    found = pkgutil.resolve_name(name)
    if isinstance(found, type) and issubclass(found, Exception):
        assert issubclass(found, ValueError)
        return
    parameters = inspect.signature(found).parameters
    assert [one for one in INTERFACE[name] if one not in parameters] == []
    positional = [one for one, p in parameters.items() if p.kind is not p.KEYWORD_ONLY]
    released = [one for one in INTERFACE[name] if one in positional]
    assert positional[: len(released)] == released
    added = [p for one, p in parameters.items() if one not in INTERFACE[name]]
    assert [p.name for p in added if p.default is p.empty] == []


@pytest.mark.parametrize("name", [name for name in INTERFACE if " " in name])
def test_a_command_takes_its_flags(name):
    parameters = main.commands[name.split()[1]].params
    assert set(INTERFACE[name]) <= {flag for one in parameters for flag in (*one.opts, *one.secondary_opts)}


def test_a_settings_file_gives_its_results():
    command = ["run", str(SAMPLES / "settings-v1.json"), "--part", "slan", "--part", "lsmm", "--json"]
    tables = json.loads(CliRunner().invoke(main, command).stdout)
    assert {name: list(table) for name, table in tables.items()} == {n: list(t) for n, t in RESULTS.items()}
    for name, table in RESULTS.items():
        for row, scores in table.items():
            assert tables[name][row] == pytest.approx(scores, abs=1e-6)


def test_its_link_holds_the_same_settings():
    settings = from_json((SAMPLES / "settings-v1.json").read_bytes(), "settings-v1.json")
    assert from_query(parse_qs(LINK)) == (settings, [])


def test_a_benchmark_folder_resumes_and_takes_another_method(tmp_path):
    folder = Path(shutil.copytree(SAMPLES / "benchmark-v1", tmp_path / "copy"))
    cells = {path: path.read_bytes() for path in folder.glob("cells/*")}
    run_benchmark("slan", methods=["SLAN", "iForest"], folder=folder)
    assert {path: path.read_bytes() for path in folder.glob("cells/*")} == cells
    released = pd.read_csv(SAMPLES / "benchmark-v1" / "results.csv")
    assert len(pd.read_csv(folder / "results.csv").round(9).merge(released.round(9))) == len(released)

    splits = run_benchmark("slan", methods=["Always known"], folder=folder)
    assert set(splits["method"]) == {"SLAN", "iForest", "Always known"}
    assert {path: path.read_bytes() for path in cells} == cells
    assert len(list(folder.glob("cells/*"))) == len(cells) + 2


@pytest.mark.parametrize("file", DIGESTS)
def test_a_file_keeps_its_digest(shared, file):
    result = CliRunner().invoke(main, ["info", str(shared / file), *DIGESTS[file]["options"], "--json"])
    assert json.loads(result.stdout)["digest"] == DIGESTS[file]["digest"]


@pytest.mark.parametrize("name", MODELS)
def test_a_pickled_model_gives_its_answers(pickled, name):
    sample = pickled[name]
    answer = getattr(sample["model"], sample["method"])(sample["X"])
    np.testing.assert_allclose(getattr(answer, "scores", answer), sample["expected"], rtol=1e-6, atol=1e-9)


def test_a_pickled_batch_detector_finds_the_rows_that_are_far_from_all_others(pickled):
    assert set(pickled) == {*MODELS, "BatchDetector"}
    sample = pickled["BatchDetector"]
    X = sample["X"].copy()
    X[:30, :2] += 4
    scan = sample["model"].scan(X)
    assert scan.evidence_p_value <= 0.05
    assert scan.flagged(0.1)[:30].all()
