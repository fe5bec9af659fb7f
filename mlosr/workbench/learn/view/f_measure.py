"""The lesson on how the F-measure rewards a detector that flags nothing."""

from mlosr import scoring
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from mlosr.frames import Frame, number
from mlosr.workbench.learn import plots
from mlosr.workbench.learn.view.lesson import Lesson, LessonFrames


def frame(chosen: Settings) -> Frame:
    experiment = Experiment.open(chosen)
    settings = experiment.settings
    run, positive = run_slan(experiment), settings["learn.positive"]
    is_unknown = run.problem.split.is_unknown
    table = {
        "SLAN": run.recognition(),
        "Always known": scoring.constant_answer(is_unknown, flag=False),
        "Always unknown": scoring.constant_answer(is_unknown, flag=True),
    }
    slan, idle = table["SLAN"][f"f_{positive}"], table[f"Always {positive}"][f"f_{positive}"]
    share = float((is_unknown == (positive == "unknown")).mean())
    given = f"On real yeast genes with :orange[{settings['learn.hidden']}] hidden, SLAN gets an F-measure of"
    doing_nothing = f"answers “{positive}” every time, without looking,"
    is_shown = not settings["learn.hide"]
    guess = f"{given} **{slan:.2f}**. What does a detector that {doing_nothing} get?"
    result = f"{given} **{slan:.2f}**. A detector that {doing_nothing} gets **{idle:.2f}**."
    return {
        "answer": result if is_shown else guess,
        "headline": number(slan),
        "picture": plots.trivial_baselines(table, positive, is_shown),
        "caption": "The grey detectors ignore the data. "
        "AUROC is how often an unknown row outscores a known one.",
        "equation": (
            rf"F = \frac{{2PR}}{{P + R}}, "
            rf"\qquad \text{{always {positive}: }} R = 1,\ P = \boxed{{s = {share:.2f}}},"
            rf"\ F = \frac{{2s}}{{1 + s}} = {idle:.2f}",
            f"Recall $R$ is the share of the {positive} rows that are called {positive}, and precision $P$ "
            f"the share of those calls that are right. $s$ is the test rows' share that is {positive}.",
        ),
    }


LESSON = Lesson(
    question="Can a detector that does nothing get a good score?",
    controls=("learn.hidden", "learn.positive", "learn.tau"),
    experiment=lambda chosen: {
        "data.name": "yeast",
        "split.unknown": [chosen["learn.hidden"]],
        "slan.tau": chosen["learn.tau"],
    },
    page=("slan", "SLAN"),
    to_try="Try each hidden label with each positive class. When does doing nothing look almost perfect?",
    frames=LessonFrames(frame, "trivial_baselines", "SLAN's F-measure on the test rows"),
)
