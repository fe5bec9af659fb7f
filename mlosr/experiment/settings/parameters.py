"""The one table of parameters. It feeds the sliders, the links and the checking of settings.

A link omits a value that equals its default here, so a default is part of the link format.
"""

from dataclasses import replace
from typing import Any

from mlosr.data.builtin import BUILT_IN
from mlosr.data.catalogue import CATALOGUE
from mlosr.data.synthetic import COMPOUNDS
from mlosr.experiment.settings import lessons
from mlosr.experiment.settings.kinds import Choice, Names, Number, Parameter, Switch
from mlosr.methods import METHODS, of_kind

UPLOAD = "upload"
"""The data set's name when it is the visitor's own file."""

_TABLE = (
    Choice(
        "data.name",
        "Data set",
        "Built-in sets need no network. The others are downloaded once.",
        "spectra",
        {name: source.title for name, source in BUILT_IN.items()}
        | {UPLOAD: "Your own file"}
        | {name: name for name in CATALOGUE},
    ),
    Parameter("data.digest", "Digest", "Of an uploaded file's content, as read.", None),
    Names("data.reading", "How it was read", "The options with which an uploaded file was read.", ()),
    Number("data.rows", "Rows", "How many rows to generate.", None, 100, 5000, 100),
    Number(
        "data.noise",
        "Noise",
        "The standard deviation of the noise added to the features.",
        None,
        0,
        0.3,
        0.01,
    ),
    Number(
        "data.sample",
        "Use at most this many rows",
        "A fixed random subsample, for speed; 0 uses every row.",
        0,
        0,
        10**7,
        500,
    ),
    Names(
        "split.unknown",
        "Unknown labels",
        "These labels are hidden from every method, and no row that has one is used for training.",
        None,
    ),
    Number(
        "split.train_share",
        "Training share",
        "The share that trains, of the rows with no unknown label.",
        0.6,
        0.1,
        0.9,
        0.05,
    ),
    Number(
        "split.new_share",
        "New test rows, at most",
        "The largest share of the test rows that may have an unknown label. Such rows are left out at random "
        "until it holds: 100% keeps them all, and 0% none.",
        1.0,
        0,
        1,
        0.01,
    ),
    Number(
        "split.drift",
        "Drift of the known labels",
        "Above 0, half of the known-only test rows are kept, drawn so that some labels grow and others "
        "shrink. It is the standard deviation of the labels' random log-weights; try 0.7.",
        0.0,
        0,
        2,
        0.1,
    ),
    Switch(
        "split.protocol",
        "Use the SLAN paper's protocol",
        "Drops rare labels and hides a random half of the rest, drawn by the seed.",
        False,
    ),
    Number(
        "split.batch_labels",
        "#label: unknown labels in the test rows",
        "Test only the rows whose unknown labels are all among this many.",
        None,
        0,
        10_000,
        1,
    ),
    Choice(
        "features.kind",
        "Features",
        "How rows become numbers. Always fitted on the training rows.",
        "auto",
        {
            "auto": "Auto",
            "none": "As they are",
            "standardise": "Standardised",
            "unit": "Unit length",
            "tfidf": "TF-IDF",
        },
    ),
    Switch(
        "features.encoder",
        "Meaning too",
        "Compares English texts by meaning as well as by words, with the network MiniLM, and photographs by "
        "what is in them, with DINOv2. Each is downloaded once, on request, and no row leaves this machine.",
        False,
    ),
    Number(
        "features.components",
        "PCA components",
        "Keep this many principal components; 0 skips PCA.",
        0,
        0,
        1000,
        1,
    ),
    Number("seed", "Seed", "Draws the training rows, and everything else that is random.", 0, 0, 999_999, 1),
    Number(
        "slan.tau",
        "τ: share above ρₖ",
        "Higher moves each threshold ρₖ to the left, so more rows are caught and more are wrongly flagged. "
        "The bars stay where they are.",
        0.8,
        0,
        1,
        0.01,
    ),
    Number(
        "slan.mu0",
        "μ₀: graph sparsity",
        "Higher rebuilds each row from fewer training rows. Towards the top end the two colours merge.",
        0.1,
        1e-3,
        10,
    ),
    Number(
        "slan.alpha",
        "α: sub-labels follow labels",
        "Much lower slides the bars of known rows right, into the unknown ones. Higher moves little.",
        0.1,
        1e-3,
        1e3,
    ),
    Number(
        "slan.beta",
        "β: sub-labels follow graph",
        "Much higher slides the bars of known rows right, until the two colours merge. Lower moves little.",
        0.1,
        1e-3,
        1e3,
    ),
    Number(
        "slan.gamma",
        "γ: trust in given labels",
        "Lower shrinks every residual, so the bars and ρₖ slide left together. Higher moves little.",
        10.0,
        1e-3,
        1e3,
    ),
    Number(
        "slan.mu1",
        "μ₁: classifier penalty",
        "Much higher blurs the classifier's guess, so the two colours draw together.",
        0.1,
        1e-3,
        1e3,
    ),
    Number(
        "slan.kernel_width",
        "σ: kernel width",
        "Too narrow or too wide, and the classifier guesses badly, so the ROC curve tends to sink. "
        "1 is the mean distance between training rows.",
        1.0,
        0.1,
        10,
    ),
    Choice(
        "slan.kernel",
        "Kernel",
        "The paper names no kernel; RBF is our choice.",
        "rbf",
        {"rbf": "RBF", "linear": "Linear"},
    ),
    Choice(
        "lsmm.partition",
        "Local metrics by",
        "SE gives a label one metric for the rows that have it and one for the rest. "
        "CL gives it one for each k-means cluster.",
        "semantic",
        {"semantic": "Label (SE)", "cluster": "Cluster (CL)"},
    ),
    Number(
        "lsmm.lambda1",
        "λ₁: penalty on local metrics",
        "Lower lets each label have its own metrics, so the right-hand panel can sort the colours further. "
        "High leaves one global metric, and then nothing moves.",
        100.0,
        1e-3,
        1e4,
    ),
    Number(
        "lsmm.lambda2",
        "λ₂: penalty on global metric",
        "Higher leaves the shared metric fewer directions, so the right-hand panel flattens.",
        0.001,
        1e-5,
        10,
    ),
    Number(
        "lsmm.alpha",
        "α: distance scale",
        "Multiplies squared distances before they meet the margin γ.",
        0.4,
        0.01,
        10,
    ),
    Number(
        "lsmm.gamma",
        "γ: margin",
        "Targets are pulled inside this margin and imposters pushed outside it.",
        2.0,
        0.1,
        20,
    ),
    Number(
        "lsmm.n_targets",
        "kₜ: targets",
        "For each row and label, the nearest rows that agree, to pull in.",
        20,
        1,
        50,
        1,
    ),
    Number(
        "lsmm.n_imposters",
        "kᵢ: imposters",
        "For each row and label, the nearest rows that disagree, to push away.",
        20,
        1,
        50,
        1,
    ),
    Number(
        "lsmm.n_clusters",
        "C: clusters",
        "Each k-means cluster gets a metric of its own. More of them move the points only at a low λ₁.",
        3,
        1,
        8,
        1,
    ),
    Number(
        "lsmm.n_components",
        "Rank",
        "The dimensions that a metric keeps. Too few, and the colours mix; at 1 the points fall on a line.",
        32,
        1,
        100_000,
        1,
    ),
    Number(
        "lsmm.max_iter",
        "Iterations",
        "0 shows the metric that the solver starts from. Then rows that share labels draw together.",
        40,
        0,
        300,
        1,
    ),
    Choice(
        "lsmm.init",
        "Start from",
        "The global metric before the first step.",
        "pca",
        {"pca": "Principal axes", "random": "Random"},
    ),
    Choice(
        "metric.learner",
        "Metric learner",
        " ".join(method.about for method in of_kind("metric learner").values()),
        "LSMM",
        lambda: {key: key for key in of_kind("metric learner")},
    ),
    Number(
        "knn.n_neighbors",
        "K: neighbours",
        "How many training rows vote on each label. The scores change, and no point moves.",
        10,
        1,
        50,
        1,
    ),
    Number(
        "detect.false_alarms",
        "False alarms I accept",
        "The share of known rows that may be flagged. Thresholds come from training rows, not test labels.",
        0.1,
        0.01,
        0.5,
        0.01,
    ),
    Choice(
        "detect.space",
        "Detectors look at",
        "The features of the data choices, or those features under the global metric of the LSMM page.",
        "features",
        {"features": "Features", "lsmm": "LSMM's metric"},
    ),
    Parameter("detect.method", "Detector", "Whose flags to inspect.", "batch"),
    Choice(
        "view.detect",
        "Picture",
        "",
        "roc",
        {
            "roc": "ROC curves and scores",
            "labels": "By hidden label",
            "spaces": "With and without LSMM",
            "candidates": "New topics",
        },
    ),
    Choice(
        "view.inspect",
        "Picture",
        "",
        "reasons",
        {
            "reasons": "Flagged rows and reasons",
            "rebuilt": "SLAN's reconstruction",
            "votes": "SLAN's votes",
            "neighbours": "Neighbours by metric",
        },
    ),
    Choice(
        "view.cell",
        "Rows listed",
        "",
        "all",
        {
            "all": "All",
            "caught": "Caught",
            "missed": "Missed",
            "false_alarm": "False alarm",
            "passed": "Passed",
        },
    ),
    Number("view.row", "Row", "Listed from the most suspicious down.", None, 1, 10**9, 1),
    Parameter("view.label", "Label shown", "The known label that the pictures are about.", None),
    Choice(
        "view.slan",
        "Picture",
        "",
        "label",
        {
            "label": "One label",
            "labels": "All labels",
            "vote": "The vote",
            "diagnosis": "Why",
            "convergence": "Convergence",
        },
    ),
    Choice(
        "view.lsmm",
        "Picture",
        "",
        "embeddings",
        {
            "embeddings": "Embeddings",
            "gains": "Gain by label",
            "features": "Features stressed",
            "convergence": "Convergence",
        },
    ),
    Choice(
        "view.map",
        "View",
        "Automatic takes PCA or, with many features, the label's directions if they sort the rows better, "
        "unless t-SNE was chosen on another page.",
        "auto",
        {"auto": "Automatic", "label": "Along the label", "pca": "PCA", "tsne": "t-SNE"},
    ),
    Parameter("view.metric", "Metric shown", "The learned map of the right-hand panel.", None),
    Choice(
        "view.projection",
        "Projection",
        "PCA is linear and instant. t-SNE keeps neighbours, and is slower.",
        "pca",
        {"pca": "PCA", "tsne": "t-SNE"},
    ),
    Choice(
        "view.colour",
        "Colour by",
        "Test rows' labels only colour the points; they move none.",
        "label",
        {"label": "Label", "cluster": "Cluster", "unknown": "Known or unknown"},
    ),
    Choice(
        "view.rows",
        "Test rows scored",
        "Rows with an unknown label can still be scored on the known ones.",
        "all",
        {"all": "All", "known": "Known only"},
    ),
)

