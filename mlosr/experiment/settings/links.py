"""Settings as the query of an address."""

from collections.abc import Mapping

from mlosr._core.checks import InputError
from mlosr.experiment.settings import Settings, find_parameter
from mlosr.experiment.settings.parameters import PARAMETERS

VERSION = "1"

Query = dict[str, list[str]]


def to_query(settings: Settings) -> Query:
    return {"v": [VERSION]} | {
        name: PARAMETERS[name].to_text(value) for name, value in settings.changed().items()
    }


def from_query(query: Mapping[str, list[str]]) -> tuple[Settings, list[str]]:
    """The settings, and a warning for each invalid value that was ignored."""
    values, complaints = {}, []
    for name, texts in query.items():
        if name == "v":
            if texts != [VERSION]:
                complaints.append(f"v is {texts[-1]!r}, but this mlosr reads version {VERSION}. Upgrade it.")
            continue
        try:
            values[name] = find_parameter(name).from_text(texts)
        except InputError as error:
            complaints.append(str(error))
    return Settings(values), complaints
