"""The page, `mlosr run` and the exported script agree."""

import base64
import json
import re
import runpy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mlosr import metrics
from mlosr.cli import main
from mlosr.experiment import Experiment
from mlosr.experiment.export.script import to_script
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.file import to_json
from mlosr.experiment.settings.links import to_query
from mlosr.frames import numbers
from mlosr.scoring import detection_scores
from tests.app.driver import scores, sent

EXPERIMENTS = {
    "generated": {
        "data.rows": 300,
        "data.noise": 0.07,
        "split.unknown": ["Elvol"],
        "split.new_share": 0.2,
        "split.drift": 0.7,
        "features.kind": "standardise",
        "features.components": 12,
        "seed": 5,
        "slan.tau": 0.7,
        "slan.gamma": 2,
        "lsmm.partition": "cluster",
        "lsmm.max_iter": 7,
        "knn.n_neighbors": 4,
        "view.rows": "known",
        "detect.space": "lsmm",
        "detect.false_alarms": 0.2,
    },
    "protocol": {
        "data.name": "yeast",
        "data.sample": 900,
        "split.protocol": True,
        "split.batch_labels": 3,
        "split.drift": 1,
        "seed": 2,
    },
    "text": {
        "data.name": "banking",
        "data.sample": 400,
        "split.train_share": 0.7,
        "lsmm.max_iter": 3,
        "metric.learner": "LIMIC",
    },
    "meaning": {"data.name": "tickets", "data.sample": 200, "features.encoder": True, "lsmm.max_iter": 3},
}


def run(tmp_path, content, *options):
    file = tmp_path / "settings.json"
    file.write_text(content, encoding="utf-8")
    return CliRunner().invoke(main, ["run", str(file), *options])


def drawn_scores(data, part):
    """The rows of the table that the browser draws, from what it is sent."""
    if part == "slan":
        return [data["frame"]["scores"], data["shared"]["alwaysKnown"], data["frame"]["chance"]]
    if part == "lsmm":
        return [row["scores"] for row in data["frame"]["rows"]]
    is_unknown, rows = np.array(data["isUnknown"], dtype=bool), []
    for one in data["detectors"]:
        scores, p_values = (np.frombuffer(base64.b64decode(one[name])) for name in ("scores", "pValues"))
        rows.append(numbers(detection_scores(is_unknown, scores, p_values <= data["rate"])))
    return rows


@pytest.mark.parametrize("part", ["slan", "lsmm", "detect"])
@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_all_three_agree_on_every_number(visit, tmp_path, request, experiment, part):
    if experiment == "text":
        request.getfixturevalue("catalogue_at_hand")
    if experiment == "meaning":
        request.getfixturevalue("minilm_at_hand")
    opened = Experiment.open(Settings(EXPERIMENTS[experiment]))
    settings = opened.settings
    command = json.loads(run(tmp_path, to_json(settings), "--part", part, "--json").stdout)

    app = visit(part, to_query(settings))
    drawn, (first, *_) = drawn_scores(sent(app, "answer"), part), command.values()
    assert drawn == [pytest.approx(row) for row in first.values()][: len(drawn)]
    shown = [scores(app, key) for key in {"slan": ["classification"], "lsmm": ["classifiers"]}.get(part, [])]
    for on_page, table in zip(shown, list(command.values())[part != "lsmm" :], strict=True):
        assert list(on_page.values()) == [pytest.approx(row) for row in table.values()]

    script = tmp_path / "experiment.py"
    script.write_text(to_script(opened, part), encoding="utf-8")
    assert set(re.findall(r"from (mlosr\S*) import", script.read_text(encoding="utf-8"))) <= {
        "mlosr",
        "mlosr.baselines",
    }
    names = runpy.run_path(str(script))
    scripted = names["tables"]
    assert ("embedding" if part == "lsmm" else "roc") in names["figures"]
    for name, table in command.items():
        methods = {
            row: scores
            for row, scores in table.items()
            if not row.startswith(("Always", "Chance", "Frequency"))
        }
        assert scripted[name].keys() == methods.keys()
        for row, figures in methods.items():
            assert scripted[name][row] == pytest.approx(figures, abs=1e-9)


def test_the_per_row_file_gives_back_the_table(tmp_path):
    output = tmp_path / "rows.csv"
    result = run(tmp_path, '{"version": 1, "data": {"name": "discs"}}', "--part", "slan", "-o", str(output))
    rows = pd.read_csv(output)
    auroc = metrics.auroc(rows["unknown labels"].notna(), rows["SLAN's vote: score"])
    assert re.search(rf"^SLAN +{auroc:.3f} ", result.stdout, re.MULTILINE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "is not JSON"),
        ("[1]", 'has no "version"'),
        ('{"version": 2}', "Upgrade mlosr"),
        ('{"version": 1, "slan": {"tua": 1}}', "Did you mean slan.tau?"),
        ('{"version": 1, "slan": {"tau": "high"}}', "slan.tau is 'high'"),
        ('{"version": 1, "data": {"name": "/etc/hosts"}}', "Use one of"),
        ('{"version": 1, "split": {"unknown": ["Gone"]}}', "has no label 'Gone'"),
    ],
)
def test_a_bad_settings_file_gets_one_line(tmp_path, content, message):
    result = run(tmp_path, content)
    assert result.exit_code == 1
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
