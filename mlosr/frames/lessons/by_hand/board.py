"""Every matrix as an HTML table, with those of the current step marked. No text here comes from a visitor."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr.experiment.learn.by_hand import (
    FEATURES,
    LABELS,
    TEST_ROWS,
    TRAINING_ROWS,
    X_TEST,
    StepValues,
    WeightEffect,
    X,
    Y,
)

_FITTING = ("start", "soft-labels", "sub-labels", "classifier", "minimum")
_TERMS = {
    "alpha": "<b>α</b>/2 Σ‖Bₖ∘(Z − Fₖ)‖²",
    "beta": "<b>β</b>/2 Σ‖Fₖ − SFₖ‖²",
    "gamma": "<b>γ</b>/2 ‖Z − Y‖²",
    "fit": "1/2 ‖Z − O‖²",
    "mu1": "μ₁/2 ‖W‖²",
}


@dataclass(frozen=True)
class _Board:
    step_values: StepValues
    hidden: bool
    weight_effects: Mapping[str, str]

    def line(self, name: str, cells: Iterable[tuple[str, str]], steps: Sequence[str], kind: str = "") -> str:
        """A table's row. `cells` are texts with their classes, and `steps` are those that write them."""
        is_current = self.step_values.step in steps
        if not steps or not self.step_values.has_reached(steps[0]):
            cells = [("·" if steps else "", "blank") for _ in cells]
        elif is_current and self.hidden and self.step_values.step != "data":
            cells = [("?", mark if mark == "has-label" else "") for _, mark in cells]
        written = "".join(f'<td class="{mark}">{text}</td>' for text, mark in cells)
        return (
            f'<tr class="{kind}{" current" if is_current else ""}"><th scope="row">{name}</th>{written}</tr>'
        )

    def matrix(
        self,
        name: str,
        title: str,
        columns: Sequence[str],
        texts: Sequence[Sequence[str]],
        steps: Sequence[str],
        test_steps: Sequence[str] = ("test-rows",),
        marks: Array | None = None,
        between: str = "",
    ) -> str:
        """The training rows, which `steps` write, a line `between`, and the test rows."""
        classes = np.full(np.shape(texts), "") if marks is None else marks
        cells = [zip(*row, strict=True) for row in zip(texts, classes, strict=True)]
        training = [self.line(row, cells[i], steps) for i, row in enumerate(TRAINING_ROWS)]
        test = [self.line(row, cells[len(X) + i], test_steps, "test") for i, row in enumerate(TEST_ROWS)]
        return self.table(name, title, columns, [*training, between, *test], [*steps, *test_steps])

    def table(
        self, name: str, title: str, columns: Sequence[str], lines: list[str], steps: Sequence[str]
    ) -> str:
        current = ' aria-current="step"' if self.step_values.step in steps else ""
        head = "".join(f'<th scope="col">{column}</th>' for column in columns)
        return (
            f'<table data-matrix="{name}"{current}><caption>{title}</caption>'
            f"<thead><tr><td></td>{head}</tr></thead><tbody>{''.join(lines)}</tbody></table>"
        )


def board(step_values: StepValues, weight_effects: Iterable[WeightEffect], *, hidden: bool) -> str:
    """The matrices in two bands. If `hidden`, what the step writes is left for the class to work out."""
    drawn = _Board(
        step_values, hidden, {} if hidden else {change.name: change.effect for change in weight_effects}
    )
    return (
        f'<div class="by-hand"><div class="band">{"".join(_given(drawn))}</div>'
        f'<div class="band">{"".join(_learnt(drawn))}</div></div>'
    )


