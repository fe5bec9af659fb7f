"""The lessons of the Learn page, one a file."""

from mlosr.ui.lessons import batch, flatter, metrics, mixed, rebuild, vote

LESSONS = {
    "mixed": mixed.LESSON,
    "rebuild": rebuild.LESSON,
    "vote": vote.LESSON,
    "flatter": flatter.LESSON,
    "metrics": metrics.LESSON,
    "batch": batch.LESSON,
}
