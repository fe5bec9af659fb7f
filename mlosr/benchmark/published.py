"""The figures that come with the package: the papers' own, and those of our full runs."""

import functools
import json
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).with_name("figures")


@functools.cache
def published(protocol: str) -> pd.DataFrame:
    """The paper's figures. All callers share the frame, so do not change it."""
    return pd.read_csv(FOLDER / f"{protocol}-published.csv", encoding="utf-8")


@functools.cache
def stored(protocol: str) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Our lines for each split, and the `commands` and `versions` that gave them."""
    origin = json.loads((FOLDER / f"{protocol}-origin.json").read_text(encoding="utf-8"))
    return pd.read_csv(FOLDER / f"{protocol}-splits.csv", encoding="utf-8"), origin
