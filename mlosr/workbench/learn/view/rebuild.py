"""Sparse reconstruction, and μ₀."""

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.inspect.explanation import reconstruct_row
from mlosr.workbench.inspect.plots import reconstruction
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.run import example_row
from mlosr.workbench.learn.view.lesson import Lesson
from mlosr.workbench.settings import Settings
from mlosr.workbench.shell import display, row_views


def lesson_settings(chosen: Settings) -> dict[str, object]:
    problem = Experiment.open(Settings()).problem
    row = problem.split.test_rows[example_row(problem, chosen["learn.row"])]
    return {
        "slan.mu0": chosen["learn.mu0"],
        "view.row": int(row) + 1,
        "detect.method": "vote",
        "view.inspect": "rebuilt",
    }


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    problem = experiment.problem
    parts = reconstruct_row(experiment, example_row(problem, settings["learn.row"]), drawn=True)
    display.answer(
        "Every compound adds two peaks to a spectrum. "
        f"This one holds {row_views.markdown_labels(problem, settings['view.row'] - 1)}. "
        f"It is rebuilt from **{len(parts.training_rows)}** of the {len(problem.split.train_rows)} training "
        f"rows, and **{parts.left_over_share:.0%}** of it is left over."
    )
    how_to_read = (
        "No training row holds an :orange[unknown] compound, so its two peaks are what stays behind."
    )
    if settings["learn.row"] == "known":
        how_to_read = "Both compounds are :blue[known], so the training rows can supply every peak."
    display.chart(reconstruction(parts, "curve"), how_to_read, "rebuilt")
    display.chart(
        plots.weights(parts, problem), "Each bar is one training row in use. The rest weigh 0.", "weights"
    )
    display.equation(
        r"\min_s\ \lVert x - \textstyle\sum_j s_j x_j \rVert^2 + "
        rf"\boxed{{\mu_0 = {settings['slan.mu0']:g}}} \sum_j \lvert s_j \rvert",
        r"The first term is what is left of row $x$ after adding up training rows $x_j$ with weights $s_j$. "
        r"The second charges $\mu_0$ for every unit of weight, which drives most weights to exactly 0.",
    )


LESSON = Lesson(
    question="How does SLAN rebuild one row from others?",
    controls=("learn.mu0", "learn.row"),
    experiment=lesson_settings,
    page=("inspect_rows", "Inspect"),
    to_try="Raise μ₀ until only a few rows are used. Then lower it all the way: "
    "noise is used to fake the unknown peaks.",
    draw=draw,
)
