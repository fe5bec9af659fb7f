"""Known labels give an unknown one cover."""

import numpy as np

from mlosr.experiments.inspection import decide
from mlosr.experiments.lesson_results import by_company
from mlosr.experiments.settings import Settings
from mlosr.plots import lessons, rows
from mlosr.ui import controls, display, row_views
from mlosr.ui.lessons.lesson import Lesson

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


def draw(settings: Settings) -> None:
    method, rate = settings["detect.method"], settings["detect.false_alarms"]
    decisions = decide(settings, method)
    groups, problem = by_company(decisions), decisions.problem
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
    display.chart(lessons.caught_by_company(groups, rate), how_to_read, "company")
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
