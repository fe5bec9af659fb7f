"""Sub-labels, residuals, thresholds and the vote."""

from dataclasses import replace

from mlosr._core.digest import digest
from mlosr.experiment import Experiment
from mlosr.experiment.learn.run import example_row
from mlosr.experiment.slan import run_slan
from mlosr.frames.slan import slan_frames
from mlosr.frames.text import filled
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, picture
from mlosr.workbench.shell import display, live, row_views, slan_views

_TAU = "learn.tau"


def draw(experiment: Experiment) -> None:
    settings, problem, run = experiment.settings, experiment.problem, run_slan(experiment)
    label = settings["view.label"]
    position, k = example_row(problem, settings["learn.row"]), problem.label_index(label)
    residual, rho = run.residuals[position, k], run.model.thresholds_[k]
    row = f"this spectrum of {row_views.markdown_labels(problem, problem.split.test_rows[position])}"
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
    frames = slan_frames(experiment)
    slan_views.send_frames(
        replace(
            frames,
            key=digest((frames.key, template)),
            values={_TAU: settings[_TAU]},
            stops={_TAU: frames.stops["slan.tau"]},
            headline="",
        ),
        run,
        _TAU,
        frame=frames.present() | {"answer": filled(template, words)},
        row={"position": position, "k": k, "template": template},
    )
    gap = f" = {residual:.3g}" if is_shown else ""
    picture(
        "opinions",
        plots.opinions(run, position, k, is_shown),
        f"Two opinions of its labels (+1 present, −1 absent) differ by rₖ{gap}. "
        "Every label does the same, and votes.",
    )
    slan_views.picture(
        "label",
        "All test rows' rₖ. The dotted training rows have label k, and stand in for unknown rows. "
        "Drag the line to move τ.",
        "lesson_picture_residuals",
        labels=[k],
        height="100%",
    )
    if is_shown:
        display.equation(
            r"r_k = \lVert f_k - z \rVert^2, \qquad \text{vote unknown if } r_k > \rho_k, \qquad "
            r"\rho_k \text{ has the share } \boxed{\tau} \text{ of dotted rows above it}",
            "$z$ is a classifier's scores. $f_k$ is the labels of the rows that rebuild $x$, "
            "learnt as if label $k$ were new.",
        )


LESSON = Lesson(
    question="How does SLAN decide that a row has an unknown label?",
    controls=("learn.row", "learn.compound"),
    experiment=lambda chosen: {"slan.tau": chosen[_TAU], "view.label": chosen["learn.compound"]},
    page=("slan", "SLAN"),
    to_try="On the known-only row, which labels vote unknown, and why those? "
    "Then drag τ up until even that row is flagged.",
    draw=draw,
    extra_controls=lambda: live.slider(_TAU),
)
