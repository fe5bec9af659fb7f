"""Runs that are kept to be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode

import pandas as pd

from mlosr._core.checks import InputError
from mlosr.experiment import Experiment
from mlosr.experiment.settings import Settings
from mlosr.experiment.settings.links import from_query, to_query
from mlosr.experiment.settings.parameters import UPLOAD
from mlosr.experiment.sweep.run import relevant_settings, score
from mlosr.methods import Method
from mlosr.scoring import Scores


@dataclass(frozen=True)
class Pin:
    """A run's settings and scores, kept for comparison."""

    settings: Settings
    scores: Scores

    @property
    def text(self) -> str:
        """The settings as a link's query. An upload's read options are left to its digest."""
        return urlencode(to_query(self.settings | {"data.reading": ()}), doseq=True)


def make_pin(experiment: Experiment, method: Method) -> Pin:
    return Pin(relevant_settings(experiment.settings, method), score(experiment, method))


def reopen(text: str, method: Method, beside: Experiment) -> Pin:
    """Scores a pin of this kind of method again. An upload comes from the experiment `beside` it."""
    settings, mistakes = from_query(parse_qs(text, keep_blank_values=True))
    if settings["data.name"] == UPLOAD:
        if beside.upload is None or beside.upload.digest != settings["data.digest"]:
            raise InputError("It is on an uploaded file. Give that file again, and have it read as it was.")
        settings |= {"data.reading": beside.settings["data.reading"]}
    experiment = Experiment.open(settings, beside.upload)
    # A link is no request to download the encoder.
    if (
        settings["features.encoder"]
        and (encoder := experiment.source.encoder)
        and not encoder.is_downloaded()
    ):
        raise InputError("It compares rows by meaning. The data choices say how to add that.")
    if mistakes or experiment.complaints:
        raise InputError(" ".join([*mistakes, *experiment.complaints]))
    return make_pin(experiment, experiment.metric_learner if method.kind == "metric learner" else method)


def last_comparable(
    texts: Sequence[str], beside: Experiment, method: Method
) -> tuple[str, Experiment] | None:
    """The last of these pins that is on the same rows and features as `beside`, and its experiment."""
    rows = (beside.settings | {"data.reading": ()}).of_problem()
    for text in reversed(texts):
        settings, mistakes = from_query(parse_qs(text, keep_blank_values=True))
        if not mistakes and settings.of_problem() == rows:
            own = ("lsmm", "knn", "metric") if method.kind == "metric learner" else ("slan",)
            return text, beside.varied({name: settings[name] for name in settings if name.startswith(own)})
    return None


def differing_settings(pins: Sequence[Pin]) -> dict[str, list[str]]:
    names = [name for name in pins[0].settings if len({pin.settings[name] for pin in pins}) > 1]
    return {name: [_shown(pin.settings[name]) for pin in pins] for name in names}


def as_table(pins: Sequence[Pin]) -> pd.DataFrame:
    """A line for each pin, with each metric's change from the first."""
    scores = pd.DataFrame([pin.scores for pin in pins])
    changes = (scores - scores.iloc[0]).add_suffix(" change")
    runs = pd.DataFrame({"run": range(1, len(pins) + 1), **differing_settings(pins)})
    return pd.concat([runs, scores, changes], axis=1)


def _shown(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    return "–" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
