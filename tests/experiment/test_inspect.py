from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from mlosr.detection.occlusion import find_reasons
from mlosr.experiment.inspect import reasons
from mlosr.experiment.inspect.run import decide
from mlosr.io.formats.picture import COLOUR_FEATURES, colour_features
from mlosr.workbench.inspect import plots
from tests.experiment import experiment

pytestmark = pytest.mark.usefixtures("shared_fits")

SMALL = {"data.rows": 300}


@pytest.mark.parametrize(("key", "levels"), [("vote", [0, 0.07, 0.57, 1]), ("knn", [0.01, 0.29, 0.5])])
def test_the_level_from_which_a_row_is_flagged_gives_the_flags_at_any_other(key, levels):
    chosen = experiment(SMALL)
    decisions = decide(chosen, key)
    for level in levels:
        flagged = decide(chosen.varied({decisions.slider: level}), key).flagged
        np.testing.assert_array_equal(decisions.flagged_from <= level, flagged)


def test_a_tau_between_two_stops_flags_the_rows_that_slan_does():
    decisions = decide(experiment(SMALL | {"slan.tau": 0.9099}), "vote")
    np.testing.assert_array_equal(decisions.flagged_from <= 0.9099, decisions.flagged)


@pytest.mark.parametrize("key", ["batch", "vote", "knn", "iforest"])
def test_making_the_named_channels_usual_lowers_the_detectors_score_more_than_others(key):
    chosen = experiment(SMALL)
    decisions = decide(chosen, key)
    position = decisions.select("caught", (), None).position
    row, named = reasons.row_in_parts(chosen.problem, position), reasons.reasons_for(chosen, key, position)
    others = [part for part in row.parts if part not in named.parts[:5]]
    versions = row.without([[], named.parts[:5], *(others[start::11][:5] for start in range(11))])
    unchanged, without_named, *without_others = reasons.scorer(chosen, key, position)(versions)
    assert without_named < min(unchanged, *without_others)
    if key != "batch":
        assert unchanged == pytest.approx(decisions.scores[position])


def test_a_red_patch_is_marked_where_it_lies_in_the_photograph():
    problem, photograph = experiment(SMALL).problem, Image.new("RGB", (70, 70), "grey")
    usual = colour_features(photograph)
    photograph.paste("red", (40, 10, 50, 20))
    X = np.tile(usual, (300, 1))
    X[problem.split.test_rows[0]] = colour_features(photograph)
    data = replace(problem.data, X=X, feature_names=COLOUR_FEATURES, pictures=(b"",) * 300)
    split = replace(problem.split, X_train=X[problem.split.train_rows], X_test=X[problem.split.test_rows])
    problem = replace(problem, data=data, split=split, row_view="photo")
    found = find_reasons(reasons.row_in_parts(problem, 0), lambda rows: np.abs(rows - usual).sum(axis=1))
    marked = plots.marked_row(problem, 0, found)
    assert marked["bars"][0]["name"] == "row 2, column 5"
    assert marked["grid"]["cells"] == [[1 * 7 + 4, 1]]
