"""The chosen detector's own reasons for one test row's score."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr.data.embeddings import is_dimension
from mlosr.detection.batch.explanation import Rescorer
from mlosr.detection.occlusion import MatrixRow, Reasons, TableRow, find_reasons
from mlosr.experiment import Experiment
from mlosr.experiment.detect import features_in, scan_rows, space_of
from mlosr.experiment.inspect.run import BATCH, VOTE
from mlosr.experiment.problem import Problem
from mlosr.experiment.slan import run_slan
from mlosr.io.formats.picture import COLOUR_FEATURES
from mlosr.methods import Method

BLOCKS_ACROSS = 7
FEATURES_OF_A_BLOCK = len(COLOUR_FEATURES) // BLOCKS_ACROSS**2


def reasons_for(experiment: Experiment, key: str, position: int) -> Reasons:
    problem = experiment.problem
    if is_repeat(experiment, key, position) or (problem.row_view == "photo" and has_embedding(problem)):
        return Reasons()
    return find_reasons(row_in_parts(problem, position), scorer(experiment, key, position))


def is_repeat(experiment: Experiment, key: str, position: int) -> bool:
    """Whether the detector gives the row a middling score just because it equals a training row."""
    return key == BATCH and _batch_models(experiment).is_repeat(position)


def scorer(experiment: Experiment, key: str, position: int) -> Callable[[Any], Array]:
    """The function by which the detector scores other versions of a test row."""
    if key == BATCH:
        return partial(_batch_models(experiment).scores, position)
    if key == VOTE:
        model = run_slan(experiment).model
        return lambda X: model.unknown_score(experiment.problem.features.transform(X))
    return lambda X: scan_rows(experiment, key, X).scores


def row_in_parts(problem: Problem, position: int) -> MatrixRow | TableRow:
    split = problem.split
    if isinstance(split.X_test, pd.DataFrame):
        return TableRow(split.X_test.iloc[[position]], split.X_train)
    blocks = _colour_blocks() if has_colour_blocks(problem) else None
    return MatrixRow(split.X_test[[position]], split.X_train, problem.data.feature_names, blocks)


def has_colour_blocks(problem: Problem) -> bool:
    is_matrix = isinstance(problem.data.X, np.ndarray)
    return is_matrix and problem.row_view == "photo" and tuple(problem.data.feature_names) == COLOUR_FEATURES


def has_embedding(problem: Problem) -> bool:
    """Whether some features are an embedding's dimensions. Beside pictures, those may have any name."""
    names = problem.data.feature_names
    return COLOUR_FEATURES[0] not in names if problem.row_view == "photo" else any(map(is_dimension, names))


def nearest_rows(experiment: Experiment, position: int, count: int) -> dict[str, tuple[Array, Array]]:
    """The most similar rows under the batch detector's kernel: their positions and similarities."""
    split = experiment.problem.split
    (training, to_training), (batch, to_batch) = _batch_models(experiment).nearest(position, count)
    return {
        "labelled": (split.train_rows[training], to_training),
        "batch": (split.test_rows[batch], to_batch),
    }


def _colour_blocks() -> dict[str, tuple[int, ...]]:
    columns = np.arange(len(COLOUR_FEATURES)).reshape(BLOCKS_ACROSS, BLOCKS_ACROSS, FEATURES_OF_A_BLOCK)
    return {
        f"row {down + 1}, column {across + 1}": tuple(columns[down, across].tolist())
        for down, across in np.ndindex(BLOCKS_ACROSS, BLOCKS_ACROSS)
    }


def _batch_models(experiment: Experiment) -> Rescorer:
    return _rescorer(experiment.problem, experiment.method(BATCH), space_of(experiment))


@stage
def _rescorer(problem: Problem, method: Method, space: Method | None) -> Rescorer:
    detector, split = method.make(features=features_in(problem, space)), problem.split
    detector.fit(split.X_train, split.Y_train, feature_names=problem.data.feature_names)
    return Rescorer(detector.analyse(split.X_test))
