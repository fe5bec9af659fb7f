"""What the Sweep page says of its figures."""

from collections.abc import Iterable, Mapping

from mlosr._core.wording import counted
from mlosr.methods import METHODS
from mlosr.workbench.settings import Settings
from mlosr.workbench.settings.parameters import PARAMETERS
from mlosr.workbench.shell import controls, text
from mlosr.workbench.sweep.run import Point, Results, Sweep, columns_of, parameters_of


def verdict(sweep: Sweep, results: Results, metric: str) -> str:
    title = columns_of(sweep.method)[metric].title
    summary = sweep.summary(results, metric)
    if summary.empty:
        return (
            f"No point has a value of {title} yet. It may need test rows with an unknown label, which the "
            "sidebar and the Data page set."
        )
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
    found = (
        f"The best {title}{so_far} is at **{_in_words(chosen)}**: {_figures(sweep, results, best, metric)}. "
        f"A point picked on test rows flatters itself. {again}"
    )
    if summary["mean"].max() - summary["mean"].min() < summary["std"].mean():
        found += " The means differ less than the splits do, so **the choice hardly matters**."
    return f"{found} {no_effect}." if idle else found


def current_setting(sweep: Sweep, results: Results, metric: str) -> str:
    setting = f"Your setting, {_in_words(sweep.changes(sweep.current))}"
    if sweep.on_splits(results, sweep.current, metric).dropna().empty:
        return f"{setting}, has no figure yet."
    page = "LSMM" if sweep.method.kind == "metric learner" else "SLAN"
    return (
        f"{setting}: {_figures(sweep, results, sweep.current, metric)}. "
        f"A pin and the {page} page show the figure on your split."
    )


def departures(sweep: Sweep, settings: Settings) -> list[str]:
    """Where the sweep runs under other settings than the visitor's, and why."""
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


def how_to_read(sweep: Sweep) -> str:
    subject, rows = sweep.method.title, "all test rows"
    if sweep.method.kind == "metric learner":
        subject = f"ML-kNN under {subject}'s metric"
        if sweep.base.settings["view.rows"] == "known":
            rows = "the known-only test rows"
    return (
        f"{subject}, on {rows}: mean and standard deviation over {counted(sweep.n_splits, 'split')} of the "
        "same data. Click a point to make it your setting."
    )


def _figures(sweep: Sweep, results: Results, point: Point, metric: str) -> str:
    figures, seed = sweep.on_splits(results, point, metric), sweep.base.settings["seed"]
    return f"a mean of **{text.figure(figures.mean())}**, and **{text.figure(figures[seed])}** on your split"


def _symbols(names: Iterable[str], joint: str = "and") -> str:
    return f" {joint} ".join(PARAMETERS[name].title.split(":")[0] for name in names)


def _in_words(values: Mapping[str, float]) -> str:
    return " and ".join(f"{_symbols([name])} = {value:g}" for name, value in values.items())
