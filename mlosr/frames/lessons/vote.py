"""Sub-labels, residuals, thresholds and the vote."""

from mlosr.experiment import Experiment
from mlosr.experiment.learn.run import example_row
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from mlosr.frames import slan
from mlosr.frames.lessons import plots
from mlosr.frames.lessons.lesson import Lesson, along_tau, picture
from mlosr.frames.parts import Equation, Part
from mlosr.frames.row_labels import markdown_labels
from mlosr.frames.text import filled

_TAU = "learn.tau"


def draw(chosen: Settings) -> list[Part]:
    experiment = Experiment.open(chosen)
    settings, problem, run = experiment.settings, experiment.problem, run_slan(experiment)
    label = settings["view.label"]
    position, k = example_row(problem, settings["learn.row"]), problem.label_index(label)
    residual, rho = run.residuals[position, k], run.model.thresholds_[k]
    row = f"this spectrum of {markdown_labels(problem, problem.split.test_rows[position])}"
    is_shown = not settings["learn.hide"]
    template = (
        f"For {row}, the label {label} votes **{{vote}}**. In all, **{{count}} of {len(run.voters)}** labels "
        f"vote unknown and {run.votes_needed} are needed, so the row is **{{outcome}}**."
        if is_shown
        else f"Here are two opinions of {row}. Are they far enough apart for the label {label} to vote "
        f"unknown? Will the row get the {run.votes_needed} votes that flag it?"
    )
    words = {
        "vote": "unknown" if residual > rho else "known",
        "count": str(run.votes[position]),
        "outcome": "flagged" if run.flagged[position] else "passed",
    }
    frames = slan.slan_frames(experiment)
    answer = slan.answer_part(
        along_tau(frames, _TAU, template),
        frames.present() | {"answer": filled(template, words)},
        run,
        _TAU,
        row={"position": position, "k": k, "template": template},
    )
    gap = f" = {residual:.3g}" if is_shown else ""
    opinions = picture(
        "opinions",
        plots.opinions(run, position, k, is_shown),
        f"Two opinions of its labels (+1 present, −1 absent) differ by rₖ{gap}. "
        "Every label does the same, and votes.",
    )
    residuals = slan.picture(
        "label",
        "All test rows' rₖ. The dotted training rows have label k, and stand in for unknown rows. "
        "Drag the line to move τ.",
        "lesson_picture_residuals",
        labels=[k],
        height="100%",
    )
    equation = Equation(
        r"r_k = \lVert f_k - z \rVert^2, \qquad \text{vote unknown if } r_k > \rho_k, \qquad "
        r"\rho_k \text{ has the share } \boxed{\tau} \text{ of dotted rows above it}",
        "$z$ is a classifier's scores. $f_k$ is the labels of the rows that rebuild $x$, "
        "learnt as if label $k$ were new.",
    )
    return [answer, *opinions, *residuals, *([equation] if is_shown else [])]


LESSON = Lesson(
    question="How does SLAN decide that a row has an unknown label?",
    controls=(_TAU, "learn.row", "learn.compound"),
    experiment=lambda chosen: {"slan.tau": chosen[_TAU], "view.label": chosen["learn.compound"]},
    page=("slan", "SLAN"),
    to_try="On the known-only row, which labels vote unknown, and why those? "
    "Then drag τ up until even that row is flagged.",
    draw=draw,
    recounted=(_TAU,),
)
