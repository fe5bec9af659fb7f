"""The Playground's drawing and test row."""

from mlosr.experiment.settings.kinds import Choice, Number, Parameter

PLANE_SIZE = 48
"""Rows lie at whole coordinates, from 0 up to but not including this."""

TABLE: tuple[Parameter, ...] = (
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
