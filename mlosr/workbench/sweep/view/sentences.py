"""What the Sweep page says of its figures."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd

from mlosr.experiment.estimates import has_estimate, how_estimated
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.sweep.run import (
    SMALLEST_EFFECT,
    Estimates,
    Point,
    Results,
    Sweep,
    columns_of,
    parameters_of,
)
from mlosr.methods import METHODS
from mlosr.workbench.shell import controls, text


def verdict(sweep: Sweep, results: Results, metric: str) -> str:
    title = columns_of(sweep.method)[metric].title
    summary = sweep.summary(results, metric)
    if summary.empty:
        if not results:
            return "No point is scored yet."
        return (
            f"{title} has no value on these test rows. It may need rows with an unknown label, "
            "which the data choices and the Data page set."
        )
    if untried := [
        name for name, values in sweep.values.items() if summary[name].nunique() == 1 < len(values)
    ]:
        return f"Only one value of {_symbols(untried)} has a figure so far, so there is nothing to compare."
    best, idle = sweep.best(results, metric), sweep.without_effect(results, metric)
    so_far = "" if all(step in results for step in sweep.steps()) else " so far"
    no_effect = f"**{_symbols(idle)} {'has' if len(idle) == 1 else 'have'} no effect** on {title}{so_far}"
    if best is None:
        return f"{no_effect}, so no value is best. Try another metric or parameter."
    chosen = {name: value for name, value in sweep.changes(best).items() if name not in idle}
    fresh = sweep.on_splits(results, best, metric, fresh=True)
    again = "It is scored again on fresh splits at the end."
    if len(fresh) == sweep.n_splits:
        again = f"On fresh splits it scores **{text.figure(fresh.mean())}**."
    found = f"The best {title}{so_far} is at **{_in_words(chosen)}**. {again}"
    if summary["mean"].max() - summary["mean"].min() < summary["std"].mean():
        found += " The means differ less than the splits do, so **the choice hardly matters**."
    return f"{found} {no_effect}." if idle else found


def best_point(sweep: Sweep, results: Results, metric: str) -> str:
    if (best := sweep.best(results, metric)) is None:
        return ""
    figures = _figures(sweep, results, best, metric)
    return f"The best point: {figures}. Picked on these test rows, it flatters itself."


def current_setting(sweep: Sweep, results: Results, metric: str) -> str:
    if sweep.on_splits(results, sweep.current, metric).dropna().empty:
        return ""
    setting = f"Your setting, {_in_words(sweep.changes(sweep.current))}"
    page = "LSMM" if sweep.method.kind == "metric learner" else "SLAN"
    return (
        f"{setting}: {_figures(sweep, results, sweep.current, metric)}. "
        f"A pin and the {page} page show the figure on your split."
    )


def estimate(sweep: Sweep, estimates: Estimates, metric: str, refusal: str | None) -> str:
    if not has_estimate(metric):
        return "The training rows give no estimate of this metric, but they do of AUROC."
    if preferred := sweep.preferred(estimates, metric):
        return (
            f"With no test row, {how_estimated(metric)} prefers **{_in_words(sweep.changes(preferred))}**, "
            f"and estimates **{text.figure(estimates[preferred])}** there."
        )
    if refusal:
        return f"An estimate from the training rows could not be made. {text.message(refusal)}"
    if all(point in estimates for point in sweep.points()):
        return f"With no test row, {how_estimated(metric)} finds all points alike."
    return "An estimate from the training rows comes last."


def ranking(spans: pd.DataFrame, title: str, *, is_complete: bool) -> str:
    if spans.empty and is_complete:
        return f"{title} has no value on these test rows. Try another metric, or other data choices."
    if spans.empty:
        return "No parameter has a bar yet."
    so_far, widest = "" if is_complete else " so far", spans.iloc[0]
    if widest["span"] < SMALLEST_EFFECT:
        return f"**No parameter has an effect** on {title}{so_far}."
    return (
        f"**{_symbols([spans.index[0]])} matters most**{so_far}: across its range, {title} lies between "
        f"{text.figure(widest['lowest'])} and {text.figure(widest['highest'])}."
    )


def departures(sweep: Sweep, settings: Settings) -> list[str]:
    """A note on each setting that the sweep overrides, and why."""
    reasons = []
    for name, value in sweep.needed.items():
        if settings[name] == value:
            continue
        if name == "metric.learner":
            learner = METHODS[settings[name]]
            unread = [swept for swept in sweep.values if swept not in parameters_of(learner)]
            reasons.append(
                f"{learner.title} has no {_symbols(unread, 'or')}, so {sweep.method.title} is swept."
            )
        else:
            reasons.append(
                f"The sweep uses {controls.words(name, value)}, as the parameter has no effect under your "
                f"choice, {controls.words(name, settings[name])}."
            )
    if reasons:
        reasons.append("A run pinned here follows the sweep, and so do your settings if you apply a point.")
    return reasons


def subject(sweep: Sweep) -> str:
    """What is scored, and on which rows."""
    if sweep.method.kind != "metric learner":
        return f"{sweep.method.title}, on all test rows"
    rows = "the known-only test rows" if sweep.base.settings["view.rows"] == "known" else "all test rows"
    return f"ML-kNN under {sweep.method.title}'s metric, on {rows}"


def how_to_read(sweep: Sweep, summary: pd.DataFrame, estimates: Estimates) -> str:
    counts = sorted(summary["count"]) or [sweep.n_splits]
    if counts[-1] == 1:
        said = f"{subject(sweep)}: the figure on one split, which has no spread."
    else:
        n_splits = counts[0] if counts[0] == counts[-1] else f"{counts[0]} to {counts[-1]}"
        said = f"{subject(sweep)}: mean and standard deviation over {n_splits} splits of the same data."
    if not all(map(math.isnan, estimates.values())):
        where = "Dashed" if len(sweep.values) == 1 else "In brackets"
        said += f" {where}: the estimate from your split's training rows, with a star on its choice."
        said += " Compare trends, not levels."
    return f"{said} Click a point to make it your setting."


def _figures(sweep: Sweep, results: Results, point: Point, metric: str) -> str:
    figures, seed = sweep.on_splits(results, point, metric), sweep.base.settings["seed"]
    own = f"**{text.figure(figures[seed])}** on your split"
    return own if len(figures) == 1 else f"a mean of **{text.figure(figures.mean())}**, and {own}"


def _symbols(names: Iterable[str], joint: str = "and") -> str:
    return f" {joint} ".join(PARAMETERS[name].title.split(":")[0] for name in names)


def _in_words(values: Mapping[str, float]) -> str:
    return " and ".join(f"{_symbols([name])} = {value:g}" for name, value in values.items())
