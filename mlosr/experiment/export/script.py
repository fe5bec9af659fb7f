"""A Python script that gives a page's numbers and figures through the public interface alone."""

import inspect
from pathlib import Path
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

import mlosr
from mlosr.data.encoders import dinov2
from mlosr.detection.row_detector import RowDetector
from mlosr.experiment import Experiment, uploads
from mlosr.experiment.detect import space_of
from mlosr.experiment.export import file_stem
from mlosr.experiment.lsmm.embeddings import Embeddings
from mlosr.experiment.problem import batch_label_count
from mlosr.methods import Method, detectors, of_kind
from mlosr.metrics import CLASSIFICATION_METRICS

_HEAD = '"""An experiment from the mlosr workbench."""\n\nimport pandas as pd\n'
_METRIC_LINES = "".join(
    f'        "{name}": metrics.{name}(Y, {"scores" if metric.takes_scores else "predicted"}),\n'
    for name, metric in CLASSIFICATION_METRICS.items()
)
_CLASSIFICATION = f"\ndef classification(Y, scores, predicted):\n    return {{\n{_METRIC_LINES}    }}\n"

_DETECTION = """
def detection(scores, flagged):
    truth = split.is_unknown
    return {
        "auroc": metrics.auroc(truth, scores),
        "aupr": metrics.aupr(truth, scores),
        "fpr_at_95_tpr": metrics.fpr_at_95_tpr(truth, scores),
        "detection_rate": metrics.detection_rate(truth, flagged),
        "false_alarm_rate": metrics.false_alarm_rate(truth, flagged),
        "f_unknown": metrics.f_measure(truth, flagged, positive="unknown"),
        "f_known": metrics.f_measure(truth, flagged, positive="known"),
    }
"""

_SLAN = """
X_train, X_test = features.fit_transform(split.X_train), features.transform(split.X_test)
slan = {slan}.fit(X_train, split.Y_train)
scores, unknown_scores, known = slan.decision_function(X_test), slan.unknown_score(X_test), ~split.is_unknown
tables = {{
    "recognition": {{"SLAN": detection(unknown_scores, unknown_scores > 1)}},
    "classification": {{
        "SLAN, known-only": classification(split.Y_test[known], scores[known], scores[known] >= 0),
        "SLAN, all rows": classification(split.Y_test, scores, scores >= 0),
    }},
}}
"""

_LSMM = """
X_train, X_test = features.fit_transform(split.X_train), features.transform(split.X_test)
learner = {learner}.fit(X_train, split.Y_train)
# Every row under the learned metric, in the order of split.train_rows and split.test_rows.
embeddings = {{"training": learner.transform(X_train), "test": learner.transform(X_test)}}
rows = {rows}
Y_test = split.Y_test[rows]
tables = {{"neighbours": {{}}}}
for name, classifier in [{classifiers}]:
    for distance, metric in [("Euclidean", "euclidean"), ({name!r}, {frozen})]:
        knn = classifier(n_neighbors={n_neighbors}, metric=metric).fit(X_train, split.Y_train)
        scores = knn.decision_function(X_test)[rows]
        tables["neighbours"][f"{{name}}, {{distance}}"] = classification(Y_test, scores, scores > 0)
"""

_DETECT = """
detectors = {{
{detectors}
}}
names = dict({names})
tables, scans = {{"detectors": {{}}}}, {{}}
for name, detector in detectors.items():
    try:
        detector.fit(split.X_train, split.Y_train, **(names if isinstance(detector, BatchDetector) else {{}}))
        scan = scans[name] = detector.scan(split.X_test)
    except {input_error} as error:
        print(f"{{name}} is left out. {{error}}")
        continue
    tables["detectors"][name] = detection(scan.scores, scan.flagged(false_alarm_rate={rate}))
    if scan.candidates:
        figures["topics"] = plot.topics(scan)
for caution in dict.fromkeys(caution for scan in scans.values() for caution in scan.cautions):
    print(caution)
"""

_PRINT = """
for name, table in tables.items():
    print(name, pd.DataFrame(table).T.round(3).to_string(), sep="\\n", end="\\n\\n")
"""

_DRAW = """
{figures}if __name__ == "__main__":
    for name, figure in figures.items():
        figure.write_html(path := f"{stem}_{{name}}.html")
        print("Open", path)
"""


class _Imports:
    """A writer of calls, which remembers the imports that they need."""

    def __init__(self) -> None:
        self._names = {"mlosr": {"metrics", "plot"}}

    def name(self, function: Any) -> str:
        home = function.__module__.split("._")[0]
        if home.startswith("mlosr."):
            home = "mlosr" if function.__name__ in mlosr.__all__ else "mlosr.baselines"
        self._names.setdefault(home, set()).add(function.__name__)
        return function.__name__

    def call(self, function: Any, *arguments: str, **keywords: Any) -> str:
        given = (f"{name}={value!r}" for name, value in keywords.items() if value is not None)
        return f"{self.name(function)}({', '.join([*arguments, *given])})"

    def estimator(self, estimator: Any) -> str:
        """The call that makes an estimator, with the arguments that differ from their defaults."""
        defaults = inspect.signature(type(estimator)).parameters
        values = {name: getattr(estimator, name, default.default) for name, default in defaults.items()}
        return self.call(
            type(estimator), **{name: v for name, v in values.items() if v != defaults[name].default}
        )

    def lines(self) -> str:
        return "".join(
            f"from {home} import {', '.join(sorted(names))}\n" for home, names in sorted(self._names.items())
        )


