"""The Playground's numbers, links and sentences."""

import numpy as np
import pytest
from sklearn.linear_model import LassoLars

from mlosr import LSMM, SLAN, InputError
from mlosr._core.cache import StageCache, caching
from mlosr.experiment.learn import playground as run
from mlosr.experiment.learn.painted_rows import MAX_ROWS, from_text, to_text
from mlosr.experiment.learn.presets import PRESETS
from mlosr.experiment.settings.parameters import PARAMETERS
from mlosr.frames.lessons.playground import plots, verdict, what_is_missing

A, B, C, UNKNOWN = 1, 2, 4, 8
CACHE = StageCache(max_bytes=10**8)


def surveyed(rows, tau=0.8, mu0=0.1):
    with caching(CACHE):
        return run.grid_outputs(run.Training.of(rows), tau=tau, mu0=mu0)


def test_a_link_holds_a_drawing_exactly():
    assert to_text(np.array([[0, 47, A | B], [26, 1, UNKNOWN]])) == "2aVdAbi"
    random = np.random.default_rng(0)
    for n_rows in (0, 1, MAX_ROWS):
        rows = random.integers((0, 0, 1), (48, 48, 16), (n_rows, 3))
        np.testing.assert_array_equal(from_text(to_text(rows)), rows)


@pytest.mark.parametrize(
    "text", ["", "2aVd", "2aVdAb", "aVd", "1aWd", "1aVa", "1aVq", "1a d", "1aVd\n", "١aVd", "9" * 5000]
)
def test_a_mangled_drawing_is_refused_in_few_words(text):
    with pytest.raises(
        InputError, match=r"^The link's drawing was cut short or altered. Copy the whole link"
    ):
        from_text(text)


def test_an_oversized_drawing_is_refused():
    with pytest.raises(InputError, match="has 301 rows, but the plane holds 300"):
        from_text("301" + "aab" * 301)


def test_the_presets_that_links_name_never_change():
    assert list(PRESETS) == list(PARAMETERS["learn.preset"].options)
    sums = {name: preset.rows().sum(axis=0).tolist() for name, preset in PRESETS.items()}
    assert sums == {
        "apart": [3545, 4390, 632],
        "inside": [2482, 4120, 496],
        "islands": [2641, 2965, 429],
        "stripes": [4109, 4085, 670],
    }


def test_the_survey_is_slan_fitted_on_the_known_rows_alone():
    rows = PRESETS["inside"].rows()
    # Unknown rows come first, so that a known row's place among the fitted is not its place in the drawing.
    rows = rows[np.argsort(-rows[:, 2])]
    known = rows[rows[:, 2] < UNKNOWN]
    X = run.on_sphere(known[:, :2])
    slan = SLAN().fit(X, np.column_stack([known[:, 2] & bit > 0 for bit in (A, B, C)]))
    grid_outputs, points = surveyed(rows), np.array([[31, 19], [19, 20], [0, 47], [45, 3]])
    np.testing.assert_array_equal(grid_outputs.flags(points), slan.predict_unknown(run.on_sphere(points)))
    np.testing.assert_allclose(
        grid_outputs.residuals[points @ (48, 1)], slan.residuals(run.on_sphere(points))
    )

    sent = plots.reconstruction_weights(rows, grid_outputs)
    for point, x in zip(points, run.on_sphere(points), strict=True):
        entries = slice(*sent["starts"][point @ (48, 1) :][:2])
        weights = np.zeros(len(rows))
        weights[sent["rows"][entries]] = sent["weights"][entries]
        lasso = LassoLars(alpha=0.1 / (2 * 3), fit_intercept=False).fit(X.T, x)
        np.testing.assert_allclose(weights, np.r_[np.zeros(len(rows) - len(X)), lasso.coef_], atol=1e-3)


def test_among_the_known_rows_a_row_is_rebuilt_from_those_around_it():
    rows = PRESETS["apart"].rows()
    points, among = run.Training.of(rows).points, np.linalg.norm(run.PLACES - (18, 31), axis=1) < 8
    S = surveyed(rows).weights[among].tocoo()
    assert np.linalg.norm(run.PLACES[among][S.row] - points[S.col], axis=1).max() < 5


