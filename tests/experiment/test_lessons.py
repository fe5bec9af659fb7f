"""What the lessons say holds over the ranges of their controls, and the exercises' answers on any seed."""

import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from mlosr._core.arrays import dense
from mlosr.experiment import Experiment
from mlosr.experiment.learn.margins import learn_margins
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.links import from_query
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.experiment.slan import run_slan
from mlosr.workbench.learn.view import LESSONS
from mlosr.workbench.learn.view.lesson import draw as draw_lesson
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

RATES = (0.01, 0.1, 0.5)


def options(name):
    return list(PARAMETERS[f"learn.{name}"].options)


def stops(name):
    return PARAMETERS[f"learn.{name}"].log_stops()


@pytest.fixture
def show(monkeypatch):
    """Draws a lesson with these controls, and returns its words and the data of its first picture."""
    answers, notes, pictures = [], [], []
    shell = "mlosr.workbench.shell"
    monkeypatch.setattr(f"{shell}.display.answer", answers.append)
    monkeypatch.setattr(f"{shell}.display.equation", lambda *texts: notes.extend(texts))
    monkeypatch.setattr(f"{shell}.live.draw", lambda script, data, key: pictures.append(data))
    monkeypatch.setattr(f"{shell}.live.remark", lambda *_: None)
    monkeypatch.setattr("streamlit.caption", notes.append)

    def send_frames(frames, *_, frame, **__):
        answers.append(frame["answer"])
        if "picture" in frame:
            pictures.append(frame["picture"])
            notes.append(frame["caption"])

    monkeypatch.setattr(f"{shell}.live.send_frames", send_frames)

    def draw(name, **controls):
        for drawn in (answers, notes, pictures):
            drawn.clear()
        lesson = LESSONS[name]
        settings = lesson.settings(Settings({f"learn.{key}": value for key, value in controls.items()}))
        draw_lesson(lesson, settings)
        return SimpleNamespace(
            words=" ".join(answers + notes),
            figures=[float(figure) for figure in re.findall(r"\*\*(\d[\d.]*)", answers[0])],
            picture=pictures[0],
            settings=settings,
        )

    return draw


def test_links_of_version_1_keep_their_defaults_and_their_ranges():
    defaults = {"lesson": "mixed", "detector": "maxlogit", "row": "mixed", "compound": "Avorine"}
    defaults |= {"hidden": "Class11", "positive": "known", "data": "digits", "false_alarms": 0.1}
    defaults |= {"mu0": 0.1, "tau": 0.8, "lambda1": 0.01, "iteration": 20, "hide": False, "batch": "new"}
    settings, _ = from_query({"v": ["1"]})
    assert {name: settings[f"learn.{name}"] for name in defaults} == defaults
    ends = {"mu0": "0.001 2", "lambda1": "0.001 100", "iteration": "0 20", "false_alarms": "0.01 0.5"}
    for name, texts in ends.items():
        assert [from_query({f"learn.{name}": [text]})[1] for text in texts.split()] == [[], []]


@pytest.mark.parametrize("detector", options("detector"))
def test_known_digits_give_cover_from_just_the_detectors_that_are_said_to_be_fooled(show, detector):
    for rate in RATES:
        shown = show("mixed", detector=detector, false_alarms=rate)
        alone, beside_one, beside_two = (group["caught"] for group in shown.picture["groups"])
        assert shown.figures == pytest.approx([100 * alone, 100 * beside_two], abs=0.51)
        if "give no cover" in shown.words:
            assert min(beside_one, beside_two) > max(rate, alone - 0.01)
        else:
            assert alone > max(rate, beside_one) >= rate > beside_two


def test_two_peaks_are_spoken_of_only_where_they_are_left_over(show):
    spoken_of = []
    for mu0 in stops("mu0"):
        shown = show("rebuild", mu0=mu0)
        row, left = np.array(shown.picture["row"]), np.array(shown.picture["leftOver"])
        is_summit = (left > np.roll(left, 1)) & (left > np.roll(left, -1))
        second, first = np.sort(left[is_summit])[-2:] / row.max()
        spoken_of.append("two peaks stand out" in shown.words)
        if spoken_of[-1]:
            assert second > 0.2
            assert np.sort(left[is_summit])[-3] / row.max() < second / 2
        else:
            assert first < 0.25
        assert shown.figures[0] == len(shown.picture["weights"]) < shown.picture["nTraining"] / 2
    assert set(spoken_of) == {True, False}


def test_most_of_every_known_peak_is_rebuilt(show):
    for mu0 in stops("mu0"):
        shown = show("rebuild", mu0=mu0, row="known")
        row, rebuilt = np.array(shown.picture["row"]), np.array(shown.picture["rebuilt"])
        assert "most of every peak" in shown.words
        assert (rebuilt / row)[row > row.max() / 3].min() > 0.5


@pytest.mark.parametrize("row", options("row"))
def test_the_vote_follows_from_the_two_opinions_that_are_drawn(show, row):
    for tau in (0, 0.5, 0.8, 1):
        lessons = [show("vote", row=row, tau=tau, compound=label) for label in options("compound")]
        thresholds = run_slan(Experiment.open(lessons[0].settings)).model.thresholds_
        gaps = np.array([np.sum(np.subtract(one.picture["f"], one.picture["z"]) ** 2) for one in lessons])
        votes = gaps > thresholds
        assert ["votes **unknown**" in one.words for one in lessons] == votes.tolist()
        assert {one.figures[0] for one in lessons} == {votes.sum()}
        assert {"**flagged**" in one.words for one in lessons} == {votes.sum() >= 3}


