"""What is said at each step, in Markdown: its rule, a question for the class, and a case worked through."""

from collections.abc import Sequence
from typing import NamedTuple

from mlosr.experiment.learn.by_hand import LABELS, PAPER, TEST_ROWS, StepValues, WeightEffect
from mlosr.frames.lessons.by_hand.board import number, tiny
from mlosr.slan.vote import votes_needed

_X1, _X2, _X4, _X5, _X7, _X8 = 0, 1, 3, 4, 6, 7
_LIME, _PLUM = 0, 1
_SYMBOLS = {"alpha": "α", "beta": "β", "gamma": "γ"}


class StepText(NamedTuple):
    """A step's rule, its question for the class, and its result."""

    rule: str
    guess: str
    result: str


def words(step_values: StepValues) -> StepText:
    S, K, Z, F, rho = step_values.S, step_values.K, step_values.Z, step_values.F, step_values.rho
    alpha, gamma = step_values.weights["alpha"], step_values.weights["gamma"]
    objective = f"**{_figure(step_values.objective)}**"
    return {
        "data": StepText(
            "**Algorithm 1, input.** Six smoothies, their fruit (shaded), and two more to test.",
            "Smoothies x₇ and x₈ have no labels yet. Which has something that no label explains?",
            "Lime is sour, plum red and fig sweet. x₇ has lime and fig. **x₈** has the same with mint, "
            "which is cool: an **unknown label**. Will SLAN notice?",
        ),
        "graph": StepText(
            f"**Line 1.** Row i of S minimises ‖xᵢ − Σⱼ Sᵢⱼ xⱼ‖² + {PAPER.mu0:g} ‖Sᵢ‖₁, "
            "with Sᵢᵢ = 0 (Eq. 2).",
            "Smoothie x₄ is 3 sour and 3 red. Which others would you mix to make it, and how much of each?",
            f"Each smoothie is rebuilt from the others: x₄ ≈ **{number(S[_X4, _X1])} × x₁ + "
            f"{number(S[_X4, _X2])} × x₂**. The penalty keeps both weights just short of 1.5.",
        ),
        "kernel": StepText(
            "**Line 2.** Kᵢⱼ = exp(−‖xᵢ − xⱼ‖² / 2σ²), where σ is the mean distance between the six rows.",
            "K says how alike two smoothies are, from 0 to 1. Is x₁ more like x₂ or like x₄?",
            f"K says how alike two smoothies are: **{number(K[_X1, _X2])}** for x₁ and x₂, and "
            f"**{number(K[_X1, _X4])}** for x₁ and x₄. Only the classifier uses it.",
        ),
        "start": StepText(
            "**Lines 3 and 4.** Z = Y, and Fₖ = Y without label k. We start O at 0, and add 0.001 Σ‖Fₖ‖² "
            "to β's gap so that Fₖ has one best value.",
            "Z and each Fₖ start as copies of Y, and O at 0. Which terms of Eq. 6 are then 0?",
            f"Z and each Fₖ copy Y, so α's and γ's gaps are 0. Eq. 6 starts at {objective}: the classifier "
            "knows nothing yet, and the Fₖ ignore the graph.",
        ),
        "soft-labels": StepText(
            "**Line 6.** Z = (O + γY + α Σ Bₖ∘Fₖ) / (1 + γ + α Σ Bₖ) solves Eq. 7. "
            "Bₖ keeps the rows that lack label k.",
            "Z becomes a weighted mean of O, Y and the Fₖ. What is the soft label of x₁ for lime?",
            f"Z is a weighted mean of O, Y and the Fₖ. Lime in x₁ is (0 + {gamma:g} + 2 × {alpha:g}) / "
            f"(1 + {gamma:g} + 2 × {alpha:g}) ≈ **{_figure(Z[_X1, _LIME])}**. Eq. 6 falls to {objective}.",
        ),
        "sub-labels": StepText(
            "**Line 7.** Fₖ follows Z on the rows that lack label k, and the graph on all rows (Eq. 9). "
            "Shaded rows have label k.",
            "As if lime were unknown, x₁ goes by the graph alone. Will its plum stay as it is in Z?",
            f"As if lime were unknown, the rows with lime go by the graph alone: plum in x₁ is "
            f"**{_figure(F[_X1, _LIME, _PLUM])}** in lime's Fₖ, and {_figure(Z[_X1, _PLUM])} in Z. "
            f"Eq. 6 falls to {objective}.",
        ),
        "classifier": StepText(
            f"**Line 8.** O is a kernel ridge fit to Z, with weights W and μ₁ = {PAPER.mu1:g} (Eq. 11).",
            "The classifier is fitted to Z. Which two terms of Eq. 6 change, and which way?",
            f"O moves towards Z: lime in x₁ is **{_figure(step_values.O[_X1, _LIME])}** in O, and "
            f"{_figure(Z[_X1, _LIME])} in Z. So ‖Z − O‖² falls and ‖W‖² rises, and the first round ends "
            f"with Eq. 6 at {objective}.",
        ),
        "minimum": StepText(
            "**Line 9.** Repeat lines 6 to 8 until nothing moves. A bar in the objective is a term's share.",
            "Lines 6 to 8 are repeated until nothing moves. Can all five terms of Eq. 6 reach 0?",
            f"Eq. 6 settles at its minimum, {objective}. No gap can narrow unless another widens, "
            "so the terms pull against one another. α, β and γ say how hard three of them pull.",
        ),
        "thresholds": StepText(
            "**Eq. 4.** rₖ = ‖fₖ − z‖², over the labels other than k. "
            "ρₖ is the (1 − τ) quantile of its three shaded rows.",
            "A residual compares a row of Fₖ with the same row of Z. Where will lime's threshold lie?",
            "Rows with lime stand in for rows with an unknown label. Their residuals are "
            "{}, {} and {}, ".format(*map(_figure, sorted(step_values.residuals[[_X1, _X4, _X5], _LIME])))
            + f"and τ = {step_values.tau:g} puts lime's threshold at **{_figure(rho[_LIME])}**.",
        ),
        "test-rows": StepText(
            "**Line 10.** A test row gets weights s as in line 1, sub-labels fₖ = sFₖ, "
            "and the classifier's scores o(x) as its soft labels z.",
            "Smoothie x₈ is x₇ with mint. In which matrices will their rows differ?",
            f"The graph cannot see mint: both rows are **{number(S[_X7, _X5])} × x₅**, so their fₖ agree. "
            f"The classifier can: lime scores **{_figure(Z[_X7, _LIME])}** for x₇ and "
            f"**{_figure(Z[_X8, _LIME])}** for x₈.",
        ),
        "vote": StepText(
            f"**Line 10.** Label k votes “unknown” if rₖ = ‖fₖ − z‖² > ρₖ, "
            f"and {votes_needed(rho)} votes of {len(LABELS)} flag the row (Eq. 4).",
            "Smoothie x₈ is x₇ with mint. Compare their rows of Fₖ and Z: which will be flagged?",
            _verdicts(step_values),
        ),
    }[step_values.step]


