"""The by-hand lesson's figures, against the paper's equations solved with no code of SLAN's."""

import re
from functools import cache
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from mlosr import SLAN
from mlosr.experiment.learn.by_hand import LABELS, X_TEST, X, Y, solve_to_step, weight_effects
from mlosr.experiment.settings.lessons import STEPS
from mlosr.frames.lessons.by_hand.board import board
from mlosr.frames.lessons.by_hand.words import describe_effects, words

PAPER = {"alpha": 0.1, "beta": 0.1, "gamma": 10.0}
ENDS = [dict(zip(PAPER, ends, strict=True)) for ends in product((0.01, 100.0), repeat=3)]
WEIGHTS = [PAPER, {"alpha": 2.0, "beta": 0.5, "gamma": 1.0}, *ENDS]
FITTING = ["start", "soft-labels", "sub-labels", "classifier", "minimum"]
GIVEAWAYS = {"above", "known", "unknown", "narrows", "widens"}
MU0 = MU1 = 0.1
SIGNS = 2.0 * Y - 1
ROWS = np.vstack([X, X_TEST])
K = np.exp(-cdist(ROWS, X, "sqeuclidean") / (2 * pdist(X).mean() ** 2))
# The variables of Eq. 6 in one vector. W = Φᵀa, so O = Ka + b and ‖W‖² = aᵀKa.
Z_PART, F_PART, CLASSIFIER_PART = slice(0, 18), slice(18, 54), slice(54, 75)


def lasso(x, usable):
    """Eq. 2, by trying every pattern of signs on up to three rows: the rank of X."""
    candidates = []
    for signs in map(np.array, product((-1, 0, 1), repeat=6)):
        D, s = X[signs != 0], np.zeros(6)
        if usable[signs != 0].all() and 0 < len(D) <= 3 and abs(np.linalg.det(D @ D.T)) > 1e-6:
            s[signs != 0] = np.linalg.solve(D @ D.T, D @ x - MU0 / 2 * signs[signs != 0])
            candidates.append(s)
    return min(candidates, key=lambda s: np.sum((x - s @ X) ** 2) + MU0 * np.abs(s).sum())


@cache
def graph():
    return np.array([lasso(x, np.arange(6) != i) for i, x in enumerate(ROWS)])


def unpack(v):
    return v[Z_PART].reshape(6, 3), v[F_PART].reshape(3, 6, 2), v[54:72].reshape(6, 3), v[72:]


def misfits(v):
    """What stands inside each norm of Eq. 6."""
    Z, F, a, b = unpack(v)
    return {
        "alpha": np.ravel([(1 - Y[:, [k]]) * (np.delete(Z, k, axis=1) - F[k]) for k in range(3)]),
        "beta": np.ravel([F - graph()[:6] @ F, np.sqrt(0.001) * F]),
        "gamma": np.ravel(Z - SIGNS),
        "fit": np.ravel(Z - K[:6] @ a - b),
        "mu1": np.ravel(np.linalg.cholesky(K[:6]).T @ a),
    }


@cache
def least_squares():
    """Each misfit as an offset and a matrix."""
    offsets, columns = misfits(np.zeros(75)), [misfits(unit) for unit in np.eye(75)]
    return {name: (c, np.transpose([column[name] - c for column in columns])) for name, c in offsets.items()}


def variables(step, weights):
    """Algorithm 1 up to that step, with each line as a least-squares problem in its part of the vector."""
    roots = {name: np.sqrt(weight) for name, weight in (weights | {"fit": 1, "mu1": MU1}).items()}
    c = np.concatenate([roots[name] * offset for name, (offset, _) in least_squares().items()])
    A = np.vstack([roots[name] * matrix for name, (_, matrix) in least_squares().items()])
    v = np.concatenate(
        [SIGNS.ravel(), *(np.delete(SIGNS, k, axis=1).ravel() for k in range(3)), np.zeros(21)]
    )
    for part in [Z_PART, F_PART, CLASSIFIER_PART, slice(None)][: FITTING.index(step)]:
        v[part] -= np.linalg.lstsq(A[:, part], A @ v + c)[0]
    return v


