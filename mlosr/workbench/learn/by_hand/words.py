"""What is said at each step, in Markdown: its rule, a question for the class, and a case worked through."""

from collections.abc import Sequence
from typing import NamedTuple

from mlosr.slan.vote import votes_needed
from mlosr.workbench.learn.by_hand.board import number, tiny
from mlosr.workbench.learn.by_hand.run import LABELS, PAPER, TEST_ROWS, Pull, Working

_ANN, _BEN, _DAN, _EVE, _GUS, _HAL = 0, 1, 3, 4, 6, 7
_LIME, _PLUM = 0, 1
_SYMBOLS = {"alpha": "α", "beta": "β", "gamma": "γ"}


class Words(NamedTuple):
    rule: str
    guess: str
    result: str


def words(working: Working) -> Words:
    S, K, Z, F, rho = working.S, working.K, working.Z, working.F, working.rho
    alpha, gamma = working.weights["alpha"], working.weights["gamma"]
    objective = f"**{_figure(working.objective)}**"
    return {
        "data": Words(
            "**Algorithm 1, input.** Six people's smoothies, their fruit (shaded), and two more to test.",
            "Gus's and Hal's smoothies have no labels yet. Which has something that no label explains?",
            "Lime is sour, plum red and fig sweet. Gus has lime and fig. **Hal** has the same with mint, "
            "which is cool: an **unknown label**. Will SLAN notice?",
        ),
        "graph": Words(
            f"**Line 1.** Row i of S minimises ‖xᵢ − Σⱼ Sᵢⱼ xⱼ‖² + {PAPER.mu0:g} ‖Sᵢ‖₁, "
            "with Sᵢᵢ = 0 (Eq. 2).",
            "Dan's smoothie is 3 sour and 3 red. Whose would you mix to make it, and how much of each?",
            f"Each smoothie is rebuilt from the others: Dan ≈ **{number(S[_DAN, _ANN])} × Ann + "
            f"{number(S[_DAN, _BEN])} × Ben**. The penalty keeps both weights just short of 1.5.",
        ),
        "kernel": Words(
            "**Line 2.** Kᵢⱼ = exp(−‖xᵢ − xⱼ‖² / 2σ²), where σ is the mean distance between the six rows.",
            "K says how alike two smoothies are, from 0 to 1. Is Ann's more like Ben's or like Dan's?",
            f"K says how alike two smoothies are: **{number(K[_ANN, _BEN])}** for Ann's and Ben's, and "
            f"**{number(K[_ANN, _DAN])}** for Ann's and Dan's. Only the classifier uses it.",
        ),
        "start": Words(
            "**Lines 3 and 4.** Z = Y, and Fₖ = Y without label k. We start O at 0, and add 0.001 Σ‖Fₖ‖² "
            "to β's gap so that Fₖ has one best value.",
            "Z and each Fₖ start as copies of Y, and O at 0. Which terms of Eq. 6 are then 0?",
            f"Z and each Fₖ copy Y, so α's and γ's gaps are 0. Eq. 6 starts at {objective}: the classifier "
            "knows nothing yet, and the Fₖ ignore the graph.",
        ),
        "soft-labels": Words(
            "**Line 6.** Z = (O + γY + α Σ Bₖ∘Fₖ) / (1 + γ + α Σ Bₖ) solves Eq. 7. "
            "Bₖ keeps the rows that lack label k.",
            "Z becomes a weighted mean of O, Y and the Fₖ. What is Ann's soft label for lime?",
            f"Z is a weighted mean of O, Y and the Fₖ. Ann's lime is (0 + {gamma:g} + 2 × {alpha:g}) / "
            f"(1 + {gamma:g} + 2 × {alpha:g}) ≈ **{_figure(Z[_ANN, _LIME])}**. Eq. 6 falls to {objective}.",
        ),
        "sub-labels": Words(
            "**Line 7.** Fₖ follows Z on the rows that lack label k, and the graph on all rows (Eq. 9). "
            "Shaded rows have label k.",
            "As if lime were unknown, Ann's row goes by the graph alone. Will her plum stay as it is in Z?",
            f"As if lime were unknown, the rows with lime go by the graph alone: Ann's plum is "
            f"**{_figure(F[_ANN, _LIME, _PLUM])}** in lime's Fₖ, and {_figure(Z[_ANN, _PLUM])} in Z. "
            f"Eq. 6 falls to {objective}.",
        ),
        "classifier": Words(
            f"**Line 8.** O is a kernel ridge fit to Z, with weights W and μ₁ = {PAPER.mu1:g} (Eq. 11).",
            "The classifier is fitted to Z. Which two terms of Eq. 6 change, and which way?",
            f"O moves towards Z: Ann's lime is **{_figure(working.O[_ANN, _LIME])}** in O, and "
            f"{_figure(Z[_ANN, _LIME])} in Z. So ‖Z − O‖² falls and ‖W‖² rises, and the first round ends "
            f"with Eq. 6 at {objective}.",
        ),
        "minimum": Words(
            "**Line 9.** Repeat lines 6 to 8 until nothing moves. A bar in the objective is a term's share.",
            "Lines 6 to 8 are repeated until nothing moves. Can all five terms of Eq. 6 reach 0?",
            f"Eq. 6 settles at its minimum, {objective}. No gap can narrow unless another widens, "
            "so the terms pull against one another. α, β and γ say how hard three of them pull.",
        ),
        "thresholds": Words(
            "**Eq. 4.** rₖ = ‖fₖ − z‖², over the labels other than k. "
            "ρₖ is the (1 − τ) quantile of its three shaded rows.",
            "A residual compares a row of Fₖ with the same row of Z. Where will lime's threshold lie?",
            "Rows with lime stand in for rows with an unknown label. Their residuals are "
            "{}, {} and {}, ".format(*map(_figure, sorted(working.residuals[[_ANN, _DAN, _EVE], _LIME])))
            + f"and τ = {working.tau:g} puts lime's threshold at **{_figure(rho[_LIME])}**.",
        ),
        "test-rows": Words(
            "**Line 10.** A test row gets weights s as in line 1, sub-labels fₖ = sFₖ, "
            "and the classifier's scores o(x) as its soft labels z.",
            "Hal's smoothie is Gus's with mint. In which matrices will their rows differ?",
            f"The graph cannot see mint: both rows are **{number(S[_GUS, _EVE])} × Eve**, so their fₖ agree. "
            f"The classifier can: lime scores **{_figure(Z[_GUS, _LIME])}** for Gus and "
            f"**{_figure(Z[_HAL, _LIME])}** for Hal.",
        ),
        "vote": Words(
            f"**Line 10.** Label k votes “unknown” if rₖ = ‖fₖ − z‖² > ρₖ, "
            f"and {votes_needed(rho)} votes of {len(LABELS)} flag the row (Eq. 4).",
            "Hal's smoothie is Gus's with mint. Compare their rows of Fₖ and Z: who will be flagged?",
            _verdicts(working),
        ),
    }[working.step]


