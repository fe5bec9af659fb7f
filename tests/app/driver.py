"""Using a page without a browser, and reading what it shows."""

import json
import re
import warnings

from sklearn.metrics import roc_auc_score

from mlosr._core.cache import caching
from mlosr.experiment import Experiment
from mlosr.experiment.detect import run_detectors
from mlosr.experiment.inspect.run import decide
from mlosr.experiment.lsmm.run import run_lsmm
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.slan import run_slan
from mlosr.experiment.uploads import Upload
from mlosr.workbench.shell.waiting import CACHE
from tests.app.files import TICKETS
from tests.conftest import ROOT

PAGES = sorted(
    path.stem
    for path in (ROOT / "pages").glob("*.py")
    if path.stem not in ("learn", "scan", "sweep", "compare")
)


def words(elements):
    return " ".join(re.sub(r"\\(.)|\u2060", r"\1", element.value) for element in elements)


def sent(app, key):
    """The data of the drawing with this key."""
    (drawing,) = (one for one in app.get("bidi_component") if one.proto.id.endswith(f"-{key}"))
    return json.loads(drawing.proto.json or drawing.proto.mixed.json)


def scores(app, key):
    """The rows of a table of scores that the browser draws, by their titles."""
    return {row["title"]: row["scores"] for row in sent(app, f"table_{key}")["rows"]}


def said(app):
    """The page's Markdown, after the answer that its frame holds, if it has one."""
    drawn = [one for one in app.get("bidi_component") if one.proto.id.endswith("-answer")]
    answer = re.sub(r"\\(.)|\u2060", r"\1", sent(app, "answer")["frame"]["answer"]) if drawn else ""
    return f"{answer} {words(app.markdown)}".strip()


def detectors(app):
    """The names in the Detect page's table."""
    return [one["name"] for one in sent(app, "answer")["detectors"]]


def assert_finished(app):
    assert not app.error
    tables = [str(table.value) for table in app.table]
    assert app.get("plotly_chart") or tables or app.get("bidi_component")
    assert not any(re.search(r"\bnan\b", text) for text in [said(app), *tables])


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


def go(app, page):
    assert not app.switch_page(str(ROOT / "pages" / f"{page}.py")).run().exception
    return app


def settings_of(app):
    return Settings({name: app.session_state[name] for name in PARAMETERS})


def give(app, content=TICKETS, name="mine.csv", box=0):
    app = app.file_uploader[box].upload(name, content).run()
    assert not app.exception
    return app


def assert_shows_its_result(app, page):
    """The page leads with the figure that its settings give. Its fits are still in the app's cache."""
    assert_finished(app)
    file = app.session_state["_file_labelled"] if app.session_state["data.name"] == "upload" else None
    with caching(CACHE), warnings.catch_warnings(action="ignore", category=UserWarning):
        experiment = Experiment.open(settings_of(app), file and Upload(file.name, file.last_reading))
        expected = _leading_figure(experiment, page)
    assert expected in said(app)


def _leading_figure(experiment, page):
    settings, split = experiment.settings, experiment.problem.split
    if page == "data":
        return f"**{len(split.Y_train):,}** rows train"
    if page == "lsmm":
        rows = ~split.is_unknown if settings["view.rows"] == "known" else slice(None)
        Y, scores = split.Y_test[rows], run_lsmm(experiment).decisions["mlknn", "learned"][rows]
        varies = Y.min(axis=0) < Y.max(axis=0)
        return f"{roc_auc_score(Y[:, varies], scores[:, varies]):.3f}"
    if page == "inspect_rows":
        detections = decide(experiment, settings["detect.method"])
        position = detections.select(settings["view.cell"], [], settings["view.row"]).position
        outcome = detections.cell_of(position).replace("false_alarm", "a false alarm")
        return f"**Row {experiment.problem.row_numbers[split.test_rows[position]]}** is **{outcome}**"
    if not split.is_unknown.any():
        return "No test row has an unknown label"
    if page == "detect":
        rivals = [scan.scores for scan in run_detectors(experiment).scans.values()]
    else:
        rivals = [run_slan(experiment).unknown_scores]
    return f"(AUROC\u00a0{max(roc_auc_score(split.is_unknown, scores) for scores in rivals):.2f})"
