"""What the batch detector's model of the known labels says about each row."""

from dataclasses import dataclass

from mlosr._core.arrays import Array


@dataclass(frozen=True, eq=False)
class LabelOutputs:
    """Kernel ridge outputs for 0/1 labels. No row's output has seen the labels of that row or its copies."""

    values: Array
    """A line for each distinct row: the labelled ones, and then those that only the batch has."""
    labelled_rows: Array
    """For each of those labelled ones, its first copy's position among the training rows."""
    labelled_places: Array
    """Each training row's line, or -1 if a sample left it out."""
    batch_places: Array
    """Each batch row's line."""