def gaps(step, weights):
    return {name: np.sum(misfit**2) for name, misfit in misfits(variables(step, weights)).items()}


def matrices(step, weights):
    """Z, each Fₖ, O and the residuals, for the training rows and then the test rows."""
    Z, F, a, b = unpack(variables(step, weights))
    scores = K @ a + b
    Z, F = np.vstack([Z, scores[6:]]), np.concatenate([F, graph()[6:] @ F], axis=1)
    r = np.transpose([np.sum((F[k] - np.delete(Z, k, axis=1)) ** 2, axis=1) for k in range(3)])
    return {"Z": Z, "O": scores, "r": r} | {f"F-{label}": F[k] for k, label in enumerate(LABELS)}


def tables(step, weights=PAPER, tau=0.8, hidden=False, pulled=False):
    """The board's tables by name."""
    step_values = solve_to_step(step, **weights, tau=tau)
    root = ElementTree.fromstring(
        board(step_values, weight_effects(step_values) if pulled else [], hidden=hidden)
    )
    return {table.get("data-matrix"): table for table in root.iter("table")}


def cells(table):
    return [[cell.text for cell in line.iter("td") if cell.text] for line in table.find("tbody")]


def value(text):
    return float(text.replace("−", "-"))


def figures(table):
    lines = [line for line in cells(table) if line and line[0] != "·"]
    return np.array([[value(text) for text in line] for line in lines])


def assert_shown(table, expected):
    np.testing.assert_allclose(figures(table), expected, rtol=0, atol=0.00501)


def test_each_row_has_one_best_set_of_weights():
    """The lasso's optimum is unique if the rows in use are independent and no other is tied with them."""
    for i, (x, s) in enumerate(zip(ROWS, graph(), strict=True)):
        slopes, is_used = 2 * X @ (x - s @ X), s != 0
        np.testing.assert_allclose(slopes[is_used], MU0 * np.sign(s[is_used]))
        assert np.linalg.matrix_rank(X[is_used]) == is_used.sum()
        assert np.abs(slopes[~is_used & (np.arange(6) != i)]).max() < 0.999 * MU0


def test_the_data_the_graph_and_the_kernel_are_shown_as_calculated():
    assert_shown(tables("data")["X"], ROWS)
    assert_shown(tables("data")["Y"], SIGNS)
    assert_shown(tables("graph")["S"], graph()[:6])
    assert_shown(tables("test-rows")["S"], graph())
    assert_shown(tables("kernel")["K"], K[:6])


@pytest.mark.parametrize("weights", WEIGHTS, ids=str)
def test_each_line_of_algorithm_1_and_each_term_is_shown_as_calculated(weights):
    objectives = []
    for step in FITTING:
        shown, expected = tables(step, weights), matrices(step, weights)
        for name in expected.keys() - {"r"}:
            assert_shown(shown[name], expected[name][:6])
        norms = np.array(list(gaps(step, weights).values()))
        terms = norms * [*weights.values(), 1, MU1] / 2
        written = [value(text) for line in cells(shown["objective"]) for text in line]
        wanted = [*np.column_stack([norms, terms]).ravel(), terms.sum()]
        assert written == pytest.approx(wanted, abs=0.000501, rel=0.000501)
        assert written == pytest.approx(wanted, abs=1e-12, rel=0.34), "no small figure is shown as 0"
        objectives.append(terms.sum())
    assert (np.diff(objectives) < 0).all(), "the words say that Eq. 6 falls"


