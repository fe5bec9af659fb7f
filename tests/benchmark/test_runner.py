import json
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from scipy import sparse
from sklearn.model_selection import KFold

from mlosr import SLAN, Features, MLkNN, load_dataset, metrics, run_benchmark, slan_paper_split
from mlosr.benchmark import runner, tuning
from mlosr.benchmark.lineup import lineup
from mlosr.cli import main

OWN = """
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

FAR = 5

class Mine(KNeighborsClassifier):
    pass

class Distance:
    def fit(self, X, y):
        self.centre = X.mean(axis=0)
    def score_samples(self, X):
        return -np.linalg.norm(X - self.centre, axis=1) / FAR

class Broken(Mine):
    def fit(self, X, y):
        raise RuntimeError("out of luck")
"""


@pytest.fixture(scope="module")
def data():
    return load_dataset("spectra", n_rows=300, noise=0.2)


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own_methods.py").write_text(OWN, encoding="utf-8")
    return lambda name: f"{tmp_path / 'own_methods.py'}:{name}"


def command(*arguments):
    return CliRunner().invoke(
        main, ["benchmark", *map(str, arguments), "--jobs", "1"], catch_exceptions=False
    )


def stamps(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("cells/*.json")}


def test_the_slan_protocol_matches_the_public_interface(data):
    table = run_benchmark(
        "slan", datasets=[data], methods=["SLAN", "Always known"], repeats=2, random_state=5
    )
    table = table.set_index(["method", "split", "unknown_labels"])
    split = slan_paper_split(data, n_batch_labels=2, random_state=6)
    slan = SLAN().fit(split.X_train, split.Y_train)
    line, known = table.loc["SLAN", 1, 2], 1 - split.is_unknown.mean()
    assert line["ranking_loss"] == pytest.approx(
        metrics.ranking_loss(split.Y_test, slan.decision_function(split.X_test))
    )
    flagged = slan.predict_unknown(split.X_test)
    assert line["f_measure"] == pytest.approx(metrics.f_measure(split.is_unknown, flagged, positive="known"))
    assert table.loc[("Always known", 1, 2), "f_measure"] == pytest.approx(2 * known / (1 + known))
    assert table.loc["SLAN", 0].index.tolist() == [0, 2, 4]


def test_the_lsmm_protocol_is_ten_folds_with_pca_on_the_training_fold(data):
    table = run_benchmark("lsmm", datasets=[data], methods=["ML-KNN"])
    for fold, (train, test) in enumerate(KFold(10, shuffle=True, random_state=0).split(data.X)):
        pca = Features(kind="none", n_components=0.95).fit(data.X[train])
        scores = (
            MLkNN()
            .fit(pca.transform(data.X[train]), data.Y[train])
            .predict_proba(pca.transform(data.X[test]))
        )
        assert table["average_precision"][fold] == pytest.approx(
            metrics.average_precision(data.Y[test], scores)
        )


def test_tuning_sees_the_training_fold_only_and_passes_over_a_ruinous_penalty(monkeypatch):
    stripes, choices, choose = load_dataset("stripes"), [], tuning._best_penalties

    def watch(arguments, X, Y):
        choices.append((len(Y), choose(arguments, X, Y)["lambda1"]))
        return choose(arguments, X, Y)

    monkeypatch.setattr(tuning, "_best_penalties", watch)
    candidates = [{"lambda1": value, "lambda2": 1e-3} for value in (1e4, 0.01, 1e3)]
    monkeypatch.setattr(tuning, "candidate_penalties", lambda X: candidates)
    run_benchmark("lsmm", datasets=[stripes], methods=["ML-KNN-LSMM-SE"], repeats=1)
    assert choices == [(900, 0.01)]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_the_candidate_penalties_follow_the_features_total_variance(form):
    X = np.random.default_rng(0).normal(3, 5, (40, 6))
    authors, *scaled = tuning.candidate_penalties(form(X))
    assert authors == {"lambda1": 100, "lambda2": 0.001}
    assert [one["lambda1"] for one in scaled] == pytest.approx(
        X.var(axis=0).sum() * np.array([1, 0.03, 0.001])
    )


@pytest.mark.parametrize("protocol", ["slan", "lsmm"])
def test_every_method_runs(protocol):
    table = run_benchmark(protocol, datasets=[load_dataset("discs", n_rows=150)], repeats=1)
    assert set(table["method"]) == set(lineup(protocol))
    assert table["error"].isna().all()
    assert (table.groupby("method")["macro_auc"].first().dropna() > 0.7).all()


