"""An experiment: complete settings, the data that they name, and the problem that the methods see."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mlosr._core.lazy import cached_property
from mlosr.experiment.problem import Problem, make_problem
from mlosr.experiment.settings import Settings
from mlosr.experiment.sources import Source, complete, open_source
from mlosr.experiment.uploads import Upload
from mlosr.methods import METHODS, Method


@dataclass(frozen=True, eq=False)
class Experiment:
    """The settings, data set and problem that the shell passes to a page."""

    settings: Settings
    source: Source
    complaints: tuple[str, ...] = ()
    """A sentence for each setting that did not fit the data, and was passed over."""
    upload: Upload | None = None

    @classmethod
    def open(cls, settings: Settings, upload: Upload | None = None) -> "Experiment":
        source = open_source(settings, upload)
        settings, complaints = complete(settings, source)
        return cls(settings, source, tuple(complaints), upload)

    @cached_property
    def problem(self) -> Problem:
        """The split and its features. It is lazy, so a page can draw its controls before this fails."""
        return make_problem(self.source, self.settings.only("split", "features", "seed"))

    def method(self, key: str) -> Method:
        """A built-in method, as these settings configure it."""
        return METHODS[key].configured(self.settings)

    @property
    def metric_learner(self) -> Method:
        return self.method(self.settings["metric.learner"])

    def varied(self, changes: Mapping[str, Any]) -> "Experiment":
        """The same data under other settings."""
        return Experiment(self.settings | changes, self.source, upload=self.upload)
