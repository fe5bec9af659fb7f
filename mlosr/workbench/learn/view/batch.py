"""Where SLAN works, and what a whole batch adds."""

from mlosr import metrics
from mlosr.detection import summary
from mlosr.experiment import Experiment
from mlosr.experiment.detect import scan_rows
from mlosr.experiment.inspect.run import decide
from mlosr.experiment.learn.run import grown_batch
from mlosr.experiment.settings import Settings
from mlosr.frames import verdicts
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, answer, picture
from mlosr.workbench.shell import display, text

_DETECTORS = {"Batch detector": "batch", "SLAN": "slan"}
_WHY = {
    "spectra": "A spectrum is the sum of its compounds, which is just what SLAN assumes.",
    "discs": "Most of the unknown disc is a place of its own, with no training row.",
    "digits": "Strokes of known digits can be added up to mimic an unknown one.",
    "yeast": "A gene's measurements are no neat sum of its functions.",
}


def lesson_settings(chosen: Settings) -> dict[str, object]:
    name = chosen["learn.data"]
    return {
        "data.name": name,
        "split.unknown": [Settings()["learn.hidden"]] if name == "yeast" else None,
        "detect.false_alarms": chosen["learn.false_alarms"],
    }


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    meaning = _new_label(experiment) if settings["learn.batch"] == "new" else _grown_label(experiment)
    if not settings["learn.hide"]:
        display.equation(
            r"\text{score}(x) \approx P(\text{batch} \mid x), \qquad "
            rf"\text{{false alarms }} \boxed{{a = {100 * settings['detect.false_alarms']:.0f}\%}}",
            f"{meaning} About the share $a$ of known rows are flagged.",
        )


def _new_label(experiment: Experiment) -> str:
    """Draws the answer and the picture, and returns what the equation means for them."""
    settings, problem = experiment.settings, experiment.problem
    found = {title: decide(experiment, key) for title, key in _DETECTORS.items()}
    is_unknown = problem.split.is_unknown
    batch, slan = (metrics.auroc(is_unknown, one.scores) for one in found.values())
    name = settings["data.name"]
    given = f"With :orange[{' and '.join(problem.split.unknown_labels)}] hidden,"
    if name == "yeast":
        given += " as at the start of lesson 4,"
    is_shown = answer(
        settings,
        f"{given} how well will SLAN do, row by row? And a detector that sees the whole batch?",
        f"{given} SLAN does **{verdicts.quality(slan)}** row by row (AUROC **{slan:.2f}**). "
        f"Seeing the whole batch gives **{batch:.2f}**. {_WHY[name]}",
    )
    how_to_read = "Nearer the top left is better; AUROC is the area under a curve."
    if is_shown:
        caught = (text.percent(metrics.detection_rate(is_unknown, one.flagged)) for one in found.values())
        how_to_read += " At the dots, the batch detector catches {} and SLAN {}.".format(*caught)
    picture("curves", plots.curves(problem, found, is_shown), how_to_read)
    return (
        "Unknown labels occur only in the batch. So a model that guesses whether row $x$ came from the batch "
        "or from training can learn what they look like. SLAN holds out rows to set its threshold here, "
        "so its AUROC differs a little from that on its own page."
    )


def _grown_label(experiment: Experiment) -> str:
    """Draws the answer and the picture, and returns what the equation means for them."""
    settings, problem, split = experiment.settings, experiment.problem, experiment.problem.split
    rows = grown_batch(problem, 0)
    scan = scan_rows(experiment, "batch", split.X_test[rows])
    changes = [f"label :blue[**{one.label}**] {summary.change(one)}" for one in scan.shifts]
    is_shown = answer(
        settings,
        f"In this batch of {len(rows)} rows, a known label has doubled its share. Will the batch detector "
        "take that for a new label? Can it say which grew, without seeing the batch's labels?",
        f"In this batch the label :blue[{split.known_labels[0]}] has doubled its share, and no label is new. "
        f"The batch detector says: **{summary.headline(scan).lower()}** (p = {scan.evidence_p_value:.2g}), "
        f"and {changes[0] if changes else 'no share changed'}.",
    )
    how_to_read = "The bars are the true shares."
    if is_shown:
        flagged = text.percent(scan.flagged(settings["detect.false_alarms"]).mean())
        how_to_read += (
            " ▲ and ▼ mark the changes that the detector finds without the batch's labels. "
            f"It flags {flagged} of the rows, all wrongly."
        )
    picture("shares", plots.shares(problem, rows, scan, is_shown), how_to_read)
    return (
        "A label that grew also tells the batch from training. So the detector estimates the known labels' "
        "shares, and asks what they leave unexplained. It can still be fooled, by this or by other changes."
    )


LESSON = Lesson(
    question="Where does SLAN work, and what does seeing a whole batch add?",
    controls=("learn.data", "learn.batch", "learn.false_alarms"),
    experiment=lesson_settings,
    page=("detect", "Detect"),
    has_page=lambda chosen: chosen["learn.batch"] == "new",
    to_try="With a new label, on which data does the batch gain most? Then let a known label grow.",
    draw=draw,
)
