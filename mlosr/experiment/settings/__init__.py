"""The settings that determine an experiment."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from mlosr._core.checks import InputError
from mlosr.experiment.settings.kinds import Parameter
from mlosr.experiment.settings.parameters import PARAMETERS


class Settings(Mapping[str, Any]):
    """A checked value for every parameter, by dotted name. It cannot be changed."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self._values = {name: parameter.default for name, parameter in PARAMETERS.items()}
        values = values or {}
        if values.get("view.projection") == "pca":
            # A link or file that names PCA gets it on the LSMM page too, unless it names another view.
            self._values["view.map"] = "pca"
        for name, value in values.items():
            parameter = find_parameter(name)
            if value is not None:
                self._values[name] = parameter.check(value)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Settings({self.changed()})"

    def __or__(self, changes: Mapping[str, Any]) -> "Settings":
        return Settings({**self, **changes})

    def changed(self) -> dict[str, Any]:
        """The values that differ from their defaults."""
        return {name: value for name, value in self.items() if value != PARAMETERS[name].default}

    def section(self, section: str) -> dict[str, Any]:
        """One section's values, by their dotted names."""
        return {name: value for name, value in self.items() if name.split(".")[0] == section}

    def only(self, *sections: str) -> "Settings":
        """A copy with all other sections at their defaults, so that they do not enter a stage's key."""
        return Settings({name: value for name, value in self.items() if name.split(".")[0] in sections})

    def of_problem(self) -> "Settings":
        """A copy with only the settings that determine the rows and their features."""
        return self.only("data", "split", "features", "seed")


def find_parameter(name: str) -> Parameter:
    if name not in PARAMETERS:
        near = difflib.get_close_matches(name, PARAMETERS, n=1)
        remedy = f"Did you mean {near[0]}?" if near else "Remove it."
        raise InputError(f"There is no setting called {name!r}. {remedy}")
    return PARAMETERS[name]
