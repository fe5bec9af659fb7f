"""The controls of the lesson that works SLAN by hand."""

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

TABLE: tuple[Parameter, ...] = (
    Choice("learn.step", "Step", "", "vote", STEPS),
    Number(
        "learn.alpha",
        "α: Fₖ follows Z",
        "The weight of the gap from sub-labels to soft labels.",
        0.1,
        0.01,
        100,
    ),
    Number(
        "learn.beta", "β: Fₖ follows S", "The weight of the gap from sub-labels to the graph.", 0.1, 0.01, 100
    ),
    Number(
        "learn.gamma",
        "γ: Z follows Y",
        "The weight of the gap from soft labels to given ones.",
        10.0,
        0.01,
        100,
    ),
)
