"""The ten-minute story: five steps on one data set."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mlosr import metrics
from mlosr._core.arrays import Array, sample_rows
from mlosr._core.wording import counted
from mlosr.detection import summary
from mlosr.drawing import scripts
from mlosr.drawing.cards import Card
from mlosr.experiment import Experiment
from mlosr.experiment.detect import scan_rows
from mlosr.experiment.inspect.explanation import reconstruct_row
from mlosr.experiment.learn.run import example_row
from mlosr.experiment.overview import STARTING_POINTS
from mlosr.experiment.problem import Problem
from mlosr.experiment.settings import Settings
from mlosr.experiment.slan import run_slan
from mlosr.frames import lsmm, slan, text
from mlosr.frames.lessons.lesson import Lesson, along_tau, answer
from mlosr.frames.lsmm.maps import Maps
from mlosr.frames.parts import Answer, Drawing, Part, Words, remark
from mlosr.frames.row_labels import markdown_labels
from mlosr.frames.slan import words

PHOTOGRAPHS = STARTING_POINTS["Real photographs"]

_DIGITS = {"data.name": "digits", "split.unknown": ["4"]}
_TAU = "learn.tau"
_LEARNING = "A learned metric draws rows with the same :blue[known] labels together."
_IN_A_LINE, _MOST_GROUPS = 5, 3


def story_settings(chosen: Settings) -> dict[str, Any]:
    data = PHOTOGRAPHS.settings.changed() if chosen["learn.photographs"] else _DIGITS
    return {**data, "slan.tau": chosen[_TAU], "lsmm.lambda1": chosen["learn.lambda1"]}


def several_labels(settings: Settings) -> list[Part]:
    problem = Experiment.open(settings).problem
    split = problem.split
    counts = split.Y_train.sum(axis=1)
    rows = [row for n in (1, 2, 3) for row in _sample(split.train_rows[counts == n], _IN_A_LINE)]
    given = f"Each picture is a row, and its labels say what is in it. A model learns {_known(problem)}."
    return [
        answer(
            settings,
            f"{given} Which of them does each of these rows have?",
            f"{given} Of its {len(counts):,} training rows, **{text.percent((counts > 1).mean())}** have "
            "more than one, so it must answer yes or no for every label.",
        ),
        _gallery(_cards(problem, rows, settings), "rows"),
        Words("Training rows, those with the fewest labels first."),
    ]


def unknown_label(settings: Settings) -> list[Part]:
    problem = Experiment.open(settings).problem
    split, counts = problem.split, problem.row_counts()
    n_unknown = int(split.is_unknown.sum())
    given = f"Then {len(split.test_rows):,} test rows arrive, with their labels withheld."
    return [
        answer(
            settings,
            f"{given} The model knows {_known(problem)}. Which of these rows show something else?",
            f"{given} Of these, **{n_unknown:,}** have {_unknown(problem)}, which no training row had. In "
            f"**{text.percent(counts['mixed'] / n_unknown)}** of those, a :blue[known] label is there too, "
            "so a classifier still finds something that it knows.",
        ),
        _gallery(_cards(problem, _some_test_rows(problem), settings), "rows"),
        Words("A sample of the test rows. Their labels score the methods, and no method sees them."),
    ]


def rebuild_and_vote(settings: Settings) -> list[Part]:
    experiment = Experiment.open(settings)
    problem, run = experiment.problem, run_slan(experiment)
    position = example_row(problem, "mixed")
    row, rebuilt = problem.split.test_rows[position], reconstruct_row(experiment, position, drawn=False)
    own, *used = problem.deck(is_shaded=False).cards([row, *rebuilt.training_rows[: _IN_A_LINE - 1]])
    weighted = [
        card | {"note": f"{'−' if weight < 0 else '+'} {abs(weight):.2f} × this"}
        for card, weight in zip(used, rebuilt.weights, strict=False)
    ]
    how = Words(
        f"SLAN rebuilds this test row of {markdown_labels(problem, row)} from "
        f"{counted(len(rebuilt.weights), 'training row')}, the heaviest of which are beside it. Their labels "
        "are one guess at its own, and a classifier gives another. Each known label votes unknown if the "
        "two guesses are far apart.",
        "story_rebuilding",
    )
    gallery = _gallery([own | {"note": "The test row ≈"}, *weighted], "rebuilt")
    if settings["learn.hide"]:
        return [
            Words(f"What share of the rows with {_unknown(problem)} will SLAN catch?", "answer"),
            how,
            gallery,
        ]
    frames = slan.slan_frames(experiment)
    template = (
        f"This row gets **{{count}}** of {len(run.voters)} votes, and is **{{outcome}}**. In all, {{verdict}}"
    )
    frame, outcome = frames.present(), "flagged" if run.flagged[position] else "passed"
    said = {"count": str(run.votes[position]), "outcome": outcome, "verdict": frame["answer"]}
    frame["answer"] = text.filled(template, said)
    followed = {"position": position, "k": 0, "template": template}
    how_to_read = f"Every test row's votes. {words.how_to_read(run, 'vote', 0)}"
    return [
        slan.answer_part(along_tau(frames, _TAU, "story"), frame, run, _TAU, row=followed),
        how,
        gallery,
        *slan.picture("vote", how_to_read, "lesson_picture_votes", height="100%"),
    ]


def learned_metric(settings: Settings) -> list[Part]:
    experiment = Experiment.open(settings)
    problem = experiment.problem
    if settings["learn.hide"]:
        guess = (
            f"{_LEARNING} It never sees {_unknown(problem)}. "
            "Will the rows with that stand out more than before, or less?"
        )
        return [
            Words(guess, "answer"),
            _gallery(problem.deck(is_shaded=False).cards(_some_test_rows(problem)), "rows"),
        ]
    maps, frames = Maps(experiment), lsmm.lsmm_frames(experiment)
    frame = frames.present()
    # The story has none of the sliders, and the browser may still hold their values from another page.
    still = replace(frames, key=f"story {frames.key}", values={}, stops={})
    return [
        Answer(still, frame | {"answer": f"{_LEARNING} {frame['answer']}"}),
        remark(still, "unknownRows"),
        *maps.parts(still),
        Words(maps.caption()),
    ]


def whole_batch(settings: Settings) -> list[Part]:
    experiment = Experiment.open(settings)
    problem, scan = experiment.problem, scan_rows(experiment, "batch")
    split, groups = problem.split, list(summary.ranked(scan).values())
    batch, by_row = (
        metrics.auroc(split.is_unknown, scores)
        for scores in (scan.scores, run_slan(experiment).unknown_scores)
    )
    given = "The batch detector asks what the test rows have, taken together, that the training rows lack."
    found = f"It says **{summary.headline(scan).lower()}**, and finds {counted(len(groups), 'group')}."
    if groups:
        share = split.is_unknown[np.concatenate([group.rows for group in groups])].mean()
        found += f" Of the rows so grouped, **{text.percent(share)}** have {_unknown(problem)}."
    shown = (
        "The group's most typical rows." if len(groups) == 1 else "A line has one group's most typical rows."
    )
    count = _IN_A_LINE * (_MOST_GROUPS if len(groups) == 1 else 1)
    lines = [
        _gallery(_cards(problem, split.test_rows[group.rows[:count]], settings), f"group_{place}")
        for place, group in enumerate(groups[:_MOST_GROUPS])
    ]
    return [
        answer(
            settings,
            f"{given} What do the rows of each group have in common?",
            f"{given} {found} Its AUROC is **{batch:.2f}**, where SLAN, row by row, had **{by_row:.2f}**.",
        ),
        *lines,
        Words(f"{shown} An AUROC of 0.5 is chance, and 1 is perfect."),
    ]


def _known(problem: Problem) -> str:
    return "the labels " + ", ".join(f":blue[{text.plain(name)}]" for name in problem.split.known_labels)


def _unknown(problem: Problem) -> str:
    return f"the label :orange[{text.plain(problem.split.unknown_labels[0])}]"


def _some_test_rows(problem: Problem) -> Array:
    return _sample(problem.split.test_rows, 3 * _IN_A_LINE)


def _sample(rows: Array, count: int) -> Array:
    return rows[sample_rows(len(rows), count)]


def _cards(problem: Problem, rows: Iterable[int], settings: Settings) -> list[Card]:
    """The rows' cards, without their labels while the answer is hidden."""
    return [
        card | ({"labels": []} if settings["learn.hide"] else {})
        for card in problem.deck(is_shaded=False).cards(rows)
    ]


