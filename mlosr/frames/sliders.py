"""The stops of the sliders, and what sliders.js needs to draw them."""

from typing import Any

from mlosr.experiment.settings.kinds import Number
from mlosr.experiment.settings.parameters import NUMBERS

_MOST_EVEN_STOPS = 101
_ROUND_COUNTS = (0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000)


def stops(name: str, value: float, highest: float | None = None) -> list[float]:
    """The values that a slider offers, among them its present one. `highest` lowers its upper end."""
    parameter = NUMBERS[name]
    low, high = parameter.low, parameter.high if highest is None else highest
    if parameter.step is None:
        offered = parameter.log_stops()
    elif _is_even(parameter):
        offered = [round(low + n * parameter.step, 10) for n in range(_MOST_EVEN_STOPS)]
    else:
        offered = [*_ROUND_COUNTS, parameter.default, high]
    return sorted({stop for stop in offered if low <= stop <= high} | {value})


def slider_data(name: str, value: float, highest: float | None = None) -> dict[str, Any]:
    parameter = NUMBERS[name]
    return {
        "name": name,
        "title": parameter.title,
        "meaning": parameter.meaning,
        "value": value,
        "stops": stops(name, value, highest),
        "step": parameter.step if _is_even(parameter) else None,
        "isShare": name.endswith("false_alarms"),
    }


def _is_even(parameter: Number) -> bool:
    """Whether the slider stops at every step. A long range of counts stops at round ones only."""
    return parameter.step is not None and (parameter.high - parameter.low) / parameter.step < _MOST_EVEN_STOPS
