"""What the batch detector would make of one row if that row were different, and which rows it finds alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlosr._core.arrays import Array, Matrix, squared_norms, stack_rows
from mlosr.detection.batch_rows import DistinctRows
from mlosr.detection.batch_scores import signs_of_strangeness, word_rarity
from mlosr.detection.comparison import Comparison, kernel_inputs, known_smoother, pooled_smoother
from mlosr.detection.pooling import Readable, transformed
from mlosr.detection.sketch import Sketch
from mlosr.detection.smoother import KernelUnits, kernel_values
from mlosr.detection.terms import Terms


@dataclass(frozen=True, eq=False)
class ComparedBatch:
    """A comparison, and what it was made from."""

    found: Comparison
    readable: Readable
    rows: DistinctRows
    compared: Array
    projected: Matrix
    """The distinct rows after every step of the features."""
    words: Matrix | None
    """Their columns whose rarity counts, if any do."""
    terms: Terms
    seed: int
    rank: int | None


class Rescorer:
    """The models behind one scan. A row goes by its position in the batch."""

    def __init__(self, batch: ComparedBatch) -> None:
        self._batch, self._n_known = batch, len(batch.rows.Y)
        self._units = KernelUnits(batch.projected)
        self._rows = self._units.convert(batch.projected)
        self._inputs = kernel_inputs(self._rows, batch.rank, batch.seed)
        self._known = known_smoother(self._inputs, self._n_known)
        self._pooled = pooled_smoother(self._inputs, self._known, self._n_known, batch.compared)
        self._pull_of_others = self._pooled.leave_one_out(batch.found.pulls[:, None])[:, 0]

    def is_repeat(self, row: int) -> bool:
        """Whether the row equals a training row, so that its score does not come from what it holds."""
        return bool(self._batch.rows.batch[row] < self._n_known)

    def scores(self, row: int, versions: Any) -> Array:
        """The scores of `versions` in the place of a row that is no repeat, up to a constant.

        The other rows, the features and the weights of the score's terms stay as the scan had them.
        """
        batch, place = self._batch, self._batch.rows.batch[row]
        readable = transformed(batch.readable.fitted_steps, versions)
        projected = transformed(batch.readable.remaining_steps, readable)
        inputs = self._units.convert(projected)
        if isinstance(self._inputs, Sketch):
            inputs = self._inputs.in_place_of(place, inputs)

        outputs, variances = self._known.predict(inputs, batch.rows.Y)
        rarity = self._rarity(projected if batch.readable.remaining_steps else readable)
        signs = signs_of_strangeness(outputs, variances, rarity, batch.rows.Y.mean(axis=0))
        # A target that equals the other rows' prediction of it gets no weight, which leaves the row out.
        pulls, own = batch.found.pulls.copy(), np.searchsorted(batch.compared, place)
        pulls[own] = self._pull_of_others[own]
        of_neighbours = self._pooled.predict(inputs, pulls[:, None])[0][:, 0]
        return batch.found.slopes @ np.array([values for _, values in signs]) + of_neighbours

    def nearest(self, row: int, count: int) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """The likest training rows and other batch rows: their positions in their set, and the kernel."""
        rows, place = self._batch.rows, self._batch.rows.batch[row]
        likeness = kernel_values(self._rows, squared_norms(self._rows), self._rows[[place]])[:, 0]
        training = np.argsort(-likeness[: self._n_known], kind="stable")[:count]
        others = np.argsort(-likeness[rows.batch], kind="stable")
        others = others[others != row][:count]
        return (rows.positions[training], likeness[training]), (others, likeness[rows.batch[others]])

    def _rarity(self, X: Matrix) -> Array | None:
        words, n_known = self._batch.words, self._n_known
        if words is None:
            return None
        return word_rarity(stack_rows(words[:n_known], X[:, : words.shape[1]]), n_known)[n_known:]
