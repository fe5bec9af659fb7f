"""Known labels give an unknown one cover."""

import numpy as np

from mlosr.workbench.experiment import Experiment
from mlosr.workbench.figures import rows
from mlosr.workbench.inspect.run import decide
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.run import by_known_count
from mlosr.workbench.learn.view.lesson import Lesson
from mlosr.workbench.shell import controls, display, row_views

_RULES = {
    "maxlogit": (
        r"-\max_k o_k(x)",
        "$o_k$ is a classifier's confidence in known digit $k$, so one familiar digit makes the row look "
        "normal",
    ),
    "jointenergy": (
        r"-\textstyle\sum_k \log(1 + e^{o_k(x)})",
        "$o_k$ is a classifier's confidence in known digit $k$, so each familiar digit makes the row look "
        "more normal",
    ),
    "knn": (
        r"\textstyle\frac{1}{5}\sum_{j=1}^{5} \lVert x - x_j \rVert",
        "The $x_j$ are the nearest training pictures. No label is consulted, so known ones give no cover",
    ),
}


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    method, rate = settings["detect.method"], settings["detect.false_alarms"]
    decisions = decide(experiment, method)
    groups, problem = by_known_count(decisions), decisions.problem
    display.answer(
        f"The model has never seen a :orange[{' or a '.join(problem.split.unknown_labels)}]. "
        f"{controls.words('learn.detector', method)} catches **{groups[0].caught:.0%}** of the pictures in "
        f"which one stands alone, and **{groups[-1].caught:.0%}** of those with {groups[-1].n_known} "
        ":blue[known] digits beside it."
    )
    examples = np.array([group.example for group in groups])
    titles = [row_views.plotly_title(problem, row) for row in examples]
    display.picture(
        rows.gallery(problem.data.X[examples], titles, "picture"), "An example of each kind", "examples"
    )
    how_to_read = "Each bar is for pictures like the one above it. Guessing would reach the dashed line."
    display.chart(plots.caught_by_known_count(groups, rate), how_to_read, "company")
    score, meaning = _RULES[method]
    display.equation(
        rf"\text{{score}}(x) = {score}, \qquad \text{{flag the top }} \boxed{{a = {100 * rate:.0f}\%}}",
        f"{meaning}. The threshold is the score that only the share $a$ of known pictures exceed.",
    )


LESSON = Lesson(
    question="Why is an unknown label harder to spot beside known ones?",
    controls=("learn.detector", "learn.false_alarms"),
    experiment=lambda chosen: {
        "data.name": "digits",
        "detect.method": chosen["learn.detector"],
        "detect.false_alarms": chosen["learn.false_alarms"],
        "view.detect": "labels",
    },
    page=("detect", "Detect"),
    to_try="Accept more false alarms. "
    "Do the two right-hand bars ever beat guessing? Then switch to kNN distance.",
    draw=draw,
)
