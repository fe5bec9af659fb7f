"""What explains a batch row's score: the score of a changed version of it, and its most similar rows."""

from typing import Any

import numpy as np

from mlosr._core.arrays import Array, Matrix, squared_norms, stack_rows
from mlosr.detection.batch.analysis import Analysis, fit_smoother, kernel_inputs, pooled_smoother
from mlosr.detection.batch.kernels import KernelUnits, kernel_values
from mlosr.detection.batch.large_data import Sketch
from mlosr.detection.batch.scores import novelty_components, word_rarity


class Rescorer:
    """The two kernel models of a scan, fitted again. A `position` is that of a row in the user's batch."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._rows = analysis, analysis.rows
        n_training, is_compared = self._rows.n_training, self._rows.is_compared
        self._units = KernelUnits(analysis.projected)
        self._X = self._units.convert(analysis.projected)
        self._inputs = kernel_inputs(self._X, analysis.rank, analysis.seed)
        self._of_labels = fit_smoother(self._inputs[:n_training])
        self._pooled = pooled_smoother(self._inputs, self._of_labels, n_training, is_compared)
        self._left_out = np.full(len(is_compared), np.nan)
        residuals = analysis.comparison.residuals[is_compared, None]
        self._left_out[is_compared] = self._pooled.leave_one_out(residuals)[:, 0]

    def is_repeat(self, position: int) -> bool:
        """Whether the row equals a training row, so that its score does not come from its features."""
        return bool(self._rows.of_batch[position] < self._rows.n_training)

    def scores(self, position: int, versions: Any) -> Array:
        """The scores of `versions` in the place of a row that is no repeat, up to a constant.

        The other rows, the features and the weights of the score's components stay as the scan had them.
        """
        rows, found, row = self._rows, self._analysis.comparison, self._rows.of_batch[position]
        projected = self._analysis.features.transform(versions)
        inputs = self._units.convert(projected)
        if isinstance(self._inputs, Sketch):
            inputs = self._inputs.in_place_of(row, inputs)

        outputs, variances = self._of_labels.predict(inputs, rows.Y)
        components = novelty_components(outputs, variances, self._rarity(projected), rows.Y.mean(axis=0))
        # Replacing a row's target with its leave-one-out prediction is the same as leaving the row out.
        residuals = found.residuals.copy()
        residuals[row] = self._left_out[row]
        of_neighbours = self._pooled.predict(inputs, residuals[rows.is_compared, None])[0][:, 0]
        return found.slopes @ np.array([values for _, values in components]) + of_neighbours

    def nearest(self, position: int, count: int) -> tuple[tuple[Array, Array], tuple[Array, Array]]:
        """The most similar training rows and other batch rows: their positions as given, and the kernel."""
        rows, row = self._rows, self._rows.of_batch[position]
        kernel = kernel_values(self._X, squared_norms(self._X), self._X[[row]])[:, 0]
        training = np.argsort(-kernel[: rows.n_training], kind="stable")[:count]
        others = np.argsort(-kernel[rows.of_batch], kind="stable")
        others = others[others != position][:count]
        return (rows.first_copy[training], kernel[training]), (others, kernel[rows.of_batch[others]])

    def _rarity(self, X: Matrix) -> Array | None:
        words, n_training = self._analysis.words, self._rows.n_training
        if words is None:
            return None
        return word_rarity(stack_rows(words[:n_training], X[:, : words.shape[1]]), n_training)[n_training:]