def test_methods_are_added_to_a_folder_and_other_changes_are_refused(tmp_path, own):
    folder = tmp_path / "run"
    command("slan", "--datasets", "discs", "--methods", "SLAN", "--repeats", 2, "-o", folder)
    before = stamps(folder)
    assert (
        command("slan", "--methods", f"slan,OC-SVM,{own('Mine')},{own('Distance')}", "-o", folder).exit_code
        == 0
    )
    assert before.items() < stamps(folder).items()
    results = pd.read_csv(folder / "results.csv")
    assert list(results) == ["dataset", "unknown_labels", "metric", "method", "mean", "std"]
    assert set(results["method"][results["metric"] == "f_measure"]) == {"SLAN", "OC-SVM", "Distance"}
    assert set(results["method"][results["metric"] == "coverage"]) == {"SLAN", "Mine"}

    before = stamps(folder)
    for change in (
        ["slan", "--repeats", 3],
        ["slan", "--seed", 1],
        ["slan", "--datasets", "spectra"],
        ["lsmm"],
    ):
        refused = command(*change, "-o", folder)
        assert refused.exit_code == 1
        assert "Only methods can be added" in refused.stderr
    with pytest.raises(ValueError, match="other content in discs"):
        run_benchmark("slan", datasets=[load_dataset("discs", noise=0.1)], folder=folder)
    assert "something other than a benchmark" in command("slan", "-o", tmp_path).stderr
    assert stamps(folder) == before


def test_a_failing_cell_is_recorded_and_the_rest_go_on(tmp_path, own):
    folder = tmp_path / "run"
    arguments = [
        "slan",
        "--datasets",
        "discs",
        "--methods",
        f"{own('Broken')},SLAN",
        "--repeats",
        2,
        "-o",
        folder,
    ]
    result = command(*arguments)
    assert result.exit_code == 1
    assert "Broken failed on 2 split(s) of discs: RuntimeError: out of luck" in result.stderr
    assert set(pd.read_csv(folder / "results.csv")["method"]) == {"SLAN"}
    before = stamps(folder)
    command(*arguments)
    assert stamps(folder) == before
    command(*arguments, "--retry-failed")
    assert {name.split("--")[1] for name, _ in stamps(folder).items() - before.items()} == {"Broken"}


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(tmp_path):
    arguments = ["slan", "--datasets", "yeast", "--methods", "iForest,Always known", "--repeats", "12"]
    launch = [
        sys.executable,
        "-c",
        "from mlosr.cli import main; main()",
        "benchmark",
        *arguments,
        "--jobs",
        "1",
    ]
    with psutil.Popen([*launch, "-o", str(tmp_path / "killed")], stdout=subprocess.DEVNULL) as process:
        while len(stamps(tmp_path / "killed")) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    before = stamps(tmp_path / "killed")
    assert len(before) < 24
    for name in ("killed", "whole"):
        command(*arguments, "-o", tmp_path / name)
    assert before.items() < stamps(tmp_path / "killed").items()
    assert (tmp_path / "killed" / "results.csv").read_bytes() == (
        tmp_path / "whole" / "results.csv"
    ).read_bytes()


def test_a_folder_on_ones_own_file_resumes_from_anywhere_and_follows_a_move(tmp_path, monkeypatch, data):
    table = pd.DataFrame(np.hstack([data.X[:60, :3], data.Y[:60, :2]]), columns=list("abcde"))
    table.to_csv(tmp_path / "mine.csv", index=False)
    folder, first = tmp_path / "run", ["--labels", "d,e", "--ignore", "a", "--repeats", 1]
    monkeypatch.chdir(tmp_path)
    command("lsmm", "--datasets", "mine.csv", *first, "--methods", "ML-KNN", "-o", folder)
    monkeypatch.chdir(folder)
    assert command("lsmm", "--methods", "BR-KNN", "-o", folder).exit_code == 0
    assert set(pd.read_csv(folder / "results.csv")["method"]) == {"ML-KNN", "BR-KNN"}

    (tmp_path / "elsewhere").mkdir()
    moved = (tmp_path / "mine.csv").rename(tmp_path / "elsewhere" / "mine.csv")
    refusal = command("lsmm", "--methods", "BR-KNN", "-o", folder).stderr
    assert f"cannot be read from {tmp_path / 'mine.csv'}. Give it again" in refusal
    command("lsmm", "--datasets", moved, *first, "--methods", "ML-KNN", "-o", folder)
    assert len(run_benchmark("lsmm", methods=["BR-KNN"], folder=folder)) == 2
    table[1:].to_csv(moved, index=False)
    assert "other content in" in command("lsmm", "--methods", "BR-KNN", "-o", folder).stderr


def test_a_folder_on_data_from_memory_asks_for_it(tmp_path, data):
    run_benchmark(
        "lsmm", datasets=[replace(data, name="mine")], methods=["ML-KNN"], repeats=1, folder=tmp_path
    )
    with pytest.raises(ValueError, match=r"data set mine is not a named set\. Give it again in datasets"):
        run_benchmark("lsmm", folder=tmp_path)


def test_a_cell_that_kills_its_worker_is_recorded_as_failed(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "run_tasks", lambda work, tasks, *_: ((task, None) for task in tasks))
    result = command("lsmm", "--datasets", "discs", "--methods", "HOMI", "--repeats", 2, "-o", tmp_path)
    assert result.exit_code == 1
    assert "HOMI failed on 2 split(s) of discs: Its worker died" in result.stderr
    assert len(stamps(tmp_path)) == 2