PARAMETERS: dict[str, Parameter] = {parameter.name: parameter for parameter in _TABLE}


def _sweepable() -> dict[str, str]:
    """The methods' numeric parameters, each titled by the first method that reads it."""
    titles: dict[str, str] = {}
    for method in METHODS.values():
        shared = ("knn.n_neighbors",) if method.kind == "metric learner" else ()
        for name in (*method.parameters, *shared):
            if isinstance(PARAMETERS[name], Number):
                titles.setdefault(name, f"{method.title} {PARAMETERS[name].title}")
    return titles


SWEEPABLE = _sweepable()
_STUDY_TABLE = (
    Choice(
        "sweep.x",
        "Parameter",
        "Every other setting stays as it is on the method's page.",
        "slan.mu0",
        SWEEPABLE,
    ),
    Choice("sweep.y", "Second parameter", "Two give a heat map.", "none", {"none": "None"} | SWEEPABLE),
    Parameter("sweep.metric", "Metric", "", "auroc"),
    Number("sweep.splits", "Splits", "Each has the next seed.", 3, 2, 10, 1),
    Choice("view.sweep", "Picture", "", "values", {"values": "Try values", "ranking": "Rank the parameters"}),
    Names("pins.slan", "Pinned runs of SLAN", "Each is the query of a link.", ()),
    Names("pins.lsmm", "Pinned runs of metric learners", "Each is the query of a link.", ()),
    Choice("compare.paper", "Paper", "", "slan", {"slan": "SLAN", "lsmm": "LSMM"}),
    Parameter("compare.metric", "Metric", "", "average_precision"),
    Choice(
        "compare.batch",
        "Test rows",
        "The paper's #label: 0, or its largest. The downloads have those between.",
        "none",
        {"none": "Known-only", "all": "All"},
    ),
)


