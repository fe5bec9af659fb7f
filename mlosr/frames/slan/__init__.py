"""SLAN's frames: its verdict and scores, its residuals against their thresholds, and the vote."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_curve

from mlosr import scoring
from mlosr._core.arrays import Array, sample_rows
from mlosr._core.digest import digest
from mlosr.drawing.scripts import packed
from mlosr.experiment import Experiment
from mlosr.experiment.problem import Problem
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import SlanRun, run_slan
from mlosr.frames import Frame, Frames, is_large, number, numbers, sliders, table_columns, verdicts
from mlosr.frames.parts import Answer, Drawing, Words
from mlosr.slan import vote

SCRIPTS = Path(__file__).parent
MOST_PANELS = 60

_SLIDERS = ("tau", "mu0", "alpha", "beta", "gamma", "mu1", "kernel_width")
_NONE_FLAGGED = " No row gets enough votes: the Detect page has other methods."
_BINS_A_DECADE = 64
_MOST_ROC_POINTS = 200
_MOST_PHOTOGRAPHS = {"unknown": 40, "known": 80}


def slan_frames(experiment: Experiment) -> Frames:
    problem, settings = experiment.problem, experiment.settings
    split = problem.split
    labels = sorted({*commonest_voters(problem), problem.label_index(settings["view.label"])})
    names = sliders_in_use(settings)

    def make(values: Mapping[str, float]) -> Frame:
        return frame_of(run_slan(experiment.varied(values)), labels)

    return Frames(
        kind="slan",
        key=digest((problem, settings["slan.kernel"], labels)),
        values={name: settings[name] for name in names},
        stops={name: sliders.stops(name, settings[name]) for name in names},
        make=make,
        headline="AUROC on the test rows" if split.is_unknown.any() else "",
        headline_range=(0.5, 1),
        shared={
            "labels": split.known_labels,
            "isUnknown": split.is_unknown.astype(int).tolist(),
            "columns": table_columns(scoring.DETECTION_COLUMNS),
            "alwaysKnown": numbers(scoring.constant_answer(split.is_unknown, flag=False)),
            "photographs": [
                {"position": int(position), "row": int(split.test_rows[position])}
                for position in photographs(problem)
            ],
        },
        is_large=is_large(problem),
    )


def sliders_in_use(settings: Settings) -> list[str]:
    has_width = settings["slan.kernel"] == "rbf"
    return [f"slan.{name}" for name in _SLIDERS if has_width or name != "kernel_width"]


def commonest_voters(problem: Problem) -> list[int]:
    """The labels that get a panel each."""
    counts = problem.split.Y_train.sum(axis=0)
    return sorted(int(k) for k in np.argsort(-counts, kind="stable")[:MOST_PANELS] if counts[k])


def labels_in(problem: Problem, view: str, label: int) -> list[int]:
    """The labels whose histograms a view of pictures.js shows."""
    return {"label": [label], "labels": commonest_voters(problem), "vote": []}[view]


def answer_part(frames: Frames, frame: Frame, run: SlanRun, tau: str = "slan.tau", **more: Any) -> Answer:
    """The sentence, with the run's votes, from which the browser makes the frames of the slider `tau`."""
    return Answer(frames, frame, SCRIPTS / "open.js", {"vote": vote_data(run), "tau": tau} | more)


def picture(
    view: str,
    how_to_read: str,
    key: str,
    *,
    labels: Sequence[int] = (),
    height: str | None = None,
    brush: Any = None,
    can_brush: bool = False,
) -> tuple[Drawing, Words]:
    """One of the views of pictures.js, and its caption. It follows the sliders, and its lines move τ's."""
    data = {
        "view": view,
        "description": how_to_read,
        "labels": labels,
        "height": height,
        "brush": brush,
        "canBrush": can_brush,
    }
    return Drawing(SCRIPTS / "pictures.js", data, key), Words(how_to_read)


