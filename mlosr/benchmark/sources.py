"""Where a benchmark's data sets come from, so that its folder can find them again."""

import dataclasses
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr.data.dataset import Dataset
from mlosr.data.loading import is_named, load_dataset, read_path
from mlosr.io.options import ReadOptions


@dataclasses.dataclass(frozen=True)
class BenchmarkData:
    """A data set and, if it was read from a file, that file's `path` and `options` as JSON holds them."""

    data: Dataset
    file: dict[str, Any] | None = None


def open_source(source: str | Path | Dataset | BenchmarkData) -> BenchmarkData:
    if isinstance(source, BenchmarkData):
        return source
    if isinstance(source, Dataset):
        return BenchmarkData(source)
    return BenchmarkData(load_dataset(source)) if is_named(source) else read_source(source, ReadOptions())


def read_source(
    path: str | Path, options: ReadOptions, warn: Callable[[str], None] = warnings.warn
) -> BenchmarkData:
    reading = read_path(path, options)
    for warning in reading.warnings:
        warn(warning)
    defaults = dataclasses.asdict(ReadOptions())
    options = dataclasses.replace(options, encoder=reading.options.encoder)
    given = {name: value for name, value in dataclasses.asdict(options).items() if value != defaults[name]}
    return BenchmarkData(reading.data, {"path": str(Path(path).expanduser().absolute()), "options": given})


def reopen_sources(settings: dict[str, Any]) -> list[BenchmarkData]:
    """The data sets of a folder with these settings."""
    return [_reopen(name, settings.get("files", {}).get(name)) for name in settings["datasets"]]


def _reopen(name: str, file: dict[str, Any] | None) -> BenchmarkData:
    if file is None and is_named(name):
        return open_source(name)
    try:
        if file is None:
            return open_source(name)
        options: dict[str, Any] = {
            key: tuple(v) if isinstance(v, list) else v for key, v in file["options"].items()
        }
        # A folder names the encoder of its pictures, unless it is from when colours were the only one.
        options.setdefault("encoder", "colours")
        return read_source(file["path"], ReadOptions(**options))
    except InputError as error:
        cause = f"cannot be read from {file['path']}" if file else "is not a named set"
        raise InputError(
            f"The folder's data set {name} {cause}.",
            Remedy("give it again in {}, with any options for reading", datasets=None),
        ) from error
