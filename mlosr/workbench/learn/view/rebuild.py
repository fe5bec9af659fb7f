"""Sparse reconstruction, and μ₀."""

from mlosr.experiment import Experiment
from mlosr.experiment.inspect.explanation import Reconstruction, reconstruct_row
from mlosr.experiment.learn.run import example_row
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, LessonFrames
from mlosr.workbench.shell import row_views, text

_LOWEST_PEAK = 0.25
"""The share of the row's height from which what is left over counts as a peak."""


def lesson_settings(chosen: Settings) -> dict[str, object]:
    problem = Experiment.open(Settings()).problem
    row = problem.split.test_rows[example_row(problem, chosen["learn.row"])]
    return {
        "slan.mu0": chosen["learn.mu0"],
        "view.row": int(row) + 1,
        "detect.method": "vote",
        "view.inspect": "rebuilt",
    }


def frame(chosen: Settings) -> Frame:
    experiment = Experiment.open(chosen)
    settings, problem = experiment.settings, experiment.problem
    parts = reconstruct_row(experiment, example_row(problem, settings["learn.row"]), drawn=True)
    given = (
        "Every compound adds two peaks to a spectrum. "
        f"This one holds {row_views.markdown_labels(problem, settings['view.row'] - 1)}."
    )
    training = f"of the {len(problem.split.train_rows)} training rows"
    is_shown = not settings["learn.hide"]
    guess = f"{given} How many {training} will rebuild it, and which peaks, if any, will be left over?"
    result = (
        f"{given} It is rebuilt from **{len(parts.training_rows)}** {training}, "
        f"and **{text.percent(parts.left_over_share)}** of its squared length is left over."
    )
    found = (
        _what_is_left(parts, settings["learn.row"])
        if is_shown
        else "Training rows hold known compounds only."
    )
    return {
        "answer": result if is_shown else guess,
        "headline": float(parts.left_over_share),
        "picture": plots.reconstruction(problem, parts, is_shown),
        "caption": f"{found} Each bar is a training row in use.",
        "equation": (
            r"\min_s\ \lVert x - \textstyle\sum_j s_j x_j \rVert^2 + "
            rf"\boxed{{\mu_0 = {settings['slan.mu0']:g}}} \sum_j \lvert s_j \rvert",
            "The first term is what is left of row $x$ after adding up training rows $x_j$ with weights "
            r"$s_j$. The second charges $\mu_0$ for every unit of weight, which drives most weights to 0.",
        ),
    }


def _what_is_left(parts: Reconstruction, kind: str) -> str:
    if kind == "known":
        return "Both compounds are :blue[known], so the training rows supply most of every peak."
    if parts.left_over.max() >= _LOWEST_PEAK * parts.row.max():
        return (
            "No training row holds the :orange[unknown] compound, so its two peaks stand out in what is left."
        )
    return "Weight is so cheap that the noise of many rows adds up to fake the :orange[unknown] peaks."


LESSON = Lesson(
    question="How does SLAN rebuild one row from others?",
    controls=("learn.mu0", "learn.row"),
    experiment=lesson_settings,
    page=("inspect_rows", "Inspect"),
    to_try="On the mixed row, raise μ₀ until only a few rows are used. Then lower it all the way. "
    "Where do the unknown peaks go?",
    frames=LessonFrames(frame, "reconstruction", "the share left over"),
)
