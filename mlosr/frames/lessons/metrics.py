"""Targets, imposters and local metrics."""

from mlosr.experiment.learn.margins import learn_margins
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame
from mlosr.frames.lessons import plots
from mlosr.frames.lessons.lesson import Lesson, LessonFrames

ITERATION = "learn.iteration"

_PATTERNS = {
    "weave": "Rows with the label lie on level threads, and the others on upright ones.",
    "fields": "The label runs in level lines on the left, and in upright ones on the right.",
    "columns": "The same rows as in Fields, but this label runs in upright lines everywhere.",
}


def frame(settings: Settings) -> Frame:
    pattern, lambda1, iteration = settings["learn.pattern"], settings["learn.lambda1"], settings[ITERATION]
    learned = {one: learn_margins(pattern, one, lambda1, iteration) for one in ("semantic", "cluster")}
    se, cl = learned.values()
    is_shown = not settings["learn.hide"]
    guess = (
        f"Each of {len(se.X)} rows wants its target inside its margin and its imposter outside. What shape "
        f"should the margins have? Which will be nearer to that at iteration {iteration}, SE or CL?"
    )
    result = (
        f"At iteration **{iteration}**, SE has **{se.imposters_outside}** of the {len(se.X)} imposters "
        f"outside the margin and **{se.targets_inside}** of the {len(se.X)} targets inside. "
        f"CL has **{cl.imposters_outside}** imposters outside and **{cl.targets_inside}** targets inside."
    )
    return {
        "answer": result if is_shown else guess,
        "headline": se.imposters_outside / len(se.X),
        "picture": plots.margins(learned, is_shown),
        "caption": f"{_PATTERNS[pattern]} Lines join rows to their targets.",
        "equation": (
            r"J = \text{misplaced pairs under } (L_0 + L_p^c) + "
            rf"\boxed{{\lambda_1 = {lambda1:g}}}\ \text{{mean}} \lVert L_p^c \rVert^2 + "
            r"\lambda_2 \lVert L_0 \rVert^2",
            "Row $i$'s **target** is the nearest row that agrees with it on label $p$, and its **imposter** "
            "the nearest that does not. All rows share the map $L_0$. Each label and group $c$ adds its own "
            rf"$L_p^c$, at the price $\lambda_1$. $J$ is now {se.loss:.2f} for SE and {cl.loss:.2f} for CL.",
        ),
    }


LESSON = Lesson(
    question="When does one label need several ideas of “near”?",
    controls=(ITERATION, "learn.lambda1", "learn.pattern"),
    to_try="Play each label at a low λ₁. Which groups suit it? "
    "Then raise λ₁ until one shape has to serve them all.",
    frames=LessonFrames(frame, "margins", "SE's share of imposters outside"),
)