def test_a_new_folder_is_format_version_1(tmp_path):
    run_benchmark("lsmm", datasets=["discs"], methods=["ML-KNN"], repeats=1, folder=tmp_path)
    settings = json.loads((tmp_path / "benchmark.json").read_bytes())
    assert list(settings.pop("datasets")) == ["discs"]
    assert settings.pop("methods") == {"ML-KNN": {"definition": "ML-KNN", "note": ""}}
    assert settings.pop("catalogue_names") == {"discs": None}
    assert settings == {"version": 1, "protocol": "lsmm", "repeats": 1, "seed": 0}


def test_processes_and_a_cluster_give_the_results_of_a_serial_run(data, own, tmp_path):
    from distributed import LocalCluster

    # The workers start before the user's module is on any path, and the data is in no file.
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path / "dask",
    ) as cluster:
        experiment = {"datasets": [data], "methods": ["SLAN", "iForest", own("Distance")], "repeats": 3}
        on_cluster = run_benchmark("slan", **experiment, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= 9
    serial = run_benchmark("slan", **experiment)
    assert serial["error"].isna().all()
    pd.testing.assert_frame_equal(on_cluster, serial)
    pd.testing.assert_frame_equal(run_benchmark("slan", **experiment, n_jobs=2), serial)


def test_one_data_set_needs_no_list(data, tmp_path):
    table = run_benchmark("slan", datasets=data, methods="Always known", repeats=1)
    assert set(table["dataset"]) == {data.name}
    with pytest.raises(ValueError, match=r"absent\.csv"):
        run_benchmark("slan", datasets=tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["Oracle"]}, "Use one of: SLAN"),
        ({"methods": ["SLAN(0.5)"]}, "each argument needs a name"),
        ({"methods": ["SLAN(tau=print(1))"]}, "not a literal"),
        ({"methods": ["SLAN(tau=0.5"]}, "Check its brackets"),
        ({"methods": ["SLAN(taux=0.5)"]}, "Check the arguments"),
        ({"methods": ["SLAN=SLAN(tau=0.5)"]}, "Two methods are called SLAN"),
        ({"reference": "SLAN"}, "Pass a folder too"),
        ({"methods": [np.random.RandomState]}, "cannot join"),
        ({"repeats": 0}, "repeats is 0"),
        ({"datasets": ["discs", "discs"]}, "Two data sets"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        run_benchmark("slan", **{"datasets": ["discs"], **arguments})


@pytest.mark.parametrize(
    ("protocol", "method", "name"),
    [
        ("lsmm", "ML-KNN", "emotions"),
        ("lsmm", "ML-KNN", "birds"),
        ("lsmm", "ML-KNN", "image"),
        ("slan", "SLAN", "arts"),
    ],
)
def test_a_name_changes_no_figure_and_brings_no_published_one(data, tmp_path, protocol, method, name):
    sets = [replace(data, name=one) for one in (name, "mine")]
    run_benchmark(protocol, datasets=sets, methods=[method], repeats=1, folder=tmp_path)
    run_benchmark(protocol, datasets=sets[1:], methods=[method], folder=tmp_path)
    table = pd.read_csv(tmp_path / "comparison.csv", index_col="dataset")
    pd.testing.assert_frame_equal(*(table.loc[one].reset_index(drop=True) for one in (name, "mine")))
    assert table[["published_mean", "dataset_note"]].isna().all(axis=None)


@pytest.mark.usefixtures("catalogue_at_hand")
def test_a_catalogue_set_keeps_its_steps_and_figures_under_another_name(tmp_path):
    emotions = load_dataset("emotions")
    run_benchmark("lsmm", datasets=[replace(emotions, name="songs")], methods=["ML-KNN"], folder=tmp_path)
    table = pd.read_csv(tmp_path / "comparison.csv", index_col=["method", "metric"])
    line = table.loc["ML-KNN"].loc["average_precision"]
    assert (line["mean"], line["published_mean"]) == pytest.approx((0.716, 0.712), abs=1e-3)


def test_a_folder_that_went_by_the_name_resumes_with_the_steps_that_it_began_with(data, tmp_path):
    run = partial(run_benchmark, "lsmm", methods=["ML-KNN"], repeats=1, folder=tmp_path)
    begun = run(datasets=[replace(data, name="emotions", catalogue_name="emotions")])
    settings = json.loads((tmp_path / "benchmark.json").read_bytes())
    del settings["catalogue_names"]
    (tmp_path / "benchmark.json").write_text(json.dumps(settings), encoding="utf-8")
    resumed = run(datasets=[replace(data, name="emotions")], methods={"again": MLkNN()})
    assert resumed["ranking_loss"].tolist() == 2 * begun["ranking_loss"].tolist()