def describe_effects(step_values: StepValues, weight_effects: Sequence[WeightEffect]) -> str:
    """A sentence on each moved slider's effect on its own term, at this step."""
    if not step_values.has_reached("start"):
        return "α, β and γ have no part yet. They weigh the terms of Eq. 6, from the starting values on."
    if not weight_effects:
        return "α, β and γ have the paper's values. Each weighs one gap of Eq. 6: move it, and watch the gap."
    clauses = []
    for change in weight_effects:
        before, after = _figure(change.before), _figure(change.after)
        if change.effect == "leaves":
            effect = f"leaves its gap at {after}"
        elif before == after:
            effect = f"barely {change.effect} its gap of {after}"
        else:
            effect = f"**{change.effect}** its gap from {before} to {after}"
        weight = f"{_SYMBOLS[change.name]}\u00a0=\u00a0{step_values.weights[change.name]:g}"
        clauses.append(f"**{weight}** in place of {getattr(PAPER, change.name):g} {effect}.")
    return f"{'At the minimum' if step_values.has_reached('minimum') else 'So far'}: {' '.join(clauses)}"


def _verdicts(step_values: StepValues) -> str:
    plain, minty = (
        f"**{row}** gets {votes.sum()} of {len(LABELS)} votes and is **{'flagged' if flagged else 'passed'}**"
        for row, votes, flagged in zip(TEST_ROWS, step_values.votes, step_values.flagged, strict=True)
    )
    judgement = {
        (False, True): "SLAN is right about both",
        (False, False): "SLAN misses it",
        (True, True): "x₇ is a false alarm",
        (True, False): "SLAN is wrong about both",
    }[tuple(step_values.flagged.tolist())]
    return f"{plain}. {minty}. Only x₈ has an unknown label, mint, so {judgement}."


def _figure(value: float) -> str:
    """Two decimals, or as many more as give two significant digits."""
    exponent = int(f"{value:.1e}".split("e")[1])
    return number(value, max(2, 1 - exponent)) if exponent >= -3 and value else tiny(value)