def _gallery(cards: list[Card], name: str) -> Drawing:
    return Drawing(scripts.FOLDER / "gallery.js", {"cards": cards}, f"story_cards_{name}")


_step = partial(Lesson, controls=(), experiment=story_settings)

STEPS = {
    "labels": _step(
        question="How many labels can one row have?",
        to_try="Cover a row's labels, and name them from its picture.",
        page=("data", "Data"),
        draw=several_labels,
    ),
    "unknown": _step(
        question="What if one of them is unknown?",
        to_try="Find a row whose orange label has company. What would a classifier say of it?",
        page=("data", "Data"),
        draw=unknown_label,
    ),
    "vote": _step(
        question="Can SLAN tell, row by row?",
        controls=(_TAU,),
        recounted=(_TAU,),
        to_try="Drag τ to catch more of the unknown rows. How many known rows does that flag?",
        page=("slan", "SLAN"),
        draw=rebuild_and_vote,
    ),
    "metric": _step(
        question="What does a learned metric do to the rows?",
        to_try="Press Play, and follow the ringed rows.",
        page=("lsmm", "LSMM"),
        draw=learned_metric,
    ),
    "batch": _step(
        question="Does a whole batch give the label away?",
        to_try="Cover the labels, and name the new one from the pictures alone.",
        page=("detect", "Detect"),
        draw=whole_batch,
    ),
}
