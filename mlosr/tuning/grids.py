"""The settings that a search tries."""

from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from mlosr._core.checks import InputError
from mlosr.slan.estimator import SLAN
from mlosr.tuning.trials import configured, last_step

SLAN_GRID: list[dict[str, list[float]]] = [
    {"mu0": [0.002, 0.2], "beta": [0.002], "kernel_width": [1.0], "mu1": [0.1]},
    {"mu0": [0.5], "beta": [0.002], "kernel_width": [0.5], "mu1": [0.1]},
    {"mu0": [0.5, 1.0], "beta": [0.1], "kernel_width": [0.2], "mu1": [0.1]},
    {"mu0": [1.0], "beta": [0.002], "kernel_width": [1.0], "mu1": [10.0]},
]
"""Few settings, as the time is better spent on more hidden labels. Every value is a stop of the app's sliders."""


def settings_to_try(estimator: Any, param_grid: Any) -> list[dict[str, Any]]:
    """The estimator's own values of the grid's parameters, then the grid's other settings."""
    if param_grid is None:
        param_grid = _default_grid(estimator)
    try:
        grid = list(ParameterGrid(param_grid))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"param_grid cannot be read: {error} Give a list of values for each name, as {{'mu0': [0.1, 1]}}."
        ) from error
    if not hasattr(estimator, "set_params"):
        raise InputError(
            f"{type(estimator).__name__} has no set_params method, so its parameters cannot be changed. "
            "Derive it from sklearn.base.BaseEstimator."
        )
    for setting in grid:
        try:
            configured(estimator, setting)
        except (AttributeError, ValueError) as error:
            raise InputError(f"param_grid does not suit the estimator. {error}") from error
    parameters = estimator.get_params()
    own = {name: parameters[name] for setting in grid for name in setting if name in parameters}
    return [own, *(setting for setting in grid if not _changes_nothing(setting, parameters))]


def _default_grid(estimator: Any) -> list[dict[str, list[float]]]:
    prefix, detector = last_step(estimator)
    if not isinstance(detector, SLAN):
        raise InputError(
            f"Only SLAN has a default grid. For {type(detector).__name__}, pass a param_grid "
            f"that lists the values to try, as {{'{prefix}name': [1, 10]}}."
        )
    return [{prefix + name: values for name, values in part.items()} for part in SLAN_GRID]


def _changes_nothing(setting: dict[str, Any], parameters: dict[str, Any]) -> bool:
    return all(
        name in parameters and _is_plain(value) and _is_plain(parameters[name]) and value == parameters[name]
        for name, value in setting.items()
    )


def _is_plain(value: Any) -> bool:
    return value is None or np.isscalar(value)