@pytest.mark.parametrize("hidden", options("hidden"))
def test_doing_nothing_scores_what_the_equation_says(show, hidden):
    for positive, tau in product(options("positive"), (0, 0.8, 1)):
        shown = show("flatter", hidden=hidden, positive=positive, tau=tau)
        share = float(re.search(r"s = ([\d.]+)", shown.words)[1])
        f, auroc = (metric["values"] for metric in shown.picture["metrics"])
        assert shown.figures == pytest.approx([f[0], 2 * share / (1 + share)], abs=0.015)
        assert auroc[1:] == [0.5, 0.5]


def inside_ellipse(offset, radii, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.linalg.norm(np.array([[cos, sin], [-sin, cos]]) @ offset / radii) < 1


@pytest.mark.parametrize("pattern", options("pattern"))
def test_the_imposters_that_are_counted_as_outside_lie_outside_the_drawn_ellipses(show, pattern):
    for lambda1, iteration in product((0.001, 1, 100), (0, 2, 20)):
        shown = show("metrics", pattern=pattern, lambda1=lambda1, iteration=iteration)
        points = np.array(shown.picture["points"])
        for panel, n_outside in zip(shown.picture["panels"], shown.figures[1::2], strict=True):
            assert panel["isCrowded"].count(False) == n_outside
            for one in panel["anchors"]:
                offset = points[one["imposter"]] - points[one["row"]]
                assert inside_ellipse(offset, one["radii"], one["degrees"]) == panel["isCrowded"][one["row"]]


@pytest.mark.parametrize(
    ("pattern", "lambda1", "suited"),
    [
        ("weave", 0.01, [True, False]),
        ("fields", 0.01, [False, True]),
        ("columns", 0.01, [True, True]),
        ("weave", 100, [False, False]),
        ("fields", 100, [False, False]),
    ],
)
def test_imposters_leave_where_the_groups_suit_the_label_and_local_metrics_are_cheap(
    pattern, lambda1, suited
):
    for partition, is_suited in zip(("semantic", "cluster"), suited, strict=True):
        first, last = (learn_margins(pattern, partition, lambda1, iteration) for iteration in (0, 20))
        assert first.imposters_outside <= 40
        if is_suited:
            assert min(last.imposters_outside, last.targets_inside) >= 76
        else:
            assert last.imposters_outside < 45


@pytest.mark.parametrize(
    ("data", "quality"), [("spectra", "well"), ("discs", "well"), ("digits", "poorly"), ("yeast", "poorly")]
)
def test_slan_does_as_well_as_the_reason_given_leads_one_to_expect(show, data, quality):
    shown = show("batch", data=data)
    slan, batch = shown.figures
    assert f"does **{quality}**" in shown.words
    assert batch >= slan


def test_yeast_hides_the_label_that_lesson_4_starts_with(show):
    fourth, sixth = show("flatter"), show("batch", data="yeast")
    assert sixth.settings["split.unknown"] == fourth.settings["split.unknown"]
    assert sixth.figures[0] == pytest.approx(fourth.picture["metrics"][1]["values"][0], abs=0.05)


@pytest.mark.parametrize("data", options("data"))
def test_a_known_label_that_doubled_is_named_and_not_taken_for_new(show, data):
    for rate in RATES:
        shown = show("batch", data=data, batch="grown", false_alarms=rate)
        assert shown.picture["batch"][0] == pytest.approx(2 * shown.picture["training"][0], abs=0.01)
        assert "no evidence of anything new" in shown.words
        assert f"**{shown.picture['names'][0]}**] grew" in shown.words
        assert float(re.search(r"flags ([\d.]+)", shown.words)[1]) == pytest.approx(100 * rate, abs=7)


@pytest.mark.parametrize(
    ("lesson", "controls"),
    [
        ("mixed", {}),
        ("rebuild", {}),
        ("vote", {}),
        ("flatter", {}),
        ("metrics", {}),
        ("batch", {}),
        ("batch", {"batch": "grown"}),
    ],
)
def test_a_hidden_lesson_asks_and_leaves_out_the_result(show, lesson, controls):
    shown, hidden = show(lesson, **controls), show(lesson, hide=True, **controls)
    results = [re.findall(r"\*\*(.+?)\*\*", one.words) for one in (shown, hidden)]
    # Lesson 4 gives SLAN's score, and asks for the one to compare it with.
    assert results[1] == (results[0][:1] if lesson == "flatter" else [])
    assert "?" in hidden.words
    assert "boxed" not in hidden.words


@pytest.mark.parametrize("seed", range(2))
def test_the_exercises_on_spectra_have_one_answer_on_every_seed(seed):
    cheap = run_slan(experiment({"seed": seed, "slan.mu0": 0.001}))
    X, X_train = cheap.problem.X_test, cheap.problem.X_train
    weights = dense(cheap.model.reconstruction_weights(X))
    assert np.count_nonzero(weights, axis=1).max() == X.shape[1] == 48
    left_over = np.sum((X - weights @ X_train) ** 2, axis=1) / np.sum(X**2, axis=1)
    assert left_over[cheap.problem.split.is_unknown].max() < 0.001

    run = run_slan(experiment({"seed": seed}))
    split = run.problem.split
    votes = (run.residuals > run.model.thresholds_)[~split.is_unknown]
    is_own = split.Y_test[~split.is_unknown] == 1
    assert votes[is_own].mean() > 0.66
    assert votes[~is_own].mean() < 0.11