@pytest.mark.parametrize(
    ("preset", "caught", "false_alarms"),
    [("apart", 1, 0), ("inside", 0, 0), ("islands", 0, 0), ("stripes", 1, 1)],
)
def test_slan_works_on_one_preset_and_fails_on_the_others(preset, caught, false_alarms):
    rows = PRESETS[preset].rows()
    flagged, is_unknown = surveyed(rows).flags(rows[:, :2]), rows[:, 2] >= UNKNOWN
    assert flagged[is_unknown].mean() == caught
    assert flagged[~is_unknown].mean() == pytest.approx(false_alarms, abs=0.05)


def test_on_islands_painting_b_over_half_of_a_lowers_its_threshold_and_catches_unknown_rows():
    rows = PRESETS["islands"].rows()
    # The graph hardly joins the islands, so Fₖ is near 0 on label k's, and misses two labels by 1 each.
    np.testing.assert_allclose(surveyed(rows).model.thresholds_, [2, 2, 2], atol=0.05)
    rows[(rows[:, 2] == A) & (rows[:, 0] > 11), 2] |= B
    grid_outputs, is_unknown = surveyed(rows), rows[:, 2] >= UNKNOWN
    assert grid_outputs.model.thresholds_[1] < 0.5
    assert grid_outputs.flags(rows[is_unknown, :2]).mean() > 1 / 3
    assert not grid_outputs.flags(rows[~is_unknown, :2]).any()


def test_on_stripes_a_lower_tau_ends_the_false_alarms():
    rows = PRESETS["stripes"].rows()
    assert not surveyed(rows, tau=0.7).flags(run.Training.of(rows).points).any()


def test_ellipses_are_lsmms_margins_and_lie_along_the_stripes_until_lambda1_makes_them_alike():
    training = run.Training.of(PRESETS["stripes"].rows())
    lsmm = LSMM(lambda1=0.01).fit(training.points / 23.5 - 1, training.Y)
    for one, stripe in zip(run.ellipses(training, lambda1=0.01), (0, 90, 135), strict=True):
        assert abs((one.degrees - stripe + 90) % 180 - 90) < 10
        assert one.radii[0] > 1.8 * one.radii[1]
        turns = np.radians([one.degrees, one.degrees + 90])
        ends = one.radii[:, None] * np.column_stack([np.cos(turns), np.sin(turns)]) / 23.5
        squared = (lsmm.local_transform(ends, label=one.label, group=1) ** 2).sum(axis=1)
        np.testing.assert_allclose(lsmm.alpha * squared, lsmm.gamma)
    assert np.ptp([one.radii for one in run.ellipses(training, lambda1=100)], axis=0).max() < 0.1


@pytest.mark.filterwarnings("ignore:The graph is nearly empty")
@pytest.mark.parametrize(
    ("rows", "mu0", "words", "n_ellipses"),
    [
        ([], 0.1, "The plane is empty.", 0),
        ([[3, 4, UNKNOWN | A], [9, 9, UNKNOWN | B]], 0.1, "Every row is :orange[unknown]", 0),
        ([[3, 4, B], [9, 9, B], [20, 20, UNKNOWN | A]], 0.1, "the known rows have only B.", 0),
        ([[3, 4, A | C]], 0.1, "there is only one.", 0),
        ([[3, 4, A | C], [9, 9, A | C]], 0.1, "of the 2 :blue[known] rows", 0),
        ([[3, 4, A], [3, 4, A], [3, 4, C], [3, 4, UNKNOWN]], 0.001, "of the 1 :orange[unknown] row, and", 0),
        ([[3, 4, B], [3, 9, C], [3, 20, C]], 0.1, "No row is :orange[unknown].", 2),
        ([[3, 4, A], [40, 9, A | B]], 2, "No row rebuilds another", 1),
    ],
)
def test_odd_drawings_get_a_sentence(rows, mu0, words, n_ellipses):
    rows = np.array(rows, dtype=np.int64).reshape(-1, 3)
    training = run.Training.of(rows)
    if training.can_vote:
        grid_outputs = surveyed(rows, mu0=mu0)
        assert np.isfinite(grid_outputs.residuals).all()
        assert words in verdict(rows, grid_outputs)
    else:
        assert words in what_is_missing(rows, training)
    ellipses = run.ellipses(training, lambda1=0.01)
    assert len(ellipses) == n_ellipses
    assert np.isfinite([one.radii for one in ellipses]).all()
