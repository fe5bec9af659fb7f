"""The tags that a batch's rows already have, and what they say about the known labels' shares."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import stats

from mlosr._core.arrays import Array
from mlosr._core.checks import InputError
from mlosr._core.wording import counted, excerpt
from mlosr.data.dataset import Dataset
from mlosr.data.reading import Reading, labels_of_batch
from mlosr.detection.scan import Shift
from mlosr.detection.summary import EVIDENCE_LEVEL
from mlosr.io.cells import value_key

_LEAST_SHARE_TAGGED = 0.5
_FURTHER_BLANKS_OF_A_TAGGED_BATCH = 0.05
_MOST_NAMED = 8


@dataclass(frozen=True, eq=False)
class BatchTags:
    """Each batch row's tags. One that the labelled file has too is spelled as it is there."""

    of_rows: tuple[tuple[str, ...], ...]
    known: tuple[str, ...]
    error: str = ""
    """Why the tags could not be read. That does not stop a scan, but no row may be kept without them."""

    @property
    def n_tagged(self) -> int:
        return sum(map(bool, self.of_rows))

    def counts(self) -> Counter[str]:
        return Counter(tag for tags in self.of_rows for tag in tags)

    def unknown(self) -> dict[str, int]:
        """The tags that the labelled file lacks, with their numbers of rows, the commonest first."""
        known = set(self.known)
        return {tag: count for tag, count in self.counts().most_common() if tag not in known}

    def sentence(self) -> str:
        """What the batch's tags come to, or nothing if it has none."""
        if not self.n_tagged:
            return ""
        said = (
            f"The batch already has tags on {counted(self.n_tagged, 'row')}. They do not affect the groups."
        )
        named = [f"{excerpt(tag)} ({count:,})" for tag, count in self.unknown().items()]
        if len(named) > _MOST_NAMED:
            named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED:,} more"]
        return f"{said} The labelled file lacks {', '.join(named)}." if named else said

    def shifts(self, labelled: Dataset) -> tuple[Shift, ...] | None:
        """The counted changes of share, by Fisher's test. None if too few rows have tags to count by."""
        has_label = labelled.Y.any(axis=1)
        m, n = len(labelled.Y), len(self.of_rows)
        if self.n_tagged / n < _LEAST_SHARE_TAGGED * has_label.mean() or not self.n_tagged:
            return None
        if self.n_tagged / n < has_label.mean() - _FURTHER_BLANKS_OF_A_TAGGED_BATCH:
            # The blank rows are waiting for their tags, so they say nothing about shares.
            m, n = int(has_label.sum()), self.n_tagged
        counts = self.counts()
        old, new = labelled.Y.sum(axis=0), np.array([counts[label] for label in self.known])
        null = stats.hypergeom(m + n, old + new, n)
        p_values = np.minimum(2 * len(old) * np.minimum(null.cdf(new), null.sf(new - 1)), 1)
        return tuple(
            Shift(
                self.known[at], float(old[at] / m), float(new[at] / n), float(p_values[at]), is_counted=True
            )
            for at in np.argsort(p_values, kind="stable")
            if p_values[at] <= EVIDENCE_LEVEL
        )


def read_batch_tags(labelled: Reading, batch: Reading, rows: Array, known: tuple[str, ...]) -> BatchTags:
    """The tags of these rows of `batch`."""
    try:
        Y, names = (
            (batch.data.Y, batch.data.label_names) if batch is labelled else labels_of_batch(batch, labelled)
        )
    except InputError as error:
        return BatchTags(((),) * len(rows), known, error.message)
    spellings = {value_key(name): name for name in known}
    spelled = np.array([name if name in known else spellings.get(value_key(name), name) for name in names])
    return BatchTags(tuple(tuple(dict.fromkeys(spelled[row == 1].tolist())) for row in Y[rows]), known)
