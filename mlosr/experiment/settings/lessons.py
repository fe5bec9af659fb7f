"""The parameters of two lessons: SLAN by hand, and the Playground."""

from mlosr.experiment.settings.kinds import Choice, Number, Parameter

STEPS = {
    "data": "The data",
    "graph": "Graph S",
    "kernel": "Kernel K",
    "start": "Starting values",
    "soft-labels": "Soft labels Z",
    "sub-labels": "Sub-labels Fₖ",
    "classifier": "Classifier O",
    "minimum": "The minimum",
    "thresholds": "Thresholds ρₖ",
    "test-rows": "Test rows",
    "vote": "The vote",
}

BY_HAND: tuple[Parameter, ...] = (
    Choice("learn.step", "Step", "", "vote", STEPS),
    Number(
        "learn.alpha",
        "α: Fₖ follows Z",
        "Higher pulls the numbers in Fₖ towards those in Z.",
        0.1,
        0.01,
        100,
    ),
    Number(
        "learn.beta",
        "β: Fₖ follows S",
        "Higher pulls each row of Fₖ towards the rows that rebuild it.",
        0.1,
        0.01,
        100,
    ),
    Number(
        "learn.gamma",
        "γ: Z follows Y",
        "Higher holds the numbers in Z nearer to the ±1 of Y.",
        10.0,
        0.01,
        100,
    ),
)

PLANE_SIZE = 48
"""Rows lie at whole coordinates, from 0 up to but not including this."""

PLAYGROUND: tuple[Parameter, ...] = (
    Choice(
        "learn.preset",
        "Preset",
        "Choosing one replaces your drawing. The browser's Back button brings it back.",
        "apart",
        {"apart": "Far apart", "inside": "Hidden inside", "islands": "Islands", "stripes": "Stripes"},
    ),
    Parameter("learn.drawing", "Drawing", "The painted rows, in place of the preset's.", None),
    Number("learn.test_x", "Test row's x", "", None, 0, PLANE_SIZE - 1, 1),
    Number("learn.test_y", "Test row's y", "", None, 0, PLANE_SIZE - 1, 1),
)
