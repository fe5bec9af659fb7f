"""The kinds of parameter, and how each checks a value and reads it from a link."""

import difflib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mlosr._core.checks import InputError, check_number


@dataclass(frozen=True)
class Parameter:
    """The definition of a setting: its dotted name, title, help text and default."""

    name: str
    """The dotted name: the widget's key, the link's parameter and the path in a settings file."""
    title: str
    meaning: str
    default: Any
    """The value that a link omits, or None where it depends on the data."""

    def check(self, value: Any) -> Any:
        """The value in its one canonical form, or an InputError."""
        if not isinstance(value, str):
            raise InputError(f"{self.name} is {value!r}. Use a name.")
        return value

    def from_text(self, texts: list[str]) -> Any:
        return self.check(texts[-1])

    def to_text(self, value: Any) -> list[str]:
        return [str(value)]


@dataclass(frozen=True)
class Number(Parameter):
    """A numeric parameter with a range."""

    low: float
    high: float
    step: float | None = None
    """The slider's step, or None for a logarithmic scale. A whole step makes the values whole."""

    @property
    def whole(self) -> bool:
        return isinstance(self.step, int)

    def check(self, value: Any) -> float:
        check_number(self.name, value, low=self.low, high=self.high, whole=self.whole)
        return int(value) if self.whole else float(value)

    def from_text(self, texts: list[str]) -> float:
        value: float | str
        try:
            value = int(texts[-1]) if self.whole else float(texts[-1])
        except ValueError:
            value = texts[-1]
        return self.check(value)

    def to_text(self, value: float) -> list[str]:
        return [repr(value).removesuffix(".0")]

    def log_stops(self) -> list[float]:
        """A logarithmic slider's stops: 1, 2, 5, 10 and so on from `low` to `high`, and the default."""
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
        stops = {float(f"{digit}e{power}") for power in powers for digit in (1, 2, 5)} | {self.default}
        return sorted(stop for stop in stops if self.low <= stop <= self.high)


@dataclass(frozen=True)
class Choice(Parameter):
    """A parameter that takes one of a list of values."""

    listing: Mapping[str, str] | Callable[[], Mapping[str, str]]
    """The options, or a function that looks them up in another table."""

    @property
    def options(self) -> Mapping[str, str]:
        """Each value and the words that show it."""
        return self.listing() if callable(self.listing) else self.listing

    def check(self, value: Any) -> str:
        if isinstance(value, str) and value in self.options:
            return value
        near = difflib.get_close_matches(str(value).lower(), self.options, n=1)
        remedy = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(self.options)}."
        raise InputError(f"{self.name} is {value!r}. {remedy}")


@dataclass(frozen=True)
class Switch(Parameter):
    """A parameter that is on or off."""

    def check(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise InputError(f"{self.name} is {value!r}. Use true or false.")
        return value

    def from_text(self, texts: list[str]) -> bool:
        return self.check({"true": True, "false": False}.get(texts[-1].lower(), texts[-1]))

    def to_text(self, value: bool) -> list[str]:
        return [str(value).lower()]


@dataclass(frozen=True)
class Names(Parameter):
    """A list of names. A link repeats the parameter for each, and leaves it blank for none."""

    def check(self, value: Any) -> tuple[str, ...]:
        if not (isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)):
            raise InputError(f"{self.name} is {value!r}. Use a list of names.")
        return tuple(dict.fromkeys(value))

    def from_text(self, texts: list[str]) -> tuple[str, ...]:
        return self.check([text for text in texts if text])

    def to_text(self, value: tuple[str, ...]) -> list[str]:
        return list(value) or [""]