def number(value: float, decimals: int = 2) -> str:
    """With a true minus sign, which 0 never has."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def tiny(value: float) -> str:
    """As 8.8e−8, for a value that decimals would show as 0. Rounding errors do show as 0."""
    return f"{value:.1e}".replace("e-0", "e-").replace("-", "−") if abs(value) > 1e-16 else "0"


def _given(drawn: _Board) -> list[str]:
    step_values = drawn.step_values
    features = np.vstack([X, X_TEST])
    signs = [["+1" if has else "−1" for has in row] for row in Y] + [[""] * len(LABELS)] * len(TEST_ROWS)
    weights = [[number(weight) if weight else "0" for weight in row] for row in step_values.S]
    return [
        drawn.matrix(
            "X", "Features <b>X</b>", FEATURES, _numbers(features, 0), ["data"], ["data"], _zeros(features)
        ),
        drawn.matrix("Y", "Labels <b>Y</b>", LABELS, signs, ["data"], [], _has_label()),
        drawn.matrix("S", "Graph <b>S</b>", TRAINING_ROWS, weights, ["graph"], marks=_zeros(step_values.S)),
        # Eq. 6 has no value before its variables have one, and until then K has its place.
        _objective(drawn)
        if step_values.has_reached("start")
        else drawn.matrix("K", "Kernel <b>K</b>", TRAINING_ROWS, _numbers(step_values.K), ["kernel"], []),
    ]


def _learnt(drawn: _Board) -> list[str]:
    step_values = drawn.step_values

    def variable(
        name: str, title: str, columns: list[str], values: Array, step: str, marks: Array | None
    ) -> str:
        space = drawn.line("", [("", "")] * len(columns), [])
        steps = ["start", step, "minimum"]
        return drawn.matrix(name, title, columns, _numbers(values), steps, marks=marks, between=space)

    sub_labels = [
        variable(
            f"F-{label}",
            f"<b>F</b><sub>{label}</sub>",
            [other for other in LABELS if other != label],
            np.delete(step_values.F[:, k], k, axis=1),
            "sub-labels",
            _has_label()[:, [k] * (len(LABELS) - 1)],
        )
        for k, label in enumerate(LABELS)
    ]
    return [
        variable("Z", "Soft labels <b>Z</b>", list(LABELS), step_values.Z, "soft-labels", None),
        *sub_labels,
        variable("O", "Classifier <b>O</b>", list(LABELS), step_values.O, "classifier", None),
        _residuals(drawn),
        _vote(drawn),
    ]


def _residuals(drawn: _Board) -> str:
    step_values = drawn.step_values
    # At some weights all residuals are far below 0.01.
    power = max(0, -int(np.floor(np.log10(step_values.residuals[: len(X)].max() / 0.3))))
    scale = 10**power
    is_scaled = power and step_values.has_reached("thresholds")
    title = f"<b>rₖ</b> × 10<sup>{power}</sup>" if is_scaled else "Residuals <b>rₖ</b>"
    marks = _has_label()
    marks[len(X) :] = np.where(step_values.votes, "above", "")
    rho = drawn.line("ρₖ", [(number(scale * value), "") for value in step_values.rho], ["thresholds"], "rho")
    texts = _numbers(scale * step_values.residuals)
    return drawn.matrix("r", title, LABELS, texts, ["thresholds"], ["vote"], marks, rho)


def _vote(drawn: _Board) -> str:
    step_values = drawn.step_values
    space = [drawn.line("", [("", "")], [], "space")] * len(X)
    rho = '<tr class="rho space"><th></th><td>← ρₖ</td></tr>'
    lines = [
        drawn.line(row, [(f"{votes.sum()}: {verdict}", verdict)], ["vote"], "test")
        for row, votes, verdict in zip(
            TEST_ROWS, step_values.votes, np.where(step_values.flagged, "unknown", "known"), strict=True
        )
    ]
    return drawn.table("vote", "<b>Vote</b>", ["rₖ &gt; ρₖ"], [*space, rho, *lines], ["vote"])


def _objective(drawn: _Board) -> str:
    step_values = drawn.step_values
    is_withheld = drawn.hidden and step_values.step in _FITTING

    def shown(value: float) -> str:
        if is_withheld:
            return "?"
        return tiny(value) if value < 0.001 else number(value, 3 if value < 10 else 2 if value < 100 else 1)

    lines = []
    for name, formula in _TERMS.items():
        share = 0 if is_withheld else step_values.terms[name] / step_values.objective
        lines.append(
            f'<tr style="--share: {share:.1%}"><th scope="row">{formula}</th>'
            f'<td class="{drawn.weight_effects.get(name, "")}">{shown(step_values.gaps[name])}</td>'
            f"<td>{shown(step_values.terms[name])}</td></tr>"
        )
    lines.append(
        f'<tr class="total"><th scope="row">Sum</th><td></td><td>{shown(step_values.objective)}</td></tr>'
    )
    return drawn.table("objective", "Objective (<b>Eq. 6</b>)", ["gap ‖·‖²", "term"], lines, [])


def _numbers(values: Array, decimals: int = 2) -> list[list[str]]:
    return [[number(value, decimals) for value in row] for row in values]


def _zeros(values: Array) -> Array:
    return np.where(values == 0, "zero", "")


def _has_label() -> Array:
    """The class of the cells whose training row has the column's label."""
    return np.where(np.vstack([Y, np.zeros((len(TEST_ROWS), len(LABELS)))]) == 1, "has-label", "")
