"""Figures of detectors on a split's test rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics import roc_curve

from mlosr import metrics
from mlosr._core.arrays import Array
from mlosr._core.checks import InputError, check_number
from mlosr.data.splits import OpenSetSplit
from mlosr.detection.row_detector import unknown_scores
from mlosr.detection.scan import Scan
from mlosr.plot.common import IN_A_PIPELINE, check_split, label_index, model_and_rows, titled
from mlosr.slan.estimator import SLAN, was_fitted_on
from mlosr.workbench.figures import style
from mlosr.workbench.figures.style import Spec

_N_BINS = 40


def residuals(slan: Any, split: OpenSetSplit, *, label: str | None = None) -> go.Figure:
    """Histograms of SLAN's residuals for one label, against its threshold ρₖ.

    The label votes unknown for the rows to the right of ρₖ. The legend gives their share of each group.

    Parameters
    ----------
    slan : SLAN, Pipeline or OpenSetSearchCV
        Fitted on `split.X_train`. Any step that prepares the features must be in the pipeline.
    split : OpenSetSplit
    label : str, optional
        A known label. The default is the commonest.

    Returns
    -------
    plotly Figure
    """
    check_split(split)
    k = label_index(split, label)
    model, X_test = model_and_rows(slan, split.X_test)
    if not isinstance(model, SLAN):
        raise InputError(
            f"{type(model).__name__} has no residuals. Give a SLAN, or a pipeline ending in one."
        )
    test, name = model.residuals(X_test), split.known_labels[k]
    # Scaled features have the split's shape, and would give a wrong figure without any error.
    has_other_rows = model is slan and not was_fitted_on(model, split.X_train)
    if has_other_rows or model.training_residuals_.shape != split.Y_train.shape:
        raise InputError(
            "This SLAN was fitted on other rows or labels.",
            "fit it on the split's training rows",
            IN_A_PIPELINE,
        )
    rho = float(model.thresholds_[k])
    if not np.isfinite(rho):
        raise InputError(f"No training row has {name!r}, so it has no threshold. Choose another label.")
    groups = {
        "training": model.training_residuals_[split.Y_train[:, k] == 1, k],
        "known": test[~split.is_unknown, k],
        "unknown": test[split.is_unknown, k],
    }
    edges = _log_edges(np.concatenate(list(groups.values())), rho)
    traces = [_histogram(role, values, edges, rho) for role, values in groups.items() if len(values)]
    threshold = {
        "mode": "lines",
        "name": f"ρₖ = {rho:.3g}",
        "x": [max(rho, edges[0])] * 2,
        "y": [0, 1.05 * max(trace["y"].max() for trace in traces)],
        "line": {"color": style.THRESHOLD, "dash": "dash", "width": 3},
    }
    ticks = {"dtick": "D2" if edges[-1] < 1e3 * edges[0] else 1, "tickformat": "~g"}
    figure = style.figure(
        [*traces, threshold],
        440,
        x=style.axis("Residual rₖ (log scale)", type="log", **ticks),
        y=style.axis("Share of the group's rows", tickformat=style.PERCENT_TICKS),
    )
    return titled(figure, f"SLAN's residuals for {style.plain(name)}")


def roc(detectors: Any, split: OpenSetSplit, *, false_alarm_rate: float = 0.1) -> go.Figure:
    """ROC curves: the share of the unknown test rows that is caught, against the false alarms.

    A dot marks the rows that are flagged, by SLAN's vote or at `false_alarm_rate`.

    Parameters
    ----------
    detectors : estimator, Pipeline or Scan, or a dict of them by name
        An estimator is fitted on `split.X_train`, and has `scan` or `score_samples`. A scan is of
        `split.X_test`.
    split : OpenSetSplit
    false_alarm_rate : float, default=0.1
        For a `RowDetector`, a `BatchDetector` or a `Scan`.

    Returns
    -------
    plotly Figure
    """
    check_split(split)
    check_number("false_alarm_rate", false_alarm_rate, low=0, high=1)
    truth = split.is_unknown
    if truth.all() or not truth.any():
        raise InputError("A ROC curve needs both known and unknown test rows. Hide other labels.")
    named = detectors if isinstance(detectors, Mapping) else {None: detectors}
    traces: list[Spec] = []
    for place, (name, detector) in enumerate(named.items()):
        model, X_test = model_and_rows(detector, split.X_test)
        scores, flagged = _scores_and_flags(model, X_test, false_alarm_rate)
        if len(scores) != len(truth):
            raise InputError("This scan is of other rows. Scan the split's test rows.")
        title = style.plain(type(model).__name__ if name is None else str(name))
        traces += _curve(title, place, truth, scores, flagged)
    chance = {"mode": "lines", "name": "Chance: AUROC 0.5", "x": [0, 1], "y": [0, 1]}
    scale = {"range": [-0.02, 1.02], "tickformat": ".0%"}
    figure = style.figure(
        [*traces, chance | {"line": {"color": style.NEUTRAL, "dash": "dot"}}],
        480,
        x=style.axis("False alarms", **scale),
        y=style.axis("Unknown rows caught", **scale),
    )
    return titled(figure, "ROC curve on the test rows")


def _log_edges(values: Array, rho: float) -> Array:
    """Bins of one width on a log scale. One ends at ρ, so that none has rows on both sides of it."""
    least = max(1e-12, 1e-6 * values.max())
    rho = max(rho, least)
    logs = np.log10(values.clip(least) / rho)
    width = max(np.ptp(logs), 0.1) / _N_BINS
    return rho * 10 ** (width * np.arange(np.ceil(logs.min() / width) - 2, np.ceil(logs.max() / width) + 2))


def _histogram(role: str, values: Array, edges: Array, rho: float) -> Spec:
    # A bin includes its end, as a residual equal to ρ votes known.
    counts = np.bincount(np.searchsorted(edges, values).clip(1), minlength=len(edges))
    name = "training rows with the label" if role == "training" else role
    return {
        "mode": "lines",
        "name": f"{name}: {np.mean(values > rho):.0%} above ρₖ",
        "x": edges,
        "y": counts / len(values),
        "line": {"color": style.ROLES[role], "shape": "vh"},
        "fill": "none" if role == "training" else "tozeroy",
        "fillcolor": style.translucent(style.ROLES[role], 0.35),
    }


def _scores_and_flags(model: Any, X: Any, false_alarm_rate: float) -> tuple[Array, Array | None]:
    if hasattr(model, "scan"):
        model = model.scan(X)
    if isinstance(model, Scan):
        return model.scores, model.flagged(false_alarm_rate)
    if isinstance(model, SLAN):
        scores = model.unknown_score(X)
        return scores, scores > 1
    if not hasattr(model, "score_samples"):
        raise InputError(
            f"{type(model).__name__} is no detector. Give one with `scan` or `score_samples`, a Scan, "
            "or several of these in a dict by name."
        )
    return unknown_scores(model, X), None


def _curve(title: str, place: int, truth: Array, scores: Array, flagged: Array | None) -> list[Spec]:
    false_alarms, caught, _ = roc_curve(truth, scores)
    n_rounds, colour = divmod(place, len(style.CATEGORIES))
    shared = {"legendgroup": str(place), "hovertemplate": "%{y:.0%} caught at %{x:.0%} false alarms"}
    curve = {
        "mode": "lines",
        "name": f"{title}: AUROC {metrics.auroc(truth, scores):.3f}",
        "x": false_alarms,
        "y": caught,
        "line": {"color": style.CATEGORIES[colour], "width": 2.5, "dash": "dash" if n_rounds else "solid"},
    }
    if flagged is None:
        return [curve | shared]
    ring = {"color": style.THRESHOLD, "width": 2.5}
    dot = {
        "mode": "markers",
        "name": title,
        "showlegend": False,
        "x": [metrics.false_alarm_rate(truth, flagged)],
        "y": [metrics.detection_rate(truth, flagged)],
        "marker": {"color": style.CATEGORIES[colour], "size": 12, "line": ring},
    }
    return [curve | shared, dot | shared]
