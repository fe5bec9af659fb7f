"""The sentences that pages compute."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from mlosr import Dataset
from mlosr.data.row_text import describe_row
from mlosr.experiment.settings import Settings
from mlosr.frames.lsmm import sentences
from mlosr.scoring import skipped_note
from mlosr.workbench.compare import view as comparison
from mlosr.workbench.detect.view import spaces
from mlosr.workbench.slan.view import diagnosis


@pytest.mark.parametrize(
    ("auc", "precision", "verdict"),
    [
        (0.714, 0.596, "makes little difference"),
        (0.695, 0.63, "helps"),
        (0.67, 0.6, "hurts"),
        (0.67, 0.63, "has a mixed effect"),
        (0.75, np.nan, "helps"),
    ],
)
def test_a_metric_is_judged_by_both_macro_auc_and_average_precision(auc, precision, verdict):
    before, after = ({"macro_auc": a, "average_precision": p} for a, p in ((0.7, 0.6), (auc, precision)))
    sentence = sentences.verdict("LSMM", before, after, Settings())
    assert f"**{verdict}**" in sentence
    assert "nan" not in sentence
    assert ("leaves macro AUC near 0.695" in sentence) == (auc == 0.695)
    assert ("leaves average precision near 0.600" in sentence) == (precision == 0.6)


def test_figures_that_read_alike_are_not_called_a_change():
    before, after = ({"macro_auc": value, "average_precision": value} for value in (0.9, 0.9001))
    assert sentences.verdict("LSMM", before, after, Settings()).endswith(
        "it leaves ML-kNN's macro AUC near 0.900 and average precision near 0.900."
    )


@pytest.mark.parametrize(("metric", "better", "worse"), [("average_precision", 2, 1), ("coverage", 1, 2)])
def test_figures_far_above_the_papers_do_not_pass_for_agreement(metric, better, worse):
    part = pd.DataFrame(
        {"method": "SLAN", "mean": [0.51, 0.6, 0.7, 0.3], "published_mean": 0.5, "published_std": 0.02}
    ).assign(dataset=list("abcd"))
    expected = f"on **1** of the data sets, better on **{better}** and worse on **{worse}**."
    assert comparison.verdict("slan", part, metric).endswith(expected)


def test_only_what_was_skipped_is_mentioned():
    Y = np.array([[1, 0], [0, 1], [0, 0]])
    assert skipped_note(Y[:2], Y[:2]) == ""
    assert skipped_note(Y, Y) == "The ranking metrics skip 1 of 3 rows, with no known label or with all."


def test_a_bag_of_words_is_described_by_its_rarest_words_before_any_number():
    X = sparse.csr_array([[1.0, 1, 1, 1], [0, 1, 1, 0], [0, 0, 1, 0]])
    data = Dataset(X, np.ones((3, 1), int), ("000", "gas", "the", "zebra"), ("a",))
    assert describe_row(data, 0, "words") == "zebra, gas, the, 000"


@pytest.mark.parametrize(
    ("before", "after", "effect"),
    [
        (0.95, 0.55, "**hides**"),
        (0.95, 0.9, "**partly hides**"),
        (0.95, 0.92, "about as much"),
        (0.55, 0.7, "brings out"),
        (0.55, 0.4, "neither distance"),
        (np.nan, np.nan, "no known rows"),
    ],
)
def test_a_metric_is_said_to_hide_unknown_rows_only_if_they_stood_out(before, after, effect):
    assert effect in sentences.unknown_rows(before, after)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (diagnosis.repetition(0.8), "largely repeat"),
        (diagnosis.repetition(-0.02), "no copies"),
        (diagnosis.repetition(np.nan), "cannot be compared"),
        (diagnosis.following(0.9, 0.96), "from known well"),
        (diagnosis.following(-0.8, np.nan), "does not follow"),
        (diagnosis.rival(1.0, 1.0), "about as well"),
        (diagnosis.rival(0.49, 0.71), "does better"),
        (diagnosis.rival(0.62, 0.57), "does worse"),
        (diagnosis.rival(0.51, 0.58), "fails too"),
        (spaces.effect([(1.0, 0.8), (0.9, 0.85), (0.4, 0.55)]), "harder to find"),
        (spaces.effect([(0.7, 0.8), (0.9, 0.8)]), "mixed effect"),
        (spaces.effect([(0.7, 0.72)]), "little difference"),
        (spaces.effect([(0.4, 0.55)]), "No detector reaches"),
    ],
    ids=lambda value: value[:20],
)
def test_a_diagnosis_follows_its_figures(sentence, expected):
    assert expected in sentence
    assert "nan" not in sentence