def to_script(experiment: Experiment, part: str) -> str:
    """The script for one of the pages "slan", "lsmm" and "detect"."""
    code = _Imports()
    features = code.estimator(experiment.problem.features)
    if part == "detect" and (space := space_of(experiment)):
        features = code.call(make_pipeline, features, code.estimator(space.make()))
    setup = f"data = {_data(experiment, code)}\nsplit = {_split(experiment, code)}\nfeatures = {features}\n"
    setup += "figures = {}\n"
    body = {"slan": _slan, "lsmm": _lsmm, "detect": _detect}[part](experiment, code)
    figures = "".join(
        f'figures["{name}"] = {call}\n' for name, call in _figures(experiment, part, code).items()
    )
    draw = _DRAW.format(figures=figures, stem=f"{file_stem(experiment)}_{part}")
    return f"{_HEAD}{code.lines()}\n{setup}\n{body}{_PRINT}{draw}"


def _figures(experiment: Experiment, part: str, code: _Imports) -> dict[str, str]:
    """The calls that draw the page's pictures, by name."""
    problem, settings = experiment.problem, experiment.settings
    split, k = problem.split, problem.label_index(settings["view.label"])
    has_curve = split.is_unknown.any() and not split.is_unknown.all()
    if part == "detect":
        rate = settings["detect.false_alarms"]
        return {"roc": f"plot.roc(scans, split, false_alarm_rate={rate})"} if has_curve else {}
    model = code.call(make_pipeline, "features", "slan" if part == "slan" else "learner")
    label = split.known_labels[k]
    if part == "lsmm":
        view = Embeddings.of(experiment).view
        return {"embedding": f"plot.embedding({model}, split, label={label!r}, projection={view!r})"}
    # A label that no training row has is without a threshold.
    residuals = f"plot.residuals({model}, split, label={label if split.Y_train[:, k].any() else None!r})"
    return {"residuals": residuals} | ({"roc": f"plot.roc({model}, split)"} if has_curve else {})


def _data(experiment: Experiment, code: _Imports) -> str:
    settings = experiment.settings
    size = settings["data.rows"] or settings["data.sample"] or None
    source = repr(settings["data.name"])
    options: dict[str, object] = {"encoder": dinov2.NAME} if experiment.problem.data.patches else {}
    if experiment.upload:
        source = code.call(Path, repr(experiment.source.title))
        options = uploads.chosen(experiment.upload.explicit_options())
        if any(column.role == "label" and column.n_gaps for column in experiment.upload.reading.columns):
            options["expect_blanks"] = True
    return code.call(mlosr.load_dataset, source, **options, n_rows=size, noise=settings["data.noise"])


def _split(experiment: Experiment, code: _Imports) -> str:
    settings = experiment.settings
    draw = {"train_size": settings["split.train_share"], "random_state": settings["seed"]}
    if not settings["split.protocol"]:
        changed = settings.changed()
        thinning = {"new_share": changed.get("split.new_share"), "drift": changed.get("split.drift")}
        unknown = list(settings["split.unknown"])
        return code.call(mlosr.open_set_split, "data", unknown_labels=unknown, **thinning, **draw)
    count = batch_label_count(experiment.source, settings["split.batch_labels"])
    return code.call(mlosr.slan_paper_split, "data", n_batch_labels=count, **draw)


def _slan(experiment: Experiment, code: _Imports) -> str:
    return f"{_DETECTION}\n{_CLASSIFICATION}\n" + _SLAN.format(
        slan=code.estimator(experiment.method("slan").make())
    )


def _lsmm(experiment: Experiment, code: _Imports) -> str:
    settings, learner = experiment.settings, experiment.metric_learner
    classifiers = (
        f"({one.title!r}, {code.name(one.estimator)})" for one in of_kind("neighbour classifier").values()
    )
    return f"{_CLASSIFICATION}\n" + _LSMM.format(
        classifiers=", ".join(classifiers),
        learner=code.estimator(learner.make()),
        name=learner.title,
        frozen=code.call(FrozenEstimator, "learner"),
        rows="~split.is_unknown" if settings["view.rows"] == "known" else "slice(None)",
        n_neighbors=settings["knn.n_neighbors"],
    )


def _detect(experiment: Experiment, code: _Imports) -> str:
    settings = experiment.settings
    lines = (
        f"    {one.title!r}: {_detector(one.configured(settings), code)}," for one in detectors().values()
    )
    names = "label_names=split.known_labels"
    # The SLAN paper's protocol drops some sets' features, and a split does not say which.
    if not set(experiment.problem.data.feature_names) < set(experiment.source.data.feature_names):
        names += ", feature_names=data.feature_names"
    return f"{_DETECTION}\n" + _DETECT.format(
        names=names,
        detectors="\n".join(lines),
        rate=settings["detect.false_alarms"],
        input_error=code.name(mlosr.InputError),
    )


def _detector(method: Method, code: _Imports) -> str:
    if method.sees_batch:
        return code.call(method.estimator, "features=features", random_state=method.seed)
    pipeline = code.call(make_pipeline, "features", code.estimator(method.make()))
    return code.call(RowDetector, pipeline, random_state=method.seed)
