"""What leaves the app gives back what the page showed."""

import io
import json
import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from mlosr import InputError, scoring
from mlosr.experiment.export import file_stem
from mlosr.experiment.export.script import to_script
from mlosr.experiment.export.tables import embedding_coordinates, metric_tables, per_row
from mlosr.io.spreadsheets import to_csv
from tests.app.driver import give, said, words
from tests.app.files import CLEAN, LABELS, changed, opened, table

pytestmark = pytest.mark.usefixtures("shared_fits")

TWO_TABLES = json.dumps({"train": table().to_dict("records"), "test": table(50).to_dict("records")}).encode()
GUESSED = {
    "a stray cell": changed(7, "x", "<0.01"),
    "a stray cell and a gap": changed([7, 9], "x", ["<0.01", ""]),
    "blank labels": changed([7, 9], LABELS, ""),
    "decimal commas": table().to_csv(index=False, sep=";", decimal=",", float_format="%.3f").encode(),
    "no header": table().to_csv(index=False, header=False).encode(),
}


@pytest.mark.parametrize("content", GUESSED.values(), ids=GUESSED)
def test_the_script_spells_out_the_apps_guesses(content, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = opened(content, {"data.sample": 100})
    experiment.upload.check_explicit_options(content)
    (tmp_path / "mine.csv").write_bytes(content)
    (tmp_path / "script.py").write_text(to_script(experiment, "slan"), encoding="utf-8")
    scripted, shown = runpy.run_path("script.py")["tables"], metric_tables(experiment, ["slan"])[0]
    for name, rows in scripted.items():
        for row, scores in rows.items():
            assert scores == pytest.approx(shown[name][row])


def test_the_script_leaves_out_the_detectors_that_the_page_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    experiment = opened(CLEAN, {"split.unknown": LABELS[1:]})
    (tmp_path / "mine.csv").write_bytes(CLEAN)
    (tmp_path / "script.py").write_text(to_script(experiment, "detect"), encoding="utf-8")
    scripted = runpy.run_path("script.py")["tables"]["detectors"]
    shown = metric_tables(experiment, ["detect"])[0]["detectors"]
    assert "SLAN" not in scripted
    assert shown.keys() - scripted.keys() == {"Chance", "Always known", "Always unknown"}


@pytest.mark.parametrize(
    ("name", "stem"), [("März 2.csv", "März_2"), ('{a}"b.csv', "a_b"), ("?.csv", "upload")]
)
def test_downloads_are_named_after_the_upload(name, stem):
    assert file_stem(opened(CLEAN, name=name)) == stem


def test_the_script_saves_its_figures_even_with_no_label_hidden(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_bytes(CLEAN)
    exec(to_script(opened(CLEAN, {"split.unknown": []}), "slan"), {"__name__": "__main__"})
    assert [path.name for path in tmp_path.glob("*.html")] == ["mine_slan_residuals.html"]


@pytest.mark.parametrize(
    ("page", "settings", "offered"),
    [
        ("compare", {}, ["Settings"]),
        ("data", {}, ["Settings", "Python", "Per-row"]),
        (
            "sweep",
            {"sweep.x": "knn.n_neighbors", "sweep.splits": 1},
            ["Settings", "Python", "Per-row", "Embeddings"],
        ),
    ],
)
def test_a_page_offers_the_results_of_its_own_method(visit, page, settings, offered):
    app = visit(page, {"data.name": "discs", "data.rows": 100, "lsmm.max_iter": 1} | settings)
    app.session_state["away"] = True
    labels = [button.label.split()[0] for button in app.run().download_button]
    assert [label for label in labels if label in ("Settings", "Python", "Per-row", "Embeddings")] == offered


def test_a_guess_that_no_option_spells_out_is_refused():
    with pytest.raises(InputError, match="A script makes no guesses"):
        opened(TWO_TABLES, name="mine.json").upload.check_explicit_options(TWO_TABLES)


@pytest.mark.parametrize(
    ("content", "name", "label", "reason"),
    [
        (TWO_TABLES, "mine.json", "Python script", "several keys"),
        (CLEAN, "mine.csv", "Per-row", "two known labels"),
    ],
    ids=["script", "rows"],
)
def test_a_download_that_fails_says_why(visit, content, name, label, reason):
    app = give(visit("data", {"data.name": "upload", "split.unknown": LABELS[1:]}), content, name)

    def click(start):
        app.session_state["away"] = True
        app.run()
        app.session_state["away"] = True
        return next(one for one in app.download_button if one.label.startswith(start)).click().run()

    assert reason in words(click(label).error)
    assert not click("Settings").error


def test_the_per_row_file_gives_back_every_table():
    experiment = opened(CLEAN, {"split.unknown": ["e"], "view.rows": "known", "detect.false_alarms": 0.2})
    parts = ["slan", "lsmm", "detect"]
    shown = metric_tables(experiment, parts)[0]
    rows = pd.read_csv(io.BytesIO(to_csv(per_row(experiment, parts))))
    unknown = rows["is unknown"].to_numpy()

    def classification(method, kept, predict):
        Y, scores = (
            rows.loc[kept, [f"{prefix}: {label}" for label in LABELS[:3]]].to_numpy()
            for prefix in ("true", f"{method}: label score")
        )
        found = scoring.classification_scores(Y, scores, predict(scores))
        assert found["macro_auc"] == pytest.approx(sk.roc_auc_score(Y, scores))
        return found

    def detection(method):
        scores, flagged = (rows[f"{method}: {column}"].to_numpy() for column in ("score", "flagged"))
        return scoring.detection_scores(unknown, scores, flagged)

    always = {
        f"Always {kind}": scoring.constant_answer(unknown, flag=kind == "unknown")
        for kind in ("known", "unknown")
    }
    detectors = [name.removesuffix(": p-value") for name in rows if name.endswith(": p-value")]
    again = {
        "recognition": {
            "SLAN": detection("SLAN's vote"),
            "Always known": always["Always known"],
            "Chance, as many flags": scoring.chance(unknown, rows["SLAN's vote: flagged"].mean()),
        },
        "classification": {
            f"{method}, {name}": classification(method, kept, predict)
            for name, kept in (("known-only", ~unknown), ("all rows", slice(None)))
            for method, predict in (("SLAN", lambda s: s >= 0), ("Frequency", lambda s: s > 0.5))
        },
        "neighbours": {name: classification(name, ~unknown, lambda s: s > 0) for name in shown["neighbours"]},
        "detectors": {name: detection(name) for name in detectors}
        | always
        | {"Chance": scoring.chance(unknown, rows["false alarms accepted"][0])},
    }
    for name, lines in shown.items():
        assert again[name].keys() == lines.keys()
        for line, scores in lines.items():
            assert again[name][line] == pytest.approx(scores, nan_ok=True)


@pytest.mark.parametrize("protocol", [False, True])
def test_an_exported_row_is_the_files_row(protocol):
    experiment = opened(CLEAN, {"data.sample": 110, "split.protocol": protocol})
    rows = per_row(experiment, [])["row"]
    assert np.array_equal(table()["place"][rows - 1], experiment.problem.split.X_test[:, 0])
    assert set(embedding_coordinates(experiment)["row"]) == set(rows)


def test_rows_keep_their_numbers_where_the_protocol_drops_some():
    experiment = opened(CLEAN, {"split.protocol": True})
    data = experiment.source.data
    Y = np.column_stack([data.Y, np.ones(len(data.Y), int)])
    llog = replace(data, Y=Y, label_names=(*LABELS, "Humor"), catalogue_name="llog")
    problem = replace(experiment, source=replace(experiment.source, data=llog, cache_key="llog")).problem
    assert len(problem.data.Y) < len(Y)
    assert np.array_equal(table()["place"][problem.row_numbers - 1], problem.data.X[:, 0])


def test_under_a_subsample_a_link_opens_the_same_row_under_the_files_number(visit):
    problem = opened(CLEAN, {"data.sample": 60}).problem
    place = problem.split.test_rows[-1]
    number = int(problem.data.X[place, 0] * 1000)
    link = {"data.name": "upload", "data.sample": "60", "view.row": str(place + 1), "detect.method": "knn"}
    app = give(visit("inspect_rows", link | {"view.inspect": "rebuilt"}), CLEAN)
    assert number != place + 1
    assert f"**Row {number}** is" in said(app)
    assert app.session_state["view.row"] == place + 1
    assert any(option.startswith(f"{number}: ") for option in app.selectbox(key="view.row.shown").options)
    for row, values in app.table[0].value[["Row", "Values"]].to_numpy():
        assert f"= {(int(row) + 0.5) / 1000:.3g}," in values.replace("\\", "")
