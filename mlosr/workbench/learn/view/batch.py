"""Where SLAN works, and what a whole batch adds."""

from mlosr import metrics
from mlosr.workbench.experiment import Experiment
from mlosr.workbench.figures import roc
from mlosr.workbench.inspect.run import decide
from mlosr.workbench.learn.view.lesson import Lesson
from mlosr.workbench.shell import display, verdicts

_WHY = {
    "spectra": "A spectrum is the sum of its compounds, which is just what SLAN assumes.",
    "discs": "Here the unknown label lies in a place of its own, which no training row is near.",
    "digits": "Strokes of known digits can be added up to mimic an unknown one, which fools SLAN.",
    "yeast": "A gene's measurements are no neat sum of its functions, as in most real data.",
}


def draw(experiment: Experiment) -> None:
    settings = experiment.settings
    found = {"Batch detector": decide(experiment, "batch"), "SLAN": decide(experiment, "slan")}
    is_unknown = found["SLAN"].problem.split.is_unknown
    batch, slan = (metrics.auroc(is_unknown, decisions.scores) for decisions in found.values())
    display.answer(
        f"{_WHY[settings['data.name']]} Judging one row at a time, SLAN does **{verdicts.quality(slan)}** "
        f"(AUROC **{slan:.2f}**). Seeing the whole batch gives **{batch:.2f}**."
    )
    caught = " and ".join(f"{metrics.detection_rate(is_unknown, one.flagged):.0%}" for one in found.values())
    display.chart(
        roc.curves(is_unknown, {name: (one.scores, one.flagged) for name, one in found.items()}, height=340),
        "Nearer the top left is better; AUROC is the area under a curve. At the dots, "
        f"the two catch {caught}.",
        "roc",
    )
    display.equation(
        r"\text{score}(x) \approx P(\text{batch} \mid x), \qquad "
        rf"\text{{flag the top }} \boxed{{a = {100 * settings['detect.false_alarms']:.0f}\%}}",
        "Unknown labels occur only in the new batch. So a model that guesses whether row $x$ came from the "
        "batch or from training learns what they look like, without being shown one. The threshold is the "
        "score that the share $a$ of training rows exceed. It needs many new rows. It allows for known "
        "labels that grow or shrink, but another change in the data can pass for a new label.",
    )


LESSON = Lesson(
    question="Where does SLAN work, and what does seeing a whole batch add?",
    controls=("learn.data", "learn.false_alarms"),
    experiment=lambda chosen: {
        "data.name": chosen["learn.data"],
        "detect.false_alarms": chosen["learn.false_alarms"],
    },
    page=("detect", "Detect"),
    to_try="Go through the four data sets. Where is SLAN enough, and where does the batch gain most?",
    draw=draw,
)
