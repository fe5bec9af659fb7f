"""The lesson on how known labels in a row mask an unknown one."""

from mlosr.experiment import Experiment
from mlosr.experiment.inspect.run import decide
from mlosr.experiment.learn.run import by_known_count
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, LessonFrames
from mlosr.workbench.shell import controls, text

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


def frame(chosen: Settings) -> Frame:
    experiment = Experiment.open(chosen)
    settings, problem = experiment.settings, experiment.problem
    method, rate = settings["detect.method"], settings["detect.false_alarms"]
    groups, title = by_known_count(decide(experiment, method)), controls.words("learn.detector", method)
    alone, in_company = groups[0], groups[-1]
    given = f"The model has never seen a :orange[{' or a '.join(problem.split.unknown_labels)}]."
    beside = f"{in_company.n_known} :blue[known] digits beside it"
    is_shown = not settings["learn.hide"]
    guess = f"{given} How often will {title} catch one that stands alone, and how often one with {beside}?"
    result = (
        f"{given} {title} catches **{text.percent(alone.caught)}** of the pictures in which one stands "
        f"alone, and **{text.percent(in_company.caught)}** of those with {beside}."
    )
    score, meaning = _RULES[method]
    return {
        "answer": result if is_shown else guess,
        "headline": in_company.caught,
        "picture": plots.masking(problem, groups, rate, is_shown),
        "caption": "Each bar is for pictures like the one above it. Guessing would reach the dashed line.",
        "equation": (
            rf"\text{{score}}(x) = {score}, \qquad \text{{false alarms }} \boxed{{a = {100 * rate:.0f}\%}}",
            f"{meaning}. A row is flagged above the score that about the share $a$ of known pictures exceed.",
        ),
    }


LESSON = Lesson(
    question="Is an unknown label harder to spot beside known ones?",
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
    frames=LessonFrames(frame, "masking", "the share of test rows caught beside known digits"),
)
