"""Footnotes on why a figure may not be comparable with the others, or with the paper's."""

from collections.abc import Mapping

import pandas as pd

from mlosr.benchmark.lineup import Competitor, named_competitors
from mlosr.data.catalogue import paper_steps

NOTE_COLUMNS = ["method_note", "dataset_note"]
SEES_BATCH = "sees the test rows' features"
RECONSTRUCTION = "our reading"
RECOMPUTED = "recomputed features"


def note_on(competitor: Competitor) -> str:
    notes = {SEES_BATCH: competitor.sees_batch, RECONSTRUCTION: competitor.is_reconstruction}
    return "; ".join(note for note, applies in notes.items() if applies)


def with_notes(
    protocol: str,
    splits: pd.DataFrame,
    catalogue_names: Mapping[str, str | None],
    known: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Adds the note columns, and each data set's entry in the catalogue. `known` has notes by method."""
    notes = {name: note_on(competitor) for name, competitor in named_competitors(protocol).items()}
    notes.update(known or {})
    entries = [catalogue_names.get(name) or "" for name in splits["dataset"]]
    return splits.assign(
        method_note=[notes.get(name, "") for name in splits["method"]],
        dataset_note=["" if paper_steps(entry).has_papers_features else RECOMPUTED for entry in entries],
        catalogue_name=entries,
    )


def noted_names(comparison: pd.DataFrame, column: str) -> dict[str, str]:
    """Each name in the column "method" or "dataset", with the heading that it gets in a table."""
    notes = comparison.groupby(column)[f"{column}_note"].max()
    return {str(name): f"{name} ({note})" if note else str(name) for name, note in notes.items()}