def of_pulls(working: Working, pulls: Sequence[Pull]) -> str:
    """What each moved slider did to its own gap, at this step."""
    if not working.has_reached("start"):
        return "α, β and γ have no part yet. They weigh the terms of Eq. 6, from the starting values on."
    if not pulls:
        return "α, β and γ have the paper's values. Each weighs one gap of Eq. 6: move it, and watch the gap."
    clauses = []
    for pull in pulls:
        before, after = _figure(pull.before), _figure(pull.after)
        if pull.effect == "leaves":
            effect = f"leaves its gap at {after}"
        elif before == after:
            effect = f"barely {pull.effect} its gap of {after}"
        else:
            effect = f"**{pull.effect}** its gap from {before} to {after}"
        weight = f"{_SYMBOLS[pull.name]}\u00a0=\u00a0{working.weights[pull.name]:g}"
        clauses.append(f"**{weight}** in place of {getattr(PAPER, pull.name):g} {effect}.")
    return f"{'At the minimum' if working.has_reached('minimum') else 'So far'}: {' '.join(clauses)}"


def _verdicts(working: Working) -> str:
    gus, hal = (
        f"**{row}** gets {votes.sum()} of {len(LABELS)} votes and is **{'flagged' if flagged else 'passed'}**"
        for row, votes, flagged in zip(TEST_ROWS, working.votes, working.flagged, strict=True)
    )
    judgement = {
        (False, True): "SLAN is right about both",
        (False, False): "SLAN misses it",
        (True, True): "Gus's is a false alarm",
        (True, False): "SLAN is wrong about both",
    }[tuple(working.flagged.tolist())]
    return f"{gus}. {hal}. Only Hal's smoothie has an unknown label, mint, so {judgement}."


def _figure(value: float) -> str:
    """Two decimals, or as many more as give two significant digits."""
    exponent = int(f"{value:.1e}".split("e")[1])
    return number(value, max(2, 1 - exponent)) if exponent >= -3 and value else tiny(value)