def _for_lessons(name: str, like: str, **changes: Any) -> Parameter:
    return replace(PARAMETERS[like], name=f"learn.{name}", **changes)


# Lessons have controls of their own, so that teaching one leaves the visitor's experiment alone.
_LESSON_TABLE = (
    Choice(
        "learn.lesson",
        "Lesson",
        "",
        "mixed",
        lessons.TITLES,
    ),
    Switch(
        "learn.hide",
        "Hide the answer",
        "Each lesson then asks the class, and waits for you to press Reveal.",
        False,
    ),
    *lessons.STORY,
    *lessons.BY_HAND,
    *lessons.PLAYGROUND,
    Choice(
        "learn.detector",
        "Detector",
        "",
        "maxlogit",
        {key: METHODS[key].title for key in ("maxlogit", "jointenergy", "knn")},
    ),
    Choice("learn.row", "Row x", "", "mixed", {"known": "Known-only", "mixed": "Mixed"}),
    Choice("learn.compound", "Label k", "", "Avorine", {name: name for name in COMPOUNDS[:6]}),
    Choice(
        "learn.hidden",
        "Hidden label",
        "The commoner it is, the more of the test rows are unknown.",
        "Class11",
        {"Class14": "Class14, rare", "Class11": "Class11, fairly common", "Class2": "Class2, very common"},
    ),
    Choice(
        "learn.positive",
        "Positive class",
        "The kind of row that the F-measure is about.",
        "known",
        {"known": "Known", "unknown": "Unknown"},
    ),
    Choice(
        "learn.data",
        "Data set",
        "",
        "digits",
        {name: BUILT_IN[name].title for name in ("spectra", "discs", "digits", "yeast")},
    ),
    Choice(
        "learn.batch", "In the batch", "", "new", {"new": "A label is new", "grown": "A known label grew"}
    ),
    Choice(
        "learn.pattern",
        "Label p",
        "Fields and Columns are two labels of the same rows, which are learnt together.",
        "weave",
        {"weave": "Weave", "fields": "Fields", "columns": "Columns"},
    ),
    _for_lessons("false_alarms", "detect.false_alarms", title="a: false alarms I accept"),
    _for_lessons(
        "mu0",
        "slan.mu0",
        high=2,
        meaning="Higher rebuilds a row from fewer others, and leaves more of it over.",
    ),
    _for_lessons("tau", "slan.tau", meaning="Higher lowers every threshold ρₖ, so more rows are flagged."),
    _for_lessons(
        "lambda1",
        "lsmm.lambda1",
        default=0.01,
        high=100,
        meaning="Higher makes all the ellipses take one shape.",
    ),
    _for_lessons(
        "iteration",
        "lsmm.max_iter",
        title="Iteration",
        default=20,
        high=20,
        meaning="With each step the margins stretch to take in targets and shut out imposters.",
    ),
)
PARAMETERS |= {parameter.name: parameter for parameter in (*_STUDY_TABLE, *_LESSON_TABLE)}
NUMBERS = {name: parameter for name, parameter in PARAMETERS.items() if isinstance(parameter, Number)}