def photographs(problem: Problem) -> Array:
    """The test rows whose photographs may be shown, by position. They are the same in every frame."""
    if not problem.data.pictures:
        return np.empty(0, dtype=int)
    groups = _by_role(np.arange(len(problem.split.test_rows)), problem)
    return np.concatenate(
        [groups[role][sample_rows(len(groups[role]), n)] for role, n in _MOST_PHOTOGRAPHS.items()]
    )


def frame_of(run: SlanRun, labels: list[int]) -> Frame:
    """A run's frame, with a histogram for each of these labels. vote.js remakes all else for another τ."""
    problem, rho, scores = run.problem, run.model.thresholds_, run.recognition()
    is_unknown, n_voters = problem.split.is_unknown, len(run.voters)
    says_unknown = _by_role(run.residuals > rho, problem)
    answer = verdicts.detection("SLAN", scores, is_unknown)
    return {
        "answer": answer + (_NONE_FLAGGED if is_unknown.any() and not run.flagged.any() else ""),
        "headline": number(scores["auroc"]),
        "scores": numbers(scores),
        "chance": numbers(scoring.chance(is_unknown, float(run.flagged.mean()))),
        "curve": _roc(is_unknown, run.unknown_scores),
        "rho": [number(value) for value in rho],
        "above": {role: says.sum(axis=0).tolist() for role, says in says_unknown.items()},
        "votes": {
            role: np.bincount(says.sum(axis=1), minlength=n_voters + 1).tolist()
            for role, says in says_unknown.items()
        },
        "needed": run.votes_needed,
        "flagged": run.flagged[photographs(problem)].astype(int).tolist(),
        "histograms": {k: _residual_histogram(run, k) for k in labels},
    }


def vote_data(run: SlanRun) -> dict[str, Any]:
    """What vote.js needs to count the run's votes at every stop of τ, with no help from Python."""
    split, model = run.problem.split, run.model
    taus = np.array(sliders.stops("slan.tau", model.tau))
    return {
        "residuals": packed(run.residuals),
        "taus": taus.tolist(),
        "thresholds": packed(vote.thresholds(model.training_residuals_, split.Y_train, taus)),
        "template": verdicts.template("SLAN", split.is_unknown),
        "qualities": verdicts.QUALITIES,
        "ifNoneFlagged": _NONE_FLAGGED if split.is_unknown.any() else "",
    }


def score_histogram(run: SlanRun) -> dict[str, Any]:
    return _log_histogram(_by_role(run.unknown_scores, run.problem))


def _by_role(values: Array, problem: Problem) -> dict[str, Array]:
    is_unknown = problem.split.is_unknown
    return {"known": values[~is_unknown], "unknown": values[is_unknown]}


def _residual_histogram(run: SlanRun, k: int) -> dict[str, Any]:
    training = run.model.training_residuals_[run.problem.split.Y_train[:, k] == 1, k]
    return _log_histogram({"training": training} | _by_role(run.residuals[:, k], run.problem))


def _log_histogram(groups: Mapping[str, Array]) -> dict[str, Any]:
    """Counts in narrow bins that all frames share: bin i ends at 10^(i / perDecade), and includes its end."""
    least = max(1e-12, 1e-6 * max(values.max(initial=0) for values in groups.values()))
    bins = {
        role: np.ceil(_BINS_A_DECADE * np.log10(values.clip(least))).astype(int)
        for role, values in groups.items()
        if len(values)
    }
    first = min(int(places.min()) for places in bins.values())
    counts = {role: np.bincount(places - first).tolist() for role, places in bins.items()}
    return {"perDecade": _BINS_A_DECADE, "first": first, "counts": counts}


def _roc(is_unknown: Array, scores: Array) -> list[list[float]]:
    if is_unknown.all() or not is_unknown.any():
        return []
    points = np.column_stack(roc_curve(is_unknown, scores)[:2])
    return points[:: 1 + len(points) // _MOST_ROC_POINTS].round(3).tolist()