@pytest.mark.parametrize(
    ("weights", "tau"), [*product(WEIGHTS, [0.8]), *product(WEIGHTS[:2], [0, 1])], ids=str
)
def test_residuals_thresholds_and_votes_are_shown_as_calculated(weights, tau):
    shown, expected = tables("vote", weights, tau), matrices("minimum", weights)
    r = expected.pop("r")
    for name, values in expected.items():
        assert_shown(shown[name], values)
    rho = [np.quantile(r[:6, k][Y[:, k] == 1], 1 - tau) for k in range(3)]
    scale = 10 ** int(shown["r"].findtext("caption/sup", "0"))
    assert_shown(shown["r"], scale * np.vstack([r[:6], rho, r[6:]]))
    assert 0.3 <= figures(shown["r"]).max() < 100, "the figures are legible, and fit their columns"
    votes = (r[6:] > rho).sum(axis=1)
    assert cells(shown["vote"])[-2:] == [[f"{n}: {'unknown' if n >= 2 else 'known'}"] for n in votes]
    said = words(solve_to_step("vote", **weights, tau=tau)).result
    assert re.findall(r"gets (\d) of 3 votes and is \*\*(\w+)", said) == [
        (str(n), "flagged" if n >= 2 else "passed") for n in votes
    ]
    assert ("right about both" in said) == (votes[0] < 2 <= votes[1])


def test_the_lesson_ends_where_the_estimator_does():
    step_values, model = solve_to_step("vote", **PAPER, tau=0.8), SLAN().fit(X, Y)
    assert step_values.objective == pytest.approx(model.loss_curve_[-1], rel=1e-6)
    np.testing.assert_allclose(step_values.rho, model.thresholds_, atol=1e-3)
    np.testing.assert_allclose(step_values.residuals[6:], model.residuals(X_TEST), atol=1e-3)
    assert step_values.flagged.tolist() == model.predict_unknown(X_TEST).tolist() == [False, True]


@pytest.mark.parametrize("weights", [WEIGHTS[1], ENDS[1], ENDS[-2]], ids=str)
def test_the_sentence_and_the_arrows_say_what_each_slider_did_to_its_gap(weights):
    for step in FITTING:
        step_values = solve_to_step(step, **weights, tau=0.8)
        clauses = re.split(r"\*\*[αβγ]\s=\s", describe_effects(step_values, weight_effects(step_values)))[1:]
        lines = tables(step, weights, pulled=True)["objective"].findall("tbody/tr")[:3]
        for name, clause, line in zip(weights, clauses, lines, strict=True):
            before, after = gaps(step, weights | {name: PAPER[name]})[name], gaps(step, weights)[name]
            quoted = [value(text) for text in re.findall(r"\d+(?:\.\d+)?(?:e−\d+)?", clause)]
            effect = "leaves" if abs(after - before) < 1e-12 else "narrows" if after < before else "widens"
            assert effect in clause
            assert line.find("td").get("class") == effect
            if " from " not in clause:
                quoted.append(quoted[-1])
            assert quoted == pytest.approx([weights[name], PAPER[name], before, after], rel=0.05, abs=1e-12)
            if step == "minimum":
                assert (after < before) == (weights[name] > PAPER[name])


@pytest.mark.parametrize("step", list(STEPS)[1:])
def test_hiding_withholds_what_the_step_writes_and_its_effect_on_the_objective(step):
    shown, hidden = tables(step, WEIGHTS[1]), tables(step, WEIGHTS[1], hidden=True, pulled=True)
    assert not {cell.get("class") for table in hidden.values() for cell in table.iter("td")} & GIVEAWAYS
    current = [name for name, table in hidden.items() if table.get("aria-current")]
    assert current
    for name in current:
        lines = [line for line in hidden[name].iter("tr") if "current" in line.get("class", "")]
        assert {cell.text for line in lines for cell in line.iter("td")} == {"?"}
    if step in FITTING:
        assert {text for line in cells(hidden.pop("objective")) for text in line} == {"?"}
    assert all(cells(hidden[name]) == cells(shown[name]) for name in hidden.keys() - current)
