"""A plane to paint rows in, with a test row to drag about."""

from mlosr._core.arrays import Array
from mlosr._core.wording import counted
from mlosr.experiment.learn import playground as run
from mlosr.experiment.learn.painted_rows import KNOWN_LABELS, UNKNOWN_BIT, from_text
from mlosr.experiment.learn.presets import PRESETS
from mlosr.experiment.settings import Settings
from mlosr.frames import Frame, Frames
from mlosr.frames.lessons.lesson import Lesson, LessonFrames
from mlosr.frames.lessons.playground import plots
from mlosr.frames.parts import Answer, Drawing, Part, Words
from mlosr.frames.text import filled

STYLE = plots.FOLDER / "style.css"
PLANE = "lesson_picture_playground"
DRAWING, TEST_ROW = "learn.drawing", ("learn.test_x", "learn.test_y")
_GUESS = "Which rows will rebuild the test row? Which parts of the plane will SLAN reject as unknown?"


def frame(settings: Settings) -> Frame:
    """The verdict, and what SLAN and LSMM make of the plane. If that is hidden, only the question."""
    rows = _rows(settings)
    training = run.Training.of(rows)
    made: Frame = {"answer": _GUESS if training.can_vote else what_is_missing(rows, training)}
    if settings["learn.hide"]:
        return made
    made["ellipses"] = plots.ellipses(run.ellipses(training, lambda1=settings["learn.lambda1"]))
    if training.can_vote:
        grid_outputs = run.grid_outputs(training, tau=settings["learn.tau"], mu0=settings["learn.mu0"])
        made |= {
            "answer": verdict(rows, grid_outputs),
            "template": _template(rows, grid_outputs),
            "rows": rows.tolist(),
            "reconstruction": plots.reconstruction_weights(rows, grid_outputs),
            "votes": plots.votes(training, grid_outputs),
        }
    return made


def parts(settings: Settings, frames: Frames, present: Frame) -> list[Part]:
    test_row = [
        usual if settings[name] is None else settings[name]
        for name, usual in zip(TEST_ROW, PRESETS[settings["learn.preset"]].test_row, strict=True)
    ]
    caption = Words(
        "An ellipse joins points that are equally far from its centre, by LSMM's metric for rows with that "
        "label. SLAN is given (x, y, 1) scaled to length 1, since in the flat plane it would rebuild every "
        "row from the outermost."
    )
    return [
        Answer(frames, present, plots.FOLDER / "verdict.js", {"tau": settings["learn.tau"]}),
        Drawing(plots.FOLDER / "playground.js", plots.plane(_rows(settings), test_row), PLANE),
        caption,
    ]


def verdict(rows: Array, grid_outputs: run.GridOutputs) -> str:
    is_unknown, flagged = rows[:, 2] >= UNKNOWN_BIT, grid_outputs.flags(rows[:, :2])
    counts = {"known": str(flagged[~is_unknown].sum()), "unknown": str(flagged[is_unknown].sum())}
    return filled(_template(rows, grid_outputs), counts)


def _template(rows: Array, grid_outputs: run.GridOutputs) -> str:
    """The verdict, with fields for the two counts that τ changes."""
    is_unknown = rows[:, 2] >= UNKNOWN_BIT
    known = f"**{{known}}** of the {(~is_unknown).sum()} :blue[known] rows it was fitted on"
    if is_unknown.any():
        unknown = counted(int(is_unknown.sum()), ":orange[unknown] row")
        sentence = f"SLAN flags **{{unknown}}** of the {unknown}, and {known}."
    else:
        sentence = f"SLAN flags {known}. No row is :orange[unknown]."
    if not grid_outputs.model.graph_.nnz:
        sentence += " No row rebuilds another, so the vote means little: lower μ₀."
    return sentence


def what_is_missing(rows: Array, training: run.Training) -> str:
    if not len(rows):
        return "The plane is empty. Choose A, B or C, and paint rows of at least two of them."
    if not len(training.points):
        return "Every row is :orange[unknown], and those are never fitted. Paint rows of two of A, B and C."
    if len(training.labels) == 1:
        return (
            f"SLAN needs two known labels to vote, and the known rows have only "
            f"{KNOWN_LABELS[training.labels[0]]}. Paint another."
        )
    return "SLAN rebuilds each known row from the others, and there is only one. Paint more."


def _rows(settings: Settings) -> Array:
    painted = settings[DRAWING]
    return PRESETS[settings["learn.preset"]].rows() if painted is None else from_text(painted)


LESSON = Lesson(
    question="What do SLAN and LSMM make of your own drawing?",
    controls=("learn.preset", "learn.tau", "learn.mu0", "learn.lambda1"),
    to_try="Drag the test row in among the known rows, and out again. "
    "On Islands, paint B over half of A. On Stripes, lower τ and raise λ₁.",
    frames=LessonFrames(frame, "playground", parts=parts),
    recounted=("learn.tau",),
)
