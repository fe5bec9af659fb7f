"""A researcher's own methods, and ours with other arguments."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import average_precision_score, roc_auc_score, roc_curve
from sklearn.neighbors import NearestNeighbors

from mlosr import SLAN, BatchDetector, Features, load_dataset, run_benchmark, slan_paper_split
from mlosr.benchmark.entries import method_entries
from mlosr.benchmark.lineup import name_of, named_competitors
from mlosr.benchmark.notation import parse_method, split_methods
from mlosr.cli import main
from mlosr.methods import METHODS


class Mine:
    def __init__(self, k=1):
        self.k = k

    def fit(self, X, y):
        self.index = NearestNeighbors(n_neighbors=self.k).fit(X)
        return self

    def score_samples(self, X):
        return -self.index.kneighbors(X)[0].mean(axis=1)


@pytest.fixture(scope="module")
def data():
    return load_dataset("spectra", n_rows=200, noise=0.3)


def test_configured_instances_run_under_their_names_with_their_arguments(data):
    methods = {"mine": Mine(k=5), "tight": SLAN(tau=0.5), "no α": SLAN(alpha=0), "no β": "SLAN(beta=0)"}
    table = run_benchmark("slan", datasets=[data], methods=methods, repeats=1)
    assert table["error"].isna().all()
    lines = table.query("unknown_labels == 4").set_index("method")
    assert set(lines.index) == set(methods)
    split = slan_paper_split(data, n_batch_labels=4, random_state=0)
    scores = -SLAN(tau=0.5).fit(split.X_train, split.Y_train).score_samples(split.X_test)
    false_alarms, detected, _ = roc_curve(split.is_unknown, scores, drop_intermediate=False)
    assert lines.loc["tight", ["auroc", "aupr", "fpr_at_95_tpr"]].tolist() == pytest.approx(
        [
            roc_auc_score(split.is_unknown, scores),
            average_precision_score(split.is_unknown, scores),
            false_alarms[detected >= 0.95][0],
        ]
    )


def test_a_batch_detector_is_marked_and_sees_only_the_batch_that_it_is_scored_on(data):
    table = run_benchmark("slan", datasets=[data], methods=[("ours", BatchDetector())], repeats=1)
    assert set(table["method_note"]) == {"sees the test rows' features"}
    split = slan_paper_split(data, n_batch_labels=2, random_state=0)
    features = Features(kind="none").fit(split.X_train)
    scan = BatchDetector().fit(features.transform(split.X_train), split.Y_train).scan(split.X_test)
    auroc = table.set_index("unknown_labels")["auroc"][2]
    assert auroc == pytest.approx(roc_auc_score(split.is_unknown, scan.scores))


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_every_method_of_the_table_enters_by_its_key_and_its_name(method):
    assert len(method_entries("slan", [method.key, name_of(method)])) == 1


def test_a_list_of_methods_is_split_outside_brackets_and_quotes():
    texts = ["SLAN", "α = 0=SLAN(alpha=0, kernel='a,)')", r"C:\old (2)\mine.py:Mine(sizes=[1, 2])"]
    assert split_methods(",".join(texts)) == texts
    assert [tuple(parse_method(text)) for text in texts] == [
        ("", "SLAN", {}),
        ("α = 0", "SLAN", {"alpha": 0, "kernel": "a,)"}),
        ("", r"C:\old (2)\mine.py:Mine", {"sizes": [1, 2]}),
    ]


def test_a_folder_keeps_its_reference_and_refuses_another_method_under_a_used_name(tmp_path):
    def run(methods, *options):
        arguments = ["--datasets", "discs", "--repeats", "2", "--jobs", "1", "-o", str(tmp_path)]
        return CliRunner().invoke(main, ["benchmark", "slan", "--methods", methods, *arguments, *options])

    assert run(f"mine={__name__}:Mine(k=5)", "--reference", "mine").exit_code == 0
    assert run("Always known").exit_code == 0
    assert set(pd.read_csv(tmp_path / "comparison.csv")["reference"].dropna()) == {"mine"}
    assert json.loads((tmp_path / "benchmark.json").read_bytes())["version"] == 1
    assert "mine was run as Mine(k=5), not Mine(k=9)" in run(f"mine={__name__}:Mine(k=9)").output


def test_tuned_slan_keeps_the_defaults_where_the_rows_are_too_few_to_hide_a_label(data):
    X, Y, X_test = data.X[:20], data.Y[:20], data.X[20:]
    tuned = named_competitors("slan")["SLAN-tuned"].run(X, Y, X_test, 0)
    assert tuned.unknown_scores == pytest.approx(-SLAN().fit(X, Y).score_samples(X_test))


def test_a_fall_back_to_the_defaults_is_in_the_cells_and_the_tables(data, tmp_path, monkeypatch):
    winners = iter([0, 1, 0])

    def fit(search, X, Y):
        search.best_index_, search.best_params_ = next(winners), {"beta": 1}
        return search

    monkeypatch.setattr("mlosr.OpenSetSearchCV.fit", fit)
    for methods in (["SLAN-tuned"], ["SLAN"]):
        splits = run_benchmark("slan", datasets=[data], methods=methods, repeats=3, folder=tmp_path)
    assert splits.dropna(subset="kept_defaults").groupby("split")["kept_defaults"].max().tolist() == [1, 0, 1]
    for name in ("comparison.md", "comparison.tex"):
        table = (tmp_path / name).read_text(encoding="utf-8")
        assert "d=2" in table
        assert "fell back to the defaults" in table
