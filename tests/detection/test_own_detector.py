from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from mlosr._core.checks import InputError
from mlosr.data.builtin import BUILT_IN
from mlosr.data.features import Features
from mlosr.data.splits import open_set_split
from mlosr.experiment.settings import Settings
from mlosr.methods import detectors, own_detectors
from tests.conftest import ROOT

EXAMPLE = ROOT / "docs" / "examples" / "own_detector.py"
MINE = """
class Seeded:
    def __init__(self, random_state=None): self.random_state = random_state
    def fit(self, X, y): pass
    def score_samples(self, X): pass
class Needy(Seeded):
    def __init__(self, depth): pass
class Mute:
    def fit(self, X, y): pass
instance = Seeded()
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_modules(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    files = {"mine": MINE, "theirs": MINE, "json": MINE, "broken": "1 / 0", "quits": "raise SystemExit"}
    for name, code in files.items():
        Path(f"{name}.py").write_text(code, encoding="utf-8")


def test_the_example_joins_the_table_and_finds_an_unseen_compound(monkeypatch):
    monkeypatch.setenv("MLOSR_DETECTORS", f"{EXAMPLE}:LeftOver\nmine:Seeded")
    table = detectors()
    assert list(table)[-3:] == ["reconstruction", "own-LeftOver", "own-Seeded"]
    method = table["own-LeftOver"]
    assert (method.title, method.sees_batch) == ("LeftOver", False)
    assert method.about.startswith("Flags a row")
    split = open_set_split(BUILT_IN["spectra"].load(), unknown_labels=BUILT_IN["spectra"].unknown_labels)
    scan = method.make_detector(Features()).fit(split.X_train, split.Y_train).scan(split.X_test)
    assert roc_auc_score(split.is_unknown, scan.scores) > 0.95


def test_the_example_takes_sparse_features():
    (method,) = own_detectors([f"{EXAMPLE}:LeftOver"]).values()
    Y = np.tile(np.eye(3, dtype=int), (10, 1))
    X = sparse.csr_array(np.column_stack([Y * np.linspace(0.9, 1.1, 30)[:, None], np.zeros(30)]))
    scan = method.make_detector(Features(kind="none")).fit(X, Y).scan(sparse.eye_array(4))
    assert scan.flagged(0.1).tolist() == [False, False, False, True]


@pytest.mark.parametrize("reference", ["mine:Seeded", "mine.py:Seeded", "sklearn.ensemble:IsolationForest"])
def test_a_file_or_an_installed_module_is_found_and_given_the_seed(reference):
    (method,) = own_detectors([reference, reference]).values()
    assert method.configured(Settings({"seed": 5})).make_detector(Features()).estimator[-1].random_state == 5


@pytest.mark.parametrize(
    ("references", "message"),
    [
        (["mine"], "not module:Class"),
        (["mine:"], "not module:Class"),
        (["absent:Seeded"], "No module named 'absent'"),
        (["absent.py:Seeded"], "no file absent.py"),
        (["broken:Seeded"], "ZeroDivisionError"),
        (["quits:Seeded"], "SystemExit"),
        (["json:Seeded"], "Rename json.py"),
        (["mine:Seded"], "no class Seded"),
        (["mine:instance"], "no class instance"),
        (["mine:Needy"], "work with no arguments"),
        (["mine:Mute"], "Mute has no score_samples"),
        (["mine:Seeded", "theirs:Seeded"], "Two detectors are called Seeded"),
    ],
)
def test_a_bad_reference_says_what_to_mend(references, message):
    with pytest.raises(InputError, match=message):
        own_detectors(references)
